// Between the nearest images of two atoms.
fn squared_distance(first: u32, second: u32) -> f32 {
    let apart = atoms_at(first) - atoms_at(second);
    let nearest = apart - side * round(apart / side);
    return dot(nearest, nearest);
}
