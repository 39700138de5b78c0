// Emits the later atoms within the cutoff of atom `i`, from its own cell and those around it.

let home = cell_of(x);
// With fewer than three cells across, the cells before and after are the same one.
let reach = min(cells_across, 3u);
for (var around = 0u; around < reach * reach * reach; around++) {
    let shift = vec3(around, around / reach, around / reach / reach) % reach;
    let cell = cell_number((home + shift + cells_across - 1u) % cells_across);
    for (var k = 0u; k < cells_len(cell); k++) {
        let other = cells[cell][k];
        if other > i && squared_distance(x, atoms_at(other)) < cutoff * cutoff {
            emit(other);
        }
    }
}
