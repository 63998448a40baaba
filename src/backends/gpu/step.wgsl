// Takes GENERATIONS generations in one pass through memory.
//
// The plain algorithm gives each cell an invocation, which reads nine cells and writes one, with
// one dispatch for each generation. This shader improves on that in four ways.
//
// 1. An invocation steps 128 cells at once, as the bits of four words, with the rule as a circuit
//    of bitwise gates. Such a *strip* has 112 cells of its own and a halo of 8 on each side. Its
//    places are interleaved:
//
//             bit 0   bit 1 | bit 2  ...  bit 29 | bit 30  bit 31
//    word x     0       4   |    8          116  |   120     124
//    word y     1       5   |    9          117  |   121     125
//    word z     2       6   |   10          118  |   122     126
//    word w     3       7   |   11          119  |   123     127
//               west halo   |     own cells      |   east halo
//
// So most cells' left and right neighbours are the same bit of the adjacent words, and moving a
// strip sideways takes one shift instead of four.
//
// 2. A pass takes eight generations in registers, which divides the memory traffic by eight. An
//    invocation walks down a *band*, a column of 32 to 256 strips. Each row that it reads goes
//    through one *stage* for each generation. A stage remembers the last two rows that it was
//    given, so it can put out the next generation of the row above its input:
//
//    row y --> stage 0 --> row y - 1 --> stage 1 --> ... --> stage 7 --> row y - 8
//    at g                  at g + 1                                      at g + 8
//
// 3. Invocations share nothing, so there are no barriers and no workgroup memory. Each stage makes
//    one more place wrong at each end of the strip, and the halo absorbs that.
//
// 4. Each column of three cells is added up first. That sum serves the windows on both sides of it,
//    so no sum is kept between rows or computed twice.
//
// `shader.rs` adds the rule: GENERATIONS, IS_BOX, SEES_NW_SE, SEES_NE_SW and `take_generations`.

// Two binary digits for each of 128 cells.
struct Sum {
    ones: Strip,
    twos: Strip,
}

// Each of 128 cells, and those above and below it.
struct Column {
    above: Strip,
    cell: Strip,
    below: Strip,
}

// Everything that a rule asks about. The sums leave out the corners that are not neighbours.
struct Window {
    west: Sum,
    middle: Column,
    east: Sum,
}

// The last two rows that a stage was given.
struct Stage {
    above: Strip,
    cell: Strip,
}

var<private> stages: array<Stage, GENERATIONS>;

// WGSL has no ternary gate, so it is up to the driver to make one instruction of each expression of
// three strips. NVIDIA's CUDA compiler does so with this spelling, and not with some others.
fn add3(a: Strip, b: Strip, c: Strip) -> Sum {
    return Sum(a ^ b ^ c, (a & b) | (c & (a | b)));
}

fn to_the_west(row: Strip) -> Strip {
    return Strip(row.w << 1u, row.xyz);
}

fn to_the_east(row: Strip) -> Strip {
    return Strip(row.yzw, row.x >> 1u);
}

fn window_of(stage: Stage, below: Strip) -> Window {
    let west = add3(stage.above & SEES_NW_SE, stage.cell, below & SEES_NE_SW);
    let east = add3(stage.above & SEES_NE_SW, stage.cell, below & SEES_NW_SE);
    return Window(
        Sum(to_the_west(west.ones), to_the_west(west.twos)),
        Column(stage.above, stage.cell, below),
        Sum(to_the_east(east.ones), to_the_east(east.twos)),
    );
}

// binary-banter's circuit, as in kernel/life.rs.
fn life(window: Window) -> Strip {
    let cell = window.middle.cell;
    let five = add3(window.west.ones, window.middle.above, window.middle.below);
    let p = (window.east.ones ^ five.ones) | (~window.east.ones & cell);
    let q = five.twos ^ (p | ~(cell | five.twos));
    let r = ~(window.east.twos | window.west.twos) | (q & window.east.twos & window.west.twos);
    return r ^ (q & (r | p));
}

// The live cells in the window, the middle one included, as digits worth 1, 2, 2 and 4.
fn digits_of(window: Window) -> array<Strip, 4> {
    let middle = add3(window.middle.above, window.middle.cell, window.middle.below);
    let low = add3(window.west.ones, middle.ones, window.east.ones);
    let high = add3(window.west.twos, middle.twos, window.east.twos);
    return array(low.ones, low.twos, high.ones, high.twos);
}

// A mask of the places before `end`.
fn places_before(end: i32) -> Strip {
    let bits = (u32(clamp(end, 0, 128)) + 3u - WORDS) / 4u;
    return select((Strip(1u) << (bits % 32u)) - 1u, Strip(ALL), bits == vec4(32u));
}

fn places_between(start: i32, end: i32) -> Strip {
    return places_before(end) & ~places_before(start);
}

// A box is stepped as a torus on which the cells beyond the edges die in every generation.
fn clip_to_box(row: Strip, y: i32, in_grid: Strip) -> Strip {
    if IS_BOX {
        // A mask made from sign bits merges into the gate below. A comparison would add a select
        // for each word.
        let is_between = ((y - shape.grid_ys.y) & ~(y - shape.grid_ys.x)) >> 31u;
        return row & in_grid & Strip(bitcast<u32>(is_between));
    }
    return row;
}

// A strip and the sources of its halo.
struct Loaded {
    west: Strip,
    own: Strip,
    east: Strip,
    seam: Strip,
}

fn load(row: u32, column: u32, is_outer: bool) -> Loaded {
    let across = strips_across(shape.width);
    let at = row * across + column;
    let west = cells[at - u32(column > 0u)];
    let east = cells[at + u32(column + 1u < across)];
    var seam = Strip();
    if is_outer {
        seam = seams[row];
    }
    return Loaded(west, cells[at], east, seam);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let band = band_of(id.x);
    if band.rows == 0u {
        return;
    }
    // The places at which the piece starts and ends. Either may be far outside this strip.
    let start = i32(HALO) - i32(band.column * STRIP_CELLS);
    let end = start + i32(shape.width);
    let is_outer = start > 0 || end < 128;
    let in_piece = places_between(start, end);
    let in_grid = places_between(start + shape.grid_xs.x, start + shape.grid_xs.y);
    let owned = places_between(i32(HALO), min(end, i32(HALO + STRIP_CELLS)));

    // Row numbers wrap around, which joins the top and bottom of a torus. A piece with ghost rows
    // never uses a wrapped row.
    let rows = stored_rows();
    var row = (GENERATIONS * rows + shape.ghost_rows + band.top - GENERATIONS) % rows;
    var loaded = load(row, band.column, is_outer);
    let last = i32(band.top + band.rows + GENERATIONS);
    for (var y = i32(band.top) - i32(GENERATIONS); y < last; y++) {
        let across_strip = vec4(STRIP_CELLS / 4u);
        var strip = (loaded.west >> across_strip) | loaded.own | (loaded.east << across_strip);
        if is_outer {
            let east = (loaded.seam >> vec4(EAST_SEAM_BIT)) << vec4(u32(min(end, 127)) / 4u);
            let west = loaded.seam & places_before(start);
            strip = west | (strip & in_piece) | select(Strip(), east, end < 128);
        }
        // The next row is on its way from memory while this one is worked on.
        row = select(row + 1u, 0u, row + 1u == rows);
        loaded = load(row, band.column, is_outer);

        strip = take_generations(clip_to_box(strip, y, in_grid), y, in_grid);
        let finished = y - i32(GENERATIONS);
        if finished >= i32(band.top) {
            let stored = shape.ghost_rows + u32(finished);
            next_cells[stored * strips_across(shape.width) + band.column] = strip & owned;
        }
    }
}
