// Runs before each pass, and gathers the HALO cells beyond both ends of each row into one strip,
// the row's *seam*. So the width of a grid need not be a multiple of anything. On a torus that is
// narrower than the halo, the row is read more than once.
//
// The western cells take the seam's first places. The eastern cells start at EAST_SEAM_BIT, and
// already lie in the words where the row's last strip needs them.

fn only_at(place: u32, cell: u32) -> Strip {
    return select(Strip(), Strip(cell << (place / 4u)), WORDS == vec4(place % 4u));
}

fn strip_index(width: u32, x: u32, row: u32) -> u32 {
    return row * strips_across(width) + x / STRIP_CELLS;
}

fn cell_in(strip: Strip, x: u32) -> u32 {
    let place = HALO + x % STRIP_CELLS;
    return (strip[place % 4u] >> (place / 4u)) & 1u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x;
    if row >= stored_rows() {
        return;
    }
    var seam = Strip();
    for (var i = 0u; i < HALO; i++) {
        let west_x = (HALO * shape.west_width - HALO + i) % shape.west_width;
        let west = cell_in(west_cells[strip_index(shape.west_width, west_x, row)], west_x);
        let east_x = i % shape.east_width;
        let east = cell_in(east_cells[strip_index(shape.east_width, east_x, row)], east_x);
        seam |= only_at(i, west) | only_at(4u * EAST_SEAM_BIT + shape.width % 4u + i, east);
    }
    seams[row] = seam;
}
