// In place of `emit_list.wgsl`, for values that are not one word. They gain little from a list, and lose by being taken apart.

var<workgroup> window: array<Output, WINDOW_SLOTS>;

const MOST_PREPARED = MOST_UNSPLIT;

fn put_in_window(slot: u32, value: Output) {
    window[slot] = value;
}

fn from_window(slot: u32) -> Output {
    return window[slot];
}

fn wrote_by_list(tile: u32, first_output: u32, values: u32) -> bool {
    return false;
}
