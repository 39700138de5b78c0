// Two triangles for the crossed edge `x`, a cell and an axis. They join the vertices of the four cells around it.

let point = point_of(x.x);
let u = along(x.y + 1u);
let v = along(x.y + 2u);
if dot(point, u) == 0u || dot(point, v) == 0u {
    return;
}
let around = vec4(index_of(point - u - v), index_of(point - v), x.x, index_of(point - u));

// A cell's vertex has the cell's place in the sorted list. Four binary searches run side by side.
var quad = vec4(0u);
for (var span = cells_len(); span > 1u; span -= span / 2u) {
    let probe = quad + span / 2u;
    quad = select(quad, probe, vec4(cells[probe.x], cells[probe.y], cells[probe.z], cells[probe.w]) <= around);
}
quad = select(quad.xwzy, quad, is_inside(point));
emit(quad.xyz);
emit(quad.xzw);
