// Fetches a sample of the strips for the viewer. Here `next_cells` is a separate buffer of indices
// into `cells`, and each index is replaced by its strip.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&next_cells) {
        next_cells[id.x] = cells[next_cells[id.x].x];
    }
}
