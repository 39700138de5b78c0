// The energy and the virial of atom `row` with its neighbour `x`. Each pair is in one list only.

let squared = squared_distance(atoms_at(row), atoms_at(x));
let s = 1.0 / (squared * squared * squared);
vec2(4.0 * (s * s - s), 24.0 * (2.0 * s * s - s))
