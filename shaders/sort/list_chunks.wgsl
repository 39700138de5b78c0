// Emits the chunks of each row that is longer than `longest`: the row's start and end, the chunk's place in it,
// and the keys that make a chunk.
//
// The items are probes, `longest` keys apart. Every long row holds one, however many other rows there are.

fn body(probe: u32, index: u32) {
    let longest = params.uniforms.$longest;
    let position = probe * longest;
    if position >= header_1.len || is_outside(position) {
        return;
    }
    let row = row_at(position);
    let start = offset(row);
    let end = offset(row + 1u);
    if end - start > longest && position - start < longest {
        let keys_each = max(header_1.len / params.uniforms.$most_chunks + 1u, params.uniforms.$fewest_keys);
        let chunks = (end - start - 1u) / keys_each + 1u;
        for (var number = 0u; number < chunks; number++) {
            accept(vec4(start, end, number, keys_each));
        }
    }
}
