// Between the nearest images of two atoms.
fn squared_distance(first: vec3<f32>, second: vec3<f32>) -> f32 {
    let apart = first - second;
    let nearest = apart - side * round(apart / side);
    return dot(nearest, nearest);
}

// Where there are more slices than cells across, slices that lie far apart share a cell.
fn cell_of(atom: vec3<f32>) -> vec3<u32> {
    return vec3<u32>((atom / side + 1.0) * f32(slices)) % cells_across;
}

fn cell_number(cell: vec3<u32>) -> u32 {
    return cell.x + cells_across * (cell.y + cells_across * cell.z);
}
