//! The plainest stepper there is. It reads rules and grids from their spelling by itself, so that
//! it shares no code with the backends.

use std::collections::BTreeSet;

use base64::Engine;
use lifebench::{Area, Cell, Pattern};

type Point = [i64; 3];

/// Cells that differ from the background, under one rule.
pub struct Reference {
    table: RuleTable,
    grid: Grid,
    cells: BTreeSet<Point>,
    background: bool,
}

impl Reference {
    /// Takes `B3/S23` with `H` or `V`, `B3/S2-i34q`, a Moore `MAP` or `3D4,5/5` with any suffix.
    pub fn new(rule: &str, pattern: &Pattern, generation: u64) -> Self {
        let (table, grid) = rule.split_once(':').unwrap_or((rule, "P0,0,0"));
        let table = RuleTable::parse(table);
        let (dead_stays_dead, live_stays_live) = (!table.uniform(false), table.uniform(true));
        let background = !dead_stays_dead && (live_stays_live || generation % 2 == 1);
        let cells = pattern.iter().map(Cell::to_array).collect();
        Self { table, grid: Grid::parse(grid), cells, background }
    }

    pub fn step(&mut self, generations: u64) {
        for _ in 0..generations {
            let background = self.table.uniform(self.background);
            let differs = |&cell: &Point| self.next(cell) != background;
            self.cells = self.candidates().into_iter().filter(differs).collect();
            self.background = background;
        }
    }

    pub fn pattern(&self) -> Pattern {
        self.cells.iter().copied().collect()
    }

    fn next(&self, cell: Point) -> bool {
        let is_alive = |place: Point| {
            self.grid.read(place).is_some_and(|at| self.cells.contains(&at)) != self.background
        };
        let neighbours = self.table.offsets.iter().map(|&offset| is_alive(add(cell, offset)));
        let shape = neighbours.fold(0, |shape, alive| shape << 1 | u32::from(alive));
        (self.table.next)(is_alive(cell), shape)
    }

    /// The cells beside a live one and, where edges are twisted or shifted, those on an edge.
    fn candidates(&self) -> Vec<Point> {
        let around =
            |&cell| self.table.offsets.iter().map(move |&[x, y, z]| add(cell, [-x, -y, -z]));
        let beside = self.cells.iter().flat_map(around).filter_map(|place| self.grid.read(place));
        let mut all: Vec<_> = beside.chain(self.cells.iter().copied()).collect();
        all.extend(self.grid.irregular_rim());
        all.sort_unstable();
        all.dedup();
        all
    }
}

fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

struct RuleTable {
    /// In reading order. The first is the highest bit of a shape.
    offsets: Vec<Point>,
    next: Box<dyn Fn(bool, u32) -> bool>,
}

impl RuleTable {
    fn parse(text: &str) -> Self {
        if let Some(table) = text.strip_prefix("MAP") {
            let bits = base64::engine::general_purpose::STANDARD_NO_PAD.decode(table).unwrap();
            return Self::new("", move |alive, shape| {
                let index = (shape >> 4 << 5 | u32::from(alive) << 4 | shape & 15) as usize;
                bits[index / 8] >> (7 - index % 8) & 1 == 1
            });
        }
        if text == "B3/S2-i34q" {
            const OPPOSITE: [u32; 2] = [0b0100_0010, 0b0001_1000];
            const FOUR_Q: [u32; 4] = [0b1101_0001, 0b0110_1100, 0b1000_1011, 0b0011_0110];
            return Self::new("", |alive, shape| match shape.count_ones() {
                2 => alive && !OPPOSITE.contains(&shape),
                count => count == 3 || alive && FOUR_Q.contains(&shape),
            });
        }
        let lists = text.trim_end_matches(['H', 'V', 'F', 'C', 'E']);
        let (suffix, (left, right)) = (&text[lists.len()..], lists.split_once('/').unwrap());
        let (lattice, counts) = match left.strip_prefix("3D") {
            Some(survival) => (format!("3D{suffix}"), [right, survival].map(ranges)),
            None => (suffix.to_owned(), [left, right].map(digits)),
        };
        Self::new(&lattice, move |alive, shape| {
            counts[usize::from(alive)].contains(&shape.count_ones())
        })
    }

    fn new(lattice: &str, next: impl Fn(bool, u32) -> bool + 'static) -> Self {
        let cube = Area::new((-1, -1, -1), (1, 1, 1)).cells().map(Cell::to_array);
        let offsets = cube.filter(|&[x, y, z]| match (lattice, x * x + y * y + z * z) {
            (_, 0) => false,
            ("", _) => z == 0,
            ("H", _) => z == 0 && x * y != -1,
            ("V", moved) => z == 0 && moved == 1,
            ("3DF", moved) => moved == 1,
            ("3DE", moved) => moved == 2,
            ("3DC", moved) => moved == 3,
            ("3DH", moved) => moved == 1 || x + y + z == 0,
            _ => true,
        });
        Self { offsets: offsets.collect(), next: Box::new(next) }
    }

    /// What becomes of a universe in which every cell has the same state.
    fn uniform(&self, alive: bool) -> bool {
        (self.next)(alive, if alive { (1 << self.offsets.len()) - 1 } else { 0 })
    }
}

fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|digit| digit.to_digit(10)).collect()
}

fn ranges(text: &str) -> Vec<u32> {
    let ends = text.split_terminator(',').map(|item| item.split_once("..").unwrap_or((item, item)));
    ends.flat_map(|(low, high)| low.parse().unwrap()..=high.parse().unwrap()).collect()
}

/// A grid as Golly's help on bounded grids defines it.
struct Grid {
    kind: char,
    /// 0 is infinite.
    size: Point,
    shift: Point,
    twisted: [bool; 3],
}

impl Grid {
    fn parse(text: &str) -> Self {
        let kind = text.chars().next().unwrap();
        let mut grid = Self { kind, size: [0; 3], shift: [0; 3], twisted: [false; 3] };
        for (axis, side) in text[1..].split(',').enumerate() {
            let (length, shift) = side.split_at(side.find(['+', '-']).unwrap_or(side.len()));
            grid.size[axis] = length.trim_end_matches('*').parse().unwrap();
            grid.shift[axis] = shift.parse().unwrap_or(0);
            grid.twisted[axis] = length.ends_with('*');
        }
        if kind == 'S' {
            grid.size[1] = grid.size[0];
        }
        grid
    }

    /// The cell that is seen at `place`.
    fn read(&self, place: Point) -> Option<Point> {
        let [u, v, layer] = add(place, self.size.map(|side| side / 2));
        let [w, h, depth] = self.size;
        let beyond = |at: i64, side| if side == 0 { 0 } else { at.div_euclid(side) };
        let (across, down, behind) = (beyond(u, w), beyond(v, h), beyond(layer, depth));
        if (across, down, behind) == (0, 0, 0) {
            return Some(place);
        }
        let (u, v) = match (self.kind, across, down) {
            ('P', ..) => return None,
            ('T', ..) => (u + down * self.shift[0], v + across * self.shift[1]),
            ('K', _, -1 | 1) if self.twisted[0] => (w - 1 - self.shift[0] - u, v),
            ('K', -1 | 1, _) if self.twisted[1] => (u, h - 1 - self.shift[1] - v),
            ('K', ..) => (u, v),
            (_, -1 | 1, -1 | 1) => (u - across, v - down),
            ('C', 0, _) => (w - 1 - u, v),
            ('C', _, 0) => (u, h - 1 - v),
            ('S', 0, _) => (v - down, u),
            ('S', _, 0) => (v, u - across),
            (kind, ..) => panic!("no grid is called {kind}"),
        };
        let wrap = |at: i64, side| if side == 0 { at } else { at.rem_euclid(side) - side / 2 };
        Some([wrap(u, w), wrap(v, h), wrap(layer, depth)])
    }

    fn irregular_rim(&self) -> Vec<Point> {
        if matches!(self.kind, 'P' | 'T') && self.shift == [0; 3] {
            return Vec::new();
        }
        let [w, h, _] = self.size;
        let rows = (0..w).flat_map(|u| [(u, 0), (u, h - 1)]);
        let columns = (0..h).flat_map(|v| [(0, v), (w - 1, v)]);
        rows.chain(columns).map(|(u, v)| [u - w / 2, v - h / 2, 0]).collect()
    }
}
