// Fills thread `i`'s matrix, and gives the sum of the entries of m times its transpose, modulo 2^32.

for (var r = 0u; r < m_rows(); r++) {
    for (var c = 0u; c < m_columns(); c++) {
        m[r][c] = (i + r + 2u * c) % 5u;
    }
}

// Summed over all pairs of rows, m[a][c] * m[b][c] is the square of column c's sum.
var total = 0u;
for (var c = 0u; c < m_columns(); c++) {
    var column = 0u;
    for (var r = 0u; r < m_rows(); r++) {
        column += m[r][c];
    }
    total += column * column;
}
total
