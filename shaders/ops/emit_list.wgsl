// For `emit.wgsl` with values of one word: a tile whose values do not fit in the window, though each item gave only a few.
//
// The window then lists the items that gave any. Neighbouring lanes take neighbouring entries, so none is idle, and
// their values lie close enough together to be written directly.

// An entry holds where the item's values start in the tile, above the item's place in it. The next entry gives their end.
var<workgroup> window: array<u32, WINDOW_SLOTS>;

const LIST_ENTRIES = WINDOW_VALUES - 1u;
// With more, the window may be needed for the list.
const MOST_PREPARED = WINDOW_VALUES;

fn put_in_window(slot: u32, value: Output) {
    window[slot] = output_to_words(value)[0];
}

fn from_window(slot: u32) -> Output {
    return output_from_words(array(window[slot]));
}

// With more values for each item, or for each that gave any, direct writes touch each memory sector too often.
fn suits_list(values: u32, entries: u32) -> bool {
    return (values > WINDOW_VALUES) & (values <= min(LANES * LANE_ITEMS * 5u / 3u, entries * 7u / 2u));
}

fn set_entry(slot: u32, entry: u32) {
    if slot < WINDOW_VALUES {
        window[slot] = entry;
    }
}

// A slot wraps round if the list has moved past it.
fn list_share(first_slot_of_lane: u32) {
    var slot = first_slot_of_lane;
    var entry = (share.start << 16u) + lane() * LANE_ITEMS;
    for (var r = 0u; r < ROUNDS; r++) { // unrolled
        for (var k = 0u; k < GRAIN; k++) { // unrolled
            if counts[r][k] > 0u {
                set_entry(slot, entry);
                slot++;
            }
            entry += (counts[r][k] << 16u) + 1u;
        }
    }
    if lane() == LANES - 1u {
        set_entry(slot, entry);
    }
}

// Returns zero unless the item gives another number of values than it did.
fn write_entry(tile: u32, slot: u32, first_output: u32) -> u32 {
    let entry = window[slot];
    let index = tile * LANES * LANE_ITEMS + (entry & 0xffffu);
    mode = WRITING;
    first_slot = first_output + (entry >> 16u);
    slots = (window[slot + 1u] >> 16u) - (entry >> 16u);
    cursor = 0u;
    body(item_of(read_source(index), index), index);
    return cursor ^ slots;
}

// Returns whether the tile suits a list. `values` is the same for every lane.
// It has no early return, after which NVIDIA's compiler would guard every subgroup call in the kernel.
fn wrote_by_list(tile: u32, first_output: u32, values: u32) -> bool {
    var yielding = Scanned(0u, 0u);
    var entries = 0u;
    if suits_list(values, LANES * LANE_ITEMS) {
        yielding = scan_lanes(countOneBits(share.yielding));
        entries = agree_on(select(0u, yielding.total, suits_list(values, yielding.total)));
    }
    var miscounted = 0u;
    for (var first = 0u; first < entries; first += LIST_ENTRIES) {
        list_share(yielding.before - first);
        workgroupBarrier();
        for (var slot = lane(); slot < min(entries - first, LIST_ENTRIES); slot += LANES) {
            miscounted |= write_entry(tile, slot, first_output);
        }
        workgroupBarrier();
    }
    confirm(miscounted, 0u);
    return entries > 0u;
}
