// A thread's stretch of words, in any of three memories, and the loop that reuses it for item after item.
//
// The composer supplies `measure`, which lays the arrays out for an item, and the operation `perform`.

var<private> own_words: array<u32, PRIVATE_WORDS>;
var<workgroup> pool: array<u32, POOL_WORDS>;

// Known in every entry point, so drivers keep only one branch of each access.
var<private> memory: u32;
// The stretches of a workgroup's lanes are interleaved, which makes their accesses contiguous.
var<private> origin: u32;
var<private> spacing: u32;

// One workgroup's part of the work.
struct Assignment {
    // Its lanes take the positions `first + lane`, and then every `stride` further, up to `end`.
    first: u32,
    end: u32,
    stride: u32,
    // The lanes that have a stretch, and the words in each.
    width: u32,
    capacity: u32,
    // Where their words start in the arena.
    base: u32,
}

fn load_word(word: u32) -> u32 {
    var value: u32;
    if memory == IN_PRIVATE {
        value = own_words[word];
    } else if memory == IN_POOL {
        value = pool[origin + word * spacing];
    } else {
        value = scratch.cells[origin + word * spacing];
    }
    return value;
}

fn store_word(word: u32, value: u32) {
    if memory == IN_PRIVATE {
        own_words[word] = value;
    } else if memory == IN_POOL {
        pool[origin + word * spacing] = value;
    } else {
        scratch.cells[origin + word * spacing] = value;
    }
}

fn keeps_result() -> bool {
    return true;
}

// Few lanes have a stretch where items are large, so the others help to clear them for the first turn.
fn clear_together(assignment: Assignment, lane_index: u32) {
    for (var word = lane_index; word < assignment.width * assignment.capacity; word += LANES) {
        scratch.cells[assignment.base + word] = 0u;
    }
    storageBarrier();
}

struct Numbered {
    index: u32,
    source: Source,
}

fn source_at(position: u32) -> Numbered {
    let index = min(index_at(position), item_count - 1u);
    return Numbered(index, read_source(index));
}

// With `reads_ahead`, each item is read while the one before it is worked on.
fn work_through(assignment: Assignment, lane_index: u32, place: u32, reads_ahead: bool) {
    memory = place;
    var is_clear = place == IN_ARENA;
    if is_clear {
        clear_together(assignment, lane_index);
    }
    origin = assignment.base + lane_index;
    spacing = assignment.width;
    var left = select(0u, assignment.end - assignment.first, lane_index < assignment.width);
    var next: Numbered;
    if reads_ahead && left > lane_index {
        next = source_at(assignment.first + lane_index);
    }
    for (var position = assignment.first + lane_index; left > lane_index; position += assignment.stride) {
        left -= min(left, assignment.stride);
        if !reads_ahead {
            next = source_at(position);
        }
        let index = next.index;
        let item = item_of(next.source, index);
        if reads_ahead {
            next = source_at(position + select(0u, assignment.stride, left > lane_index));
        }
        let words = measure(item, index);
        if words > assignment.capacity {
            own_fault = RUNS_DISAGREE;
            break;
        }
        // Capacities are whole quads.
        for (var quad = 0u; quad < select((words + 3u) / 4u, 0u, is_clear); quad++) {
            for (var w = 0u; w < QUAD; w++) { // unrolled
                store_word(quad * QUAD + w, 0u);
            }
        }
        is_clear = false;
        perform(item, index);
    }
    end_call();
}
