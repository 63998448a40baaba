// Adds the piece's live cells to the counters. There are several, because one could overflow 32
// bits.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let band = band_of(id.x);
    let across = strips_across(shape.width);
    var counts = vec4(0u);
    for (var i = 0u; i < band.rows; i++) {
        counts += countOneBits(cells[(shape.ghost_rows + band.top + i) * across + band.column]);
    }
    atomicAdd(&counters[id.x % COUNTERS], counts.x + counts.y + counts.z + counts.w);
}
