// The bindings and helpers that all shaders share. Each dispatch works on one piece of the grid.
// `shader.rs` defines the constants HALO, STRIP_CELLS, COUNTERS and WORKGROUP.

// 128 places of a row: STRIP_CELLS cells, with HALO places on each side that are 0 in memory.
// step.wgsl has a drawing.
alias Strip = vec4<u32>;

const WORDS = vec4(0u, 1u, 2u, 3u);
const ALL = 0xffffffffu;

// The same struct as `Shape` in piece.rs.
struct Shape {
    width: u32,
    // The height leaves out the ghost rows, which are copies from the pieces above and below.
    height: u32,
    ghost_rows: u32,
    // The rows that one invocation works through.
    band_rows: u32,
    west_width: u32,
    east_width: u32,
    // Where the grid starts and ends, counted from the piece's first cell.
    grid_xs: vec2<i32>,
    grid_ys: vec2<i32>,
}

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read> cells: array<Strip>;
// The pieces on either side. On a grid that is not split they are this one.
@group(0) @binding(2) var<storage, read> west_cells: array<Strip>;
@group(0) @binding(3) var<storage, read> east_cells: array<Strip>;
@group(0) @binding(4) var<storage, read_write> next_cells: array<Strip>;
// For each row, the HALO cells beyond each of its ends. See seams.wgsl.
@group(0) @binding(5) var<storage, read_write> seams: array<Strip>;
@group(0) @binding(6) var<storage, read_write> counters: array<atomic<u32>, COUNTERS>;

// The bit of each word at which a seam's eastern cells start.
const EAST_SEAM_BIT = 8u;

fn strips_across(width: u32) -> u32 {
    return (width + STRIP_CELLS - 1u) / STRIP_CELLS;
}

fn stored_rows() -> u32 {
    return shape.height + 2u * shape.ghost_rows;
}

// The strips of one invocation, one below another. Neighbouring invocations read adjacent memory.
struct Band {
    column: u32,
    top: u32,
    // 0 for the spare invocations of the last workgroup.
    rows: u32,
}

fn band_of(invocation: u32) -> Band {
    let across = strips_across(shape.width);
    let top = min(invocation / across * shape.band_rows, shape.height);
    return Band(invocation % across, top, min(shape.band_rows, shape.height - top));
}
