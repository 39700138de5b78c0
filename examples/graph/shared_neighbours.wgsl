// How many nodes are in the rows of both `row` and `x`. Rows are in order.

var shared_count = 0u;
var at = vec2(0u);
let lens = vec2(busier_len(row), busier_len(x));
while all(at < lens) {
    let pair = vec2(busier[row][at.x], busier[x][at.y]);
    shared_count += u32(pair.x == pair.y);
    at += vec2<u32>(pair <= pair.yx);
}
shared_count
