// Checks every row, OCTET for each item, and gives `note_starts` a bit for each offset, a word at a time.

fn check_octet(group: u32) {
    let first = group * OCTET;
    if first > rows() || rows() == 0u {
        return;
    }
    var starts: array<u32, OCTET>;
    for (var k = 0u; k < OCTET; k++) { // unrolled
        starts[k] = offset(min(first + k, rows()));
    }
    let last_end = offset(min(first + OCTET, rows()));
    for (var k = 0u; k < OCTET; k++) { // unrolled
        let end = select(starts[(k + 1u) % OCTET], last_end, k == OCTET - 1u);
        is_good_named0(min(first + k, rows() - 1u), vec2(starts[k], end), header_1.len);
        starts[k] = min(starts[k], header_1.len);
    }
    var bits = 0u;
    for (var k = 0u; k < OCTET; k++) { // unrolled
        bits |= 1u << (starts[k] % 32u);
        if k == OCTET - 1u || starts[(k + 1u) % OCTET] / 32u != starts[k] / 32u {
            note_starts(starts[k] / 32u, bits);
            bits = 0u;
        }
    }
}
