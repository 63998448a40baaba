// Replaces each number in `next_cells`, which is here a buffer of its own, by the strip that it names.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&next_cells) {
        next_cells[id.x] = cells[next_cells[id.x].x];
    }
}
