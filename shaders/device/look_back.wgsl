// The single-pass carry: each workgroup loads one tile, and learns what came before from the others.
//
// Tiles form blocks of LANES. A tile publishes its own total, but the one that closes a block
// publishes the total of everything so far. A tile's carry is then the previous block's closing entry
// combined with the entries before it in its own block: one read for each lane, and one fixed order
// of combining, so floats repeat bit for bit.
//
// Nobody waits without a bound. After some polls a workgroup does the stalled tile's work itself
// (Smith, Levien and Owens, "Decoupled Fallback", SPAA 2025).
//
// `one_ticket.wgsl` or `many_tickets.wgsl` supplies `take_tiles`.

// Atomics are relaxed, so no flag can vouch for another word. Each cell holds 16 bits of the value
// under the 16-bit epoch of its call, which also saves clearing the cells between calls.
struct Scratch {
    head: array<atomic<u32>, HEAD_WORDS>,
    cells: array<atomic<u32>>,
}

// Where workgroups may start out of order, or take several tiles, tickets make sure that every earlier tile has been started.
fn draw_ticket(draws: u32) -> u32 {
    if lane() == 0u {
        let ticket = atomicAdd(&scratch.head[TICKET_WORD], 1u);
        if ticket == draws - 1u {
            atomicStore(&scratch.head[TICKET_WORD], 0u);
        }
        post(ticket);
    }
    return broadcast();
}

fn publish(tile: u32, value: Acc) {
    var words = to_words(value);
    var replaced: array<u32, PIECES>;
    for (var piece = 0u; piece < PIECES; piece++) { // unrolled
        let cell = (params.epoch << 16u) | extractBits(words[piece / 2u], piece % 2u * 16u, 16u);
        replaced[piece] = atomicExchange(&scratch.cells[tile * ENTRY_CELLS + piece], cell);
    }
    // An owner and its helper may both publish.
    for (var piece = 0u; piece < PIECES; piece++) { // unrolled
        if replaced[piece] >> 16u == params.epoch {
            words[piece / 2u] = insertBits(words[piece / 2u], replaced[piece], piece % 2u * 16u, 16u);
        }
    }
    confirm(from_words(words), value);
}

// Posts the tile's number if its entry does not come.
fn await_entry(tile: u32, polls: u32) -> Acc {
    var words: array<u32, WORDS>;
    for (var poll = 0u; poll < polls; poll++) {
        var stale = 0u;
        for (var w = 0u; w < WORDS; w++) { // unrolled
            let low = atomicLoad(&scratch.cells[tile * ENTRY_CELLS + 2u * w]) ^ (params.epoch << 16u);
            let high = atomicLoad(&scratch.cells[tile * ENTRY_CELLS + 2u * w + 1u]) ^ (params.epoch << 16u);
            stale |= (low | high) >> 16u;
            words[w] = low | (high << 16u);
        }
        if stale == 0u {
            return from_words(words);
        }
    }
    post(tile);
    return identity();
}

// A test can make owners keep their entries back, as if they had been paused.
fn withholds(tile: u32) -> bool {
    return params.stall_every != 0u && (tile + 1u) % params.stall_every == 0u;
}

// Each earlier tile is helped at most once, after a walk down the blocks. Only a device on which a
// workgroup cannot see its own entries needs more.
fn most_descents(own: u32) -> u32 {
    return min(own, 60000u) * (min(own / LANES, 60000u) + 2u);
}

fn take_tile(own: u32, tiles: u32) {
    // Helping runs the very instructions that the owner would, so it gives the same bits and needs
    // no more registers. The mailbox holds `tile` unless a lane has given up on an earlier one.
    var tile = own;
    var polls = params.polls;
    var descents = 0u;
    var crews: Scanned;
    var carry: Acc;
    loop {
        if lane() == 0u {
            post(tile);
        }
        crews = scan_crews(load(tile));
        let position = tile % LANES;
        let closes_block = position == LANES - 1u;
        let publishes = lane() == LANES - 1u && !(tile == own && withholds(own));
        if publishes && !closes_block {
            publish(tile, crews.total);
        }
        // Later blocks wait for a closing tile, so it prepares last.
        if tile == own && !closes_block {
            prepare(own, crews);
        }
        if closes_block || (tile == own && (STORES || own == tiles - 1u)) {
            var entry = identity();
            let entry_end = tile - position + lane();
            if lane() <= position && entry_end > 0u {
                entry = await_entry(entry_end - 1u, polls);
            }
            let stalled = broadcast();
            if stalled != tile && descents == most_descents(own) {
                raise_fault(ENTRIES_LOST);
            } else if stalled != tile {
                descents++;
                tile = stalled;
                polls = 1u;
                continue;
            }
            carry = workgroup_total(entry);
            if publishes && closes_block {
                publish(tile, combine(carry, crews.total));
            }
        }
        if tile == own {
            break;
        }
        tile = own;
        storageBarrier();
    }

    if own % LANES == LANES - 1u {
        prepare(own, crews);
    }
    store(own, carry, crews);
    if own == tiles - 1u && lane() == 0u {
        finish(combine(carry, crews.total));
    }
}

@compute @workgroup_size(LANES)
fn single_pass(place: Place, grid: Grid) {
    let group = flat_group(grid.id, grid.extent);
    let tiles = begin_tiles(place, group);
    // Earlier windows have published all their entries, so nobody helps a tile that is out of sight.
    let own_tiles = window_of(tiles);
    if group >= own_tiles.y - own_tiles.x {
        return;
    }
    take_tiles(own_tiles, tiles, group, grid.extent.x * grid.extent.y);
    end_call();
}
