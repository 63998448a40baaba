//! Numbers must parse as they do in the standard library, and a graph, board or map that is
//! accepted must be consistent.

use lifebench::games::rail::Board;
use lifebench::games::zombies::{MapStyle, Pursuit};
use lifebench::graph::{self, Arcs, Format, Loaded, Network, ReadOptions, Vertex, WeightColumn};
use lifebench::graph::{Moves, Scenarios};
use lifebench::{Area, Control, Count, MemoryLimit};

use super::{Choices, MEMORY, accepted, assert_printable};

pub const NUMBERS: &[&str] =
    &["1_000 1,000 2^70 2.5e3", "0.25 -1.5e-3 7", "9223372036854775807 .1", "2G -3..9,0..=1"];

pub fn numbers(_: Choices, input: &[u8]) -> Option<()> {
    let words = Vec::from_iter(str::from_utf8(input).ok()?.split_ascii_whitespace());
    for word in &words {
        accepted(word.parse::<MemoryLimit>());
        accepted(lifebench::render::parse_window(word));
        if let Some(count) = accepted(word.parse::<Count>()).filter(|it| it.to_f64() < 1e300) {
            assert_eq!(count.to_string().parse::<Count>().unwrap(), count);
            let float = word.parse::<f64>().ok();
            assert!(float.is_none() || float == count.to_string().parse().ok(), "{word}: {count}");
        }
    }
    let weights = Vec::from_iter(words.iter().filter_map(|word| Some((word, word.parse().ok()?))));
    let arcs = String::from_iter(weights.iter().map(|(word, _)| format!("a 1 2 {word}\n")));
    let file = format!("p sp 2 {}\n{arcs}", weights.len());
    let loaded = accepted(graph::read(file.as_bytes(), &limited()))?;
    let Network::Graph(graph) = &loaded.network else { panic!("it is a grid") };
    for ((_, units), (word, exact)) in graph.arcs(0).zip(weights) {
        let read: f64 = loaded.scale.format(units).parse().unwrap();
        assert!(read == exact || read > exact && !loaded.warnings.is_empty(), "{word}: {read}");
    }
    Some(())
}

pub const GENERATORS: &[&str] = &[
    "soup:70x5,density=0.3,seed=7",
    "soup:2^61x1e3x4",
    "grid:9x7,obstacles=0.2,seed=1",
    "mesh:3x4,weights=-5..9,cycle",
    "random:10,30,potential=1e15,seed=2",
    "kron:3,weights=7",
];

pub fn generator(choices: Choices, input: &[u8]) -> Option<()> {
    // Anything else would be the name of a file.
    let text = str::from_utf8(input).ok().filter(|text| !text.contains(['/', '\\']))?;
    match text.split_once(':')?.0 {
        "grid" | "mesh" | "random" | "kron" => {
            assert_sound(&accepted(graph::load(text, &limited()))?)
        }
        "soup" => {
            let mut options = lifebench::ReadOptions::default();
            let rules = ["B3/S23:T7,0", "B3/S23:P2305843009213693952", "3D4/5", "3D4/5:T9"];
            options.rule = choices.pick(0, &rules).map(|rule| rule.parse().unwrap());
            let soup = accepted(lifebench::load(text, &options))?.universe;
            let (hull, grid) = (soup.cells.outline().unwrap().hull?, soup.rule.topology().area());
            assert_eq!(hull.hull(grid), grid);
            for corner in [hull.min(), hull.max()] {
                assert!(soup.cells.snapshot(Area::from(corner), MEMORY).unwrap().len() <= 1);
            }
        }
        _ => return None,
    }
    Some(())
}

pub const FILES: &[&str] = &[
    "Title\n\"from\",to,cost\n1,\"2\",-1.5e1\n2,3,4\n",
    "# Nodes: 3 Edges: 2\n10\t20\n20\t4000000000000\n",
    "a b 1e-3\nb Ré 2 # x\n",
    "sep=;\n;von;nach;km\n0;1.0;2.0;0,5\n",
    "(1, 2, 5),\n(2, 3, 7)\n",
    "p edge 3 2\ne 1 2\ne 2 3\n",
    "% mesh\n3 2 11\n7 2 5\n7 1 5 3 6\n7 2 6\n",
    "WeightedAdjacencyGraph\n2\n2\n0\n1\n1\n0\n5\ninf\n",
    "(0, 0) (0, 1) {'weight': 2.5, 'kind': 'a'}\n",
    "% bip unweighted\n% 2 2 1\n1 1\n2 1\n",
    "3 2\n1 2 5\n2 3 6\n",
    "c roads\np sp 2 1\na 1 2 3\n",
    "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 .5\n",
    "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n",
    "type octile\nheight 1\nwidth 2\nmap\n.@\n",
    ".#.\n..#\n",
];

pub fn file(choices: Choices, input: &[u8]) -> Option<()> {
    use WeightColumn::Number;
    let mut options = limited();
    options.format = choices.pick(0, Format::ALL);
    let columns = [WeightColumn::None, Number(1), Number(4), Number(usize::MAX)];
    options.weight_column = choices.pick(1, &columns).unwrap_or_default();
    match choices.pick(2, &[0, 1, 2, 3, 4, 5, 6]) {
        Some(choice @ 5..) => options.columns = ["3,1", "to,from,4"][choice - 5].parse().ok(),
        Some(0) => options.undirected = true,
        Some(1) => options.ignore_weights = true,
        Some(2) => options.named_vertices = true,
        header => options.header = header.map(|choice| choice == 3),
    }
    let loaded = accepted(graph::read(input, &options))?;
    assert_sound(&loaded);
    accepted(loaded.read_sources(input, Default::default()));
    Some(())
}

pub const TERRAIN: &[&str] = &[
    "1,2.5,inf\n0,1e3,7\n",
    ",0,1,2\n0,1,2,3\n1,4,5,6\n",
    "P2\n# c\n3 2 9\n1 2 3 4 5 6\n",
    "P5 3 2 300\n0a0b0c0d0e0f",
    "version 1\n0\ta.map\t3\t2\t0\t0\t1\t1\t1.41421\n",
];

/// Costs or scenarios for a small map. What is accepted can be searched.
pub fn terrain(_: Choices, input: &[u8]) -> Option<()> {
    let mut loaded = graph::read(&b"..W\n..W\n"[..], &limited()).unwrap();
    loaded.set_moves(Moves::Octile).unwrap();
    let has_costs = accepted(loaded.read_costs(input, MEMORY)).is_some();
    let Network::Grid(grid) = &loaded.network else { panic!("it is not a grid") };
    if has_costs {
        assert!(grid.all_arcs().all(|(.., weight)| weight >= 0));
    } else {
        let scenarios = accepted(Scenarios::read(input, grid, MEMORY))?;
        assert_eq!(
            scenarios.lengths(grid, MEMORY, &Control::new()).unwrap().len(),
            scenarios.list.len()
        );
    }
    Some(())
}

fn limited() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.memory = MEMORY;
    options
}

/// Checks that every arc ends at a vertex, and that a vertex can be found by its name.
fn assert_sound(loaded: &Loaded) {
    fn check(loaded: &Loaded, graph: &impl Arcs) {
        for vertex in (0..graph.vertex_count() as Vertex).take(100) {
            assert!(graph.heads(vertex).all(|head| (head as usize) < graph.vertex_count()));
            assert_eq!(loaded.names.vertex(&loaded.names.name(vertex)).unwrap(), vertex);
        }
    }
    assert_printable(&loaded.warnings);
    match &loaded.network {
        Network::Grid(grid) => check(loaded, grid),
        Network::Graph(graph) => check(loaded, graph),
    }
}

pub const GAMES: &[&str] = &[
    "from,to,length,colours\nReno,\"El Paso\",3,red+blue\nWaco,Reno,1\n",
    "Routes\n# by hand\nReno;Waco;4,0\nWaco;Ré;2\n",
    ",city1,city2,points,length\n0,Reno,Waco,4,2\n",
    "H.#\n.BZ\n",
    "type octile\nheight 1\nwidth 3\nmap\nH@Z\n",
];

pub fn game(_: Choices, input: &[u8]) -> Option<()> {
    board(input).or(pursuit(input))
}

fn board(input: &[u8]) -> Option<()> {
    let mut board = Board::new();
    assert_printable(&accepted(board.read_routes(input, MEMORY))?);
    assert_printable(&accepted(board.read_tickets(input, MEMORY)).unwrap_or_default());
    for (city, name) in (0..).zip(board.cities()) {
        assert_eq!(board.city(name).unwrap(), city);
    }
    Some(())
}

fn pursuit(input: &[u8]) -> Option<()> {
    let pursuit = accepted(Pursuit::read(input, MEMORY))?;
    for style in [MapStyle::Rows, MapStyle::MovingAi] {
        let mut file = Vec::new();
        assert_eq!(pursuit.write_map(style, &mut file).unwrap(), 0);
        let back = Pursuit::read(&file[..], MEMORY).unwrap();
        assert!(back.grid() == pursuit.grid() && back.contents().eq(pursuit.contents()));
    }
    Some(())
}
