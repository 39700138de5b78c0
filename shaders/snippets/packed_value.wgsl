// The value that belongs at `i` once the rows of `loose` follow each other as `offsets` say.

var row = 0u;
for (var bit = firstLeadingBit(offsets_len()) + 1u; bit > 0u; bit--) {
    let further = row + (1u << (bit - 1u));
    if further < offsets_len() && offsets[further] <= i {
        row = further;
    }
}
loose[row][i - offsets[row]]
