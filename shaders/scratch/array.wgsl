// One of a thread's scratch arrays. Its elements are kept as words, so that all arrays can share one stretch.

var<private> shape: vec2<u32>;
var<private> first_word: u32;
// An empty array has one element, which its stray indices land on.
var<private> last_slot: u32;

// Returns the words that this array and those before it take.
fn lay_out(rows_and_columns: vec2<u32>, words_before: u32) -> u32 {
    shape = rows_and_columns;
    first_word = words_before;
    last_slot = max(shape.x * shape.y, 1u) - 1u;
    let is_too_long = f32(shape.x) * f32(shape.y) >= f32(TOO_MANY_WORDS / WORDS);
    return select(min(words_before + (last_slot + 1u) * WORDS, TOO_MANY_WORDS), TOO_MANY_WORDS, is_too_long);
}

fn load(slot: u32) -> Acc {
    var words: array<u32, WORDS>;
    for (var w = 0u; w < WORDS; w++) { // unrolled
        words[w] = load_word(first_word + min(slot, last_slot) * WORDS + w);
    }
    return from_words(words);
}

fn store(slot: u32, value: Acc) {
    let words = to_words(value);
    for (var w = 0u; w < WORDS; w++) { // unrolled
        store_word(first_word + min(slot, last_slot) * WORDS + w, words[w]);
    }
}

fn NAME_len() -> u32 {
    return shape.x * shape.y;
}
