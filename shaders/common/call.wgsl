// What every kernel does first and last: find how many items it may touch, and report its outcome.
//
// The composer supplies `params`, `gate_is_open`, `source_len`, `partner_len`, `inherited`,
// `inputs_are_usable`, `inputs_fit`, `note_arenas`, `note_skipped` and `store_header_word`.
// The operation supplies `room_needed_up_front`.

var<private> item_count: u32;
// What the lane has found wrong so far, for `end_call`. Raising it on the spot would slow the user's loops.
var<private> own_fault: u32;
// A bad row, or the position of a bad index.
var<private> culprit: u32 = SATURATED;

fn own_failure(status: u32, needed: u32, available: u32) -> Header {
    return Header(0u, status, needed, available, params.stage, params.serial, OK, 0u, 0u, 0u, 0u, 0u);
}

fn room_for(slot: u32, needed: u32) -> Header {
    let available = params.whole_capacities[slot];
    if needed == SATURATED {
        return own_failure(TOTAL_PAST_U32, needed, available);
    }
    if needed > params.capacities[slot] {
        var failure = own_failure(select(PAST_BINDING, OUTPUT_FULL, needed > available), needed, available);
        failure.full = slot;
        return failure;
    }
    return Header(needed, OK, needed, available, params.stage, params.serial, OK, 0u, 0u, 0u, 0u, 0u);
}

// An input is also unusable once its vector has moved to a larger buffer than the one bound here.
fn is_usable(header: Header, bound_capacity: u32) -> bool {
    return (status_of(header) == OK) & (header.available == bound_capacity);
}

// Why the kernel must not run at all. Stopping before any user code keeps a retry free of repeats.
fn refusal() -> Header {
    var failure = inherited();
    if !inputs_are_usable() {
        failure = first_failure(failure, own_failure(REPLACED, 0u, 0u));
    }
    if !inputs_fit() {
        failure = first_failure(failure, own_failure(PAST_BINDING, 0u, 0u));
    }
    if partner_len() != source_len() {
        failure = first_failure(failure, own_failure(LENGTHS_DIFFER, source_len(), partner_len()));
    }
    failure = first_failure(failure, room_for(0u, room_needed_up_front()));
    // Keys and their values move together or not at all. Without values, this is the first slot again.
    return first_failure(failure, room_for(PAIRED_SLOT, room_needed_up_front()));
}

// Whether there is no refusal. Every lane asks before its first read, so this builds no header.
fn may_run() -> bool {
    let has_room = room_needed_up_front() <= min(params.capacities[0], params.capacities[PAIRED_SLOT]);
    return gate_is_open() & inputs_are_usable() & inputs_fit() & (partner_len() == source_len()) & has_room;
}

// Browsers take a private variable for non-uniform, so code around barriers uses the returned count.
fn begin_call() -> u32 {
    let count = select(0u, source_len(), may_run());
    item_count = count;
    return count;
}

fn report_outcome(slot: u32, own_outcome: Header) {
    if !gate_is_open() {
        note_skipped(slot);
        return;
    }
    note_arenas();
    let outcome = first_failure(refusal(), own_outcome);
    // Only an inherited culprit. Any lane may be storing one of this call's own.
    if status_of(outcome) == BAD_ROW || status_of(outcome) == BAD_INDEX {
        store_header_word(slot, WORD_CULPRIT, outcome.culprit);
    } else if status_of(outcome) != OK {
        store_header_word(slot, WORD_FULL, outcome.full);
    }
    store_header_word(slot, WORD_LEN, select(0u, outcome.len, status_of(outcome) == OK));
    store_header_word(slot, WORD_STATUS, status_of(outcome));
    store_header_word(slot, WORD_NEEDED, outcome.needed);
    store_header_word(slot, WORD_AVAILABLE, outcome.available);
    store_header_word(slot, WORD_STAGE, outcome.stage);
    // Zero would mean that this header, too, was never written.
    store_header_word(slot, WORD_SERIAL, max(outcome.serial, 1u));
}

// One lane calls this for each output, with the number of elements that it holds or would hold.
fn report(slot: u32, needed: u32) {
    report_outcome(slot, room_for(slot, needed));
}

// For an update of an element, whose index must be evaluated once. See `indexing.rs`.
var<private> noted_slot: u32;

fn note_slot(slot: u32) -> u32 {
    noted_slot = slot;
    return slot;
}

// A 64-bit count, for those of the user's loops that might never end. See `loops.rs`.
const NO_TURNS = vec2(0u);

fn next_turn(turns: vec2<u32>) -> vec2<u32> {
    return turns + vec2(1u, u32(turns.x == ~0u));
}

// Old versions of Mesa's llvmpipe give a lane 65,535 turns for all its loops together. After that, each
// loop ends after its first turn, and so does this one.
fn loops_were_cut() -> bool {
    if LOOPS_ARE_CAPPED == 0u {
        return false;
    }
    var turns = 0u;
    for (; turns < params.two; turns++) {}
    return turns != params.two;
}

// Every lane that may have run the user's code, or a loop, ends with this.
fn end_call() {
    // A call that may not run has a cause to report already, though a lane may have looked at a row.
    if item_count > 0u {
        raise_own_fault();
    }
}

fn raise_own_fault() {
    if culprit != SATURATED {
        own_fault = select(BAD_ROW, BAD_INDEX, own_fault == BAD_INDEX);
        for (var slot = 0u; slot < HEADER_SLOTS; slot++) { // unrolled
            store_header_word(slot, WORD_CULPRIT, culprit);
        }
    }
    if own_fault != OK || loops_were_cut() {
        raise_fault(own_fault);
    }
}

// Any lane may call this, before or after `report`.
fn raise_fault(symptom: u32) {
    let status = select(symptom, LOOPS_CUT_SHORT, loops_were_cut());
    for (var slot = 0u; slot < HEADER_SLOTS; slot++) { // unrolled
        store_header_word(slot, WORD_FAULT, status);
        store_header_word(slot, WORD_FAULT_SERIAL, params.serial);
        // After a fault, the lane that reports may never get there.
        store_header_word(slot, WORD_SERIAL, params.serial);
        store_header_word(slot, WORD_STAGE, params.stage);
    }
}

// Dispatches are two-dimensional, because one dimension may end at 65,535 workgroups.
struct Grid {
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) extent: vec3<u32>,
}

// It does not take a whole `Grid`: naga's HLSL gives `extent` its value only where the entry point names it.
fn flat_group(id: vec3<u32>, extent: vec3<u32>) -> u32 {
    return id.y * extent.x + id.x;
}

fn tile_count(count: u32) -> u32 {
    let tile_items = LANES * ROUNDS * GRAIN;
    return (count + tile_items - 1u) / tile_items;
}

// The first of this dispatch's tiles, and their end. Vectors longer than a binding take a dispatch for each window.
fn window_of(tiles: u32) -> vec2<u32> {
    return select(vec2(0u, tiles), min(params.tile_window, vec2(tiles)), IN_WINDOWS != 0u);
}
