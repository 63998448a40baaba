//! The patterns that are known by name.

/// A pattern that [`load`](crate::load) knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builtin {
    /// What to call it.
    pub name: &'static str,
    /// What it is, in one line.
    pub description: &'static str,
    pub(super) file: &'static str,
}

macro_rules! table {
    ($($name:literal $extension:literal $description:literal,)*) => {
        &[$(Builtin {
            name: $name,
            description: $description,
            file: include_str!(concat!("../../data/patterns/", $name, $extension)),
        }),*]
    };
}

/// Every built-in pattern, in the order of their names.
pub fn builtins() -> &'static [Builtin] {
    table![
        "acorn" ".rle" "seven cells that take 5,206 generations to settle",
        "b-heptomino" ".rle" "seven cells that settle at generation 148",
        "beacon" ".rle" "two blocks that touch: period 2",
        "blinker" ".rle" "three cells in a row: period 2",
        "diehard" ".rle" "seven cells that vanish at generation 130",
        "fredkin-von-neumann" ".rle" "one cell that copies itself under B13/S13V",
        "glider" ".rle" "the smallest spaceship, heading south-east",
        "gosper-gun" ".rle" "Bill Gosper's gun: a glider every 30 generations",
        "hex-parity" ".rle" "one hexagon that copies itself under B135/S135H",
        "hex-spaceship" ".rle" "a hexagonal spaceship under B245/S3H",
        "hexlife" ".cube" "three hexagons under B2/S2H: period 2",
        "highlife-replicator" ".rle" "copies itself every 12 generations under B36/S23",
        "lidka" ".rle" "thirteen cells that take about 29,000 generations to settle",
        "pi-heptomino" ".rle" "seven cells that settle at generation 173",
        "r-pentomino" ".rle" "five cells that take 1,103 generations to settle",
        "r-pentomino-in-box" ".rle" "the R-pentomino inside a dead border, 64 x 48",
        "r-pentomino-on-torus" ".rle" "the R-pentomino on a torus, 64 x 48",
        "r-pentomino-tlife" ".rle" "the R-pentomino under the isotropic rule B3/S2-i34q",
        "rabbits" ".rle" "nine cells that take 17,331 generations to settle",
        "replicator-one-cell" ".rle" "one cell that copies itself under B1357/S1357",
        "seeds-domino" ".rle" "two cells that spread at the speed of light under B2/S",
        "spaceship" ".rle" "a glider heading north-east",
        "ten-cell-infinite-growth" ".rle" "the fewest cells that grow for ever",
        "toad" ".rle" "six cells in two rows: period 2",
        "xkcd" ".rle" "the tribute to John Conway in xkcd 2293, which leaves as a glider",
    ]
}
