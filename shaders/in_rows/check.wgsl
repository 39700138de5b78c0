// Checks every row, OCTET at a time, and gives `note_starts` a bit for each offset, a word at a time.

fn check_octet(group: u32) {
    let first = group * OCTET;
    if first >= header_0.len {
        return;
    }
    var starts: array<u32, OCTET>;
    for (var k = 0u; k < OCTET; k++) { // unrolled
        starts[k] = offset(min(first + k, rows()));
    }
    let last_end = offset(min(first + OCTET, rows()));
    var has_bad_row = last_end > header_1.len;
    for (var k = 0u; k < OCTET; k++) { // unrolled
        has_bad_row |= select(starts[(k + 1u) % OCTET], last_end, k == OCTET - 1u) < starts[k];
    }
    if has_bad_row {
        for (var row = first; row < min(first + OCTET, rows()); row++) {
            is_good_named0(row, vec2(offset(row), offset(row + 1u)), header_1.len);
        }
    } else if starts[OCTET - 1u] / 32u - starts[0] / 32u < 2u {
        note_in_two_words(starts);
    } else {
        note_in_any_words(starts);
    }
}

// Short rows are many, and lanes that note their words at the same turns do not wait for each other.
fn note_in_two_words(starts: array<u32, OCTET>) {
    var bits = vec2(0u);
    for (var k = 0u; k < OCTET; k++) { // unrolled
        let bit = 1u << (starts[k] % 32u);
        bits |= select(vec2(0u, bit), vec2(bit, 0u), starts[k] / 32u == starts[0] / 32u);
    }
    note_starts(starts[0] / 32u, bits.x);
    if bits.y != 0u {
        note_starts(starts[0] / 32u + 1u, bits.y);
    }
}

fn note_in_any_words(starts: array<u32, OCTET>) {
    var bits = 0u;
    for (var k = 0u; k < OCTET; k++) { // unrolled
        bits |= 1u << (starts[k] % 32u);
        if k == OCTET - 1u || starts[(k + 1u) % OCTET] / 32u != starts[k] / 32u {
            note_starts(starts[k] / 32u, bits);
            bits = 0u;
        }
    }
}
