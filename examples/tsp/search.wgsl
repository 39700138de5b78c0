// Task `x` searches a batch of the slice's heads, each with all orders of its tail, and gives its best tour.
// The cities before `fixed` are the same in the whole slice.

let n = paths_rows();
let tail_start = max(n, TAIL + 1u) - TAIL;
var orders = 1u;
for (var k = 1u; k < n - tail_start + 1u; k++) {
    orders *= k;
}

best[lane()].length = ~0u;
team_for (head in x * batch..min((x + 1u) * batch, heads)) {
    for (var position = 0u; position < n; position++) {
        paths[position][lane()] = start[position / 4u][position % 4u];
    }
    // The head's number, in mixed radix, says which of the remaining cities comes next.
    var choices = head;
    for (var position = fixed; position < tail_start; position++) {
        swap(position, position + choices % (n - position));
        choices /= n - position;
    }
    let head_length = distance_along(0u, tail_start - 1u);
    for (var k = 0u; k < orders; k++) {
        if k > 0u {
            reverse_tail(k);
        }
        let length = head_length + distance_along(tail_start - 1u, n);
        if length < best[lane()].length {
            best[lane()] = packed_tour(length);
        }
    }
}
best[team_argmin(best[lane()].length, lane())]
