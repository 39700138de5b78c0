// The single-pass carry: each workgroup loads one tile, and learns what came before from the others.
//
// Tiles form blocks of LANES. A tile publishes its own total, but the one that closes a block
// publishes the total of everything so far. A tile's carry is then the previous block's closing entry
// combined with the entries before it in its own block: one read for each lane, and one fixed order
// of combining, so floats repeat bit for bit.
//
// Nobody waits without a bound. After POLLS tries a workgroup does the stalled tile's work itself
// (Smith, Levien and Owens, "Decoupled Fallback", SPAA 2025).

// Atomics are relaxed, so no flag can vouch for another word. Each cell holds 16 bits of the value
// under the 16-bit epoch of its call, which also saves clearing the cells between calls.
alias Cell = atomic<u32>;

var<workgroup> mailbox: atomic<u32>;

fn post(tile: u32) {
    atomicStore(&mailbox, tile);
}

fn broadcast() -> u32 {
    return workgroupUniformLoad(&mailbox);
}

// Tiles go out in the order in which workgroups start, so an earlier tile has always been started.
fn draw_tile(tiles: u32) -> u32 {
    if lane() == 0u {
        let ticket = atomicAdd(&scratch.head[TICKET_WORD], 1u);
        if ticket == tiles - 1u {
            atomicStore(&scratch.head[TICKET_WORD], 0u);
        }
        post(ticket);
    }
    return broadcast();
}

fn publish(tile: u32, value: Acc) {
    var words = to_words(value);
    for (var piece = 0u; piece < PIECES; piece++) { // unrolled
        let bits = extractBits(words[piece / 2u], piece % 2u * 16u, 16u);
        let old = atomicExchange(&scratch.cells[tile * ENTRY_CELLS + piece], params.epoch << 16u | bits);
        if old >> 16u == params.epoch {
            words[piece / 2u] = insertBits(words[piece / 2u], old, piece % 2u * 16u, 16u);
        }
    }
    // An owner and its helper may both publish.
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
    return STALL_EVERY != 0u && tile % max(STALL_EVERY, 1u) == max(STALL_EVERY, 1u) - 1u;
}

@compute @workgroup_size(LANES)
fn single_pass(place: Place, @builtin(workgroup_id) group_id: vec3<u32>) {
    take_place(place);
    let tiles = tile_count(begin_call());
    if flat_group(group_id) >= tiles {
        return;
    }
    let own = draw_tile(tiles);

    // Helping runs the very instructions that the owner would, so it gives the same bits and needs
    // no more registers. The mailbox holds `tile` unless a lane has given up on an earlier one.
    var tile = own;
    var polls = POLLS;
    var crews: Scanned;
    var carry: Acc;
    loop {
        crews = scan_crews(load(tile));
        let position = tile % LANES;
        let closes_block = position == LANES - 1u;
        let publishes = lane() == LANES - 1u && !(tile == own && withholds(own));
        if publishes && !closes_block {
            publish(tile, crews.total);
        }
        if closes_block || (tile == own && (STORES || own == tiles - 1u)) {
            var entry = identity();
            let entry_end = tile - position + lane();
            if lane() <= position && entry_end > 0u {
                entry = await_entry(entry_end - 1u, polls);
            }
            let stalled = broadcast();
            if stalled != tile {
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
        post(own);
        storageBarrier();
    }

    store(own, combine(carry, crews.before));
    if own == tiles - 1u && lane() == 0u {
        finish(combine(carry, crews.total));
    }
}
