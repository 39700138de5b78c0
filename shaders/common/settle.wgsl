// Moves an outcome that a kernel left in scratch to where it belongs. It follows a kernel that had no binding
// to spare for the header, that wrote several vectors or an arena, or that runs under `Gpu::run`.

struct Head {
    outcomes: array<Header, 2>,
    words: array<u32>,
}

// The composer supplies `settlement`.
@group(0) @binding(0) var<storage, read_write> head: Head;
@group(0) @binding(1) var<storage, read_write> destination: Header;
@group(0) @binding(2) var<storage, read_write> gate: Gate;

// See `arena/counter.wgsl`.
fn counter_at(arena: u32) -> u32 {
    return ARENA_COUNTERS + arena * COUNTER_WORDS - 2u * HEADER_WORDS;
}

// The length that the arena would have if all requests had been met.
fn needed_by(arena: u32) -> u32 {
    let at = counter_at(arena);
    let len = head.words[at + 2u];
    let asked_for = select(len + min(head.words[at], ~len), SATURATED, head.words[at + 1u] != 0u);
    return min(asked_for, settlement.most_needed[arena]);
}

// A full arena is the cause of whatever else went wrong in the same call. That may be requests to another arena, so
// of several the smallest is reported, which is the cheapest to grow in vain.
fn outcome_of_call() -> Header {
    var outcome = head.outcomes[settlement.slot];
    let has_run = outcome.status == OK && outcome.serial == settlement.serial;
    outcome.status = status_of(outcome);
    outcome.fault = OK;
    var smallest = SATURATED;
    for (var arena = 0u; arena < settlement.arenas; arena++) {
        let capacity = head.words[counter_at(arena) + 3u];
        if has_run && needed_by(arena) > capacity && capacity <= smallest {
            smallest = capacity;
            outcome.status = select(ARENA_FULL, TOTAL_PAST_U32, needed_by(arena) == SATURATED);
            outcome.len = 0u;
            outcome.needed = needed_by(arena);
            outcome.available = capacity;
            outcome.full = arena;
        }
    }
    return outcome;
}

fn lacks_room(status: u32) -> bool {
    return status == OUTPUT_FULL || status == ARENA_FULL || status == SCRATCH_FULL;
}

@compute @workgroup_size(1)
fn settle() {
    if settlement.effect == HAS_GROWN {
        // A failure keeps its figures, and a length that is about a still older buffer stays unusable.
        if status_of(destination) == OK && destination.available == settlement.old_capacity {
            destination.available = settlement.new_capacity;
        }
        destination.capacity = settlement.new_capacity;
        return;
    }
    let is_skipped = head.outcomes[settlement.slot].status == SKIPPED;
    if is_skipped || (gate.closed_by != 0u && gate.closed_by != settlement.serial) {
        return;
    }
    var outcome = outcome_of_call();
    let failed = outcome.status != OK;
    let old = destination;
    outcome.high_water = old.high_water;
    outcome.capacity = max(old.capacity, select(outcome.available, 0u, failed));
    // Its elements went to a buffer that the vector has left, so its length must not be passed on.
    let is_stale = status_of(old) == OK && old.available < old.capacity;
    let other = head.outcomes[1u - settlement.slot];
    let is_done = !failed && (other.serial != settlement.serial || other.status == OK);

    if settlement.effect == SETS_LEN || (is_done && settlement.effect == SETS_LEN_IF_DONE) {
        destination = outcome;
    } else if failed && settlement.watched == 0u && !is_stale && (status_of(old) == OK || lacks_room(status_of(old))) {
        // A watched call is retried or returned as an error, so its side outputs stay usable.
        // An older failure that `forget_overflow` would not clear stays.
        outcome.len = old.len;
        destination = outcome;
    } else if !failed && settlement.effect == SHORTENS && (!is_stale || outcome.len == 0u) {
        outcome.len = min(outcome.len, old.len);
        destination = outcome;
    } else if !failed && settlement.effect == FORGETS_OVERFLOW && lacks_room(status_of(old)) {
        outcome.len = old.len;
        destination = outcome;
    }
    if settlement.effect == EXTENDS && (!failed || outcome.status == ARENA_FULL) {
        destination.len = select(needed_by(settlement.arena), old.len, failed);
        destination.high_water = max(old.high_water, needed_by(settlement.arena));
    }
    if failed && settlement.watched != 0u && gate.closed_by == 0u {
        gate = Gate(outcome, vec3(0u), settlement.serial);
    }
    if settlement.is_last != 0u {
        // Later calls that pass this failure on put its serial here, and would revive the fault.
        head.outcomes[0].fault = OK;
        head.outcomes[1].fault = OK;
    }
    for (var arena = 0u; arena < settlement.arenas * settlement.is_last; arena++) {
        head.words[counter_at(arena)] = 0u;
        head.words[counter_at(arena) + 1u] = 0u;
    }
}
