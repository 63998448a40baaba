//! Graph files in the forms that people save, and the errors for damaged ones.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use lifebench::graph::*;
use lifebench::{ErrorKind, MemoryLimit};
use rstest::rstest;

use crate::support::*;

/// Lists the arcs as text, such as `1>2:5 2>3:7` for two arcs of weights 5 and 7.
fn arcs(loaded: &Loaded) -> String {
    let name = |vertex| loaded.names.name(vertex);
    let format = |(tail, head, weight)| {
        format!("{}>{}:{}", name(tail), name(head), loaded.scale.format(weight))
    };
    Vec::from_iter(edges_of(graph_of(loaded)).into_iter().map(format)).join(" ")
}

fn gzipped(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// The same text with other line ends, in other encodings, and gzipped.
fn encodings(text: &str) -> [Vec<u8>; 6] {
    [
        text.into(),
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        format!("\n{}\n\n", text.replace('\n', " \n\n")).into(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzipped(text.as_bytes()),
    ]
}

#[rstest]
#[case::snap("# From\tTo\n1\t2\t5\n2\t3\t-0.5\n3\t1\t7")]
#[case::aligned("  1   2     5\n  2 \t 3  -0.5 # back\n  3\t\t1     7")]
#[case::csv("source,target,weight\n1,2,5\n2,3,-.5\n3,1,7")]
#[case::spaced_csv("1, 2, 5\n2, 3, -5e-1\n3, 1, +7")]
#[case::unusual_header("a|b|km\n1|2|5\n2|3|−0.5\n3|1|7")]
#[case::european("sep=;\nvon;nach;Länge\n1;2;5\n2;3;-0,5\n;;\n3;1;7,00")]
#[case::decimal_comma_among_blanks("1 2 5,0\n2 3 -0,5\n3 1 7,0")]
#[case::quoted(
    "\"from\",\"to\",\"cost\"\n\"1\",\"2\",\"5\"\n\"2\",\"3\",\"-0,5\"\n\"3\",\"1\",\"7\""
)]
#[case::titled("My roads,,\nSaved on Monday,,\n,,\nA,B,C\n1,2,5,\n2,3,-0.5,\n3,1,7,")]
#[case::titled_without_header("Roads of the old town\n1 2 5\n2 3 -0.5\n3 1 7")]
#[case::reordered("Length (km),To_ID,note,From_ID\n5,2,,1\n-0.5,3,\"a, b\",2\n7,1,x,3")]
#[case::data_frame(",a,b,c\n0,1.0,2.0,5\n1,2.0,3.0,-0.5\n2,3.0,1.0,7")]
#[case::savetxt(
    "1.00e+00 2.00e+00 5.00e+00\n2.00e+00 3.00e+00 -5.00e-01\n3.00e+00 1.00e+00 7.00e+00"
)]
#[case::joined("u,v,w\n1,2,5\nu,v,w\n2,3,-0.5\n3,1,7")]
#[case::timestamps("1,2,5,1407470400\n2,3,-0.5,1407470401\n3,1,7,1407470402")]
#[case::tuples("(1, 2, 5),\n(2, 3, -0.5),\n(3, 1, 7)")]
#[case::weights_first("km,to,from\n5,2,1\n-0.5,3,2\n7,1,3")]
#[case::spaced_quotes("\"1\", \"2\" , 5\n\"2\" ,\"3\", -0.5\n3, 1, \"7\"")]
#[case::quotes_among_blanks(" \"1\"\t2  5 # a \"comment\n2 \"3\" -0.5\n3 1 7")]
#[case::long_note("u,v,w,note\n1,2,5,\"one\n4,5,6\n# two\"\n2,3,-0.5,\n3,1,7,")]
#[case::converted("# was a %%MatrixMarket matrix\n1 2 5\n2 3 -0.5\n3 1 7")]
#[case::networkx(
    "1 2 {'weight': 5, 'name': 'a, }'}\n2 3 {'weight': np.float64(-0.5)}\n3 1 {'weight': 7}"
)]
#[case::printed_edges("(1, 2, {'cost': 5})\n(2, 3, {'cost': -0.5})\n(3, 1, {'cost': 7})")]
#[case::r_table("\"from\" \"to\" \"weight\"\n\"1\" 1 2 5\n\"2\" 2 3 -0.5\n\"3\" 3 1 7")]
#[case::counts_first("3 3\n1 2 5\n2 3 -0.5\n3 1 7")]
#[case::konect("% asym signed\n% 3 3 3\n1 2 5\n2 3 -0.5\n3 1 7")]
#[case::closed_arc("1 2 5\n1 3 Inf\n2 3 -0.5\n3 1 7")]
#[case::dimacs("c roads\np sp 3 3\nc\na 1 2 5\na 2 3 -0.5\na 3 1 7")]
#[case::mtx("%%MatrixMarket matrix coordinate real general\n% roads\n3 3 3\n1 2 5\n2 3 -.5\n3 1 7")]
fn one_graph_in_many_forms(#[case] text: &str) {
    for file in encodings(text) {
        assert_eq!(arcs(&parse(file).unwrap()), "1>2:5 2>3:-0.5 3>1:7");
    }
}

#[rstest]
#[case("a b\nb c", "a>b:1 b>c:1")]
#[case("from,to\nNew York,\"Washington, \"\"DC\"\"\"", "New York>Washington, \"DC\":1")]
#[case("Trips\nA\tB\tkm\nEl Paso\tSanta Fe\t2", "El Paso>Santa Fe:2")]
#[case("\"El Paso\" Reno 4", "El Paso>Reno:4")]
#[case("1000000000000000 18446744073709551615", "1000000000000000>18446744073709551615:1")]
#[case("02134,10001\n10001,00501", "02134>10001:1 10001>00501:1")]
#[case("El Paso,Re\u{301}\nRé,El\u{a0}Paso", "El Paso>Ré:1 Ré>El Paso:1")]
#[case("1 2 friend\n2 1 foe", "1>2:1 2>1:1")]
#[case("1 2 -9223372036854775808", "1>2:-9223372036854775808")]
#[case("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2", "1>2:1 2>1:1 2>2:1")]
#[case("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3", "1>2:-3 2>1:3")]
#[case("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 −3", "1>2:3 2>1:-3")]
#[case("% c\n3 1 111 2\n9 8 8 3 5\n9 8 8\n9 8 8 1 5", "1>3:5 3>1:5")]
#[case("3 1\n\n3\n2\n", "2>3:1 3>2:1")]
#[case("p col 2 1\nn 1 7\ne 1 2 4", "1>2:4 2>1:4")]
#[case("WeightedAdjacencyGraph\n3 2\n0 0 2\n0\n2\n5\n-6", "1>0:5 1>2:-6")]
#[case("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {'weight': 2}", "(0, 0)>(0, 1):1 (0, 1)>(1, 1):2")]
#[case("El Paso\tO'Hare\t{'weight': 2}", "El Paso>O'Hare:2")]
#[case("% sym unweighted\n1 2 3 1400000000", "1>2:1 2>1:1")]
#[case("% bip unweighted\n1 1\n2 1", "1>3:1 2>3:1 3>1:1 3>2:1")]
#[case("1e+05,1.2e+07", "100000>12000000:1")]
#[case("a b friend\nb c foe", "a>b:1 b>c:1")]
#[case("weight,x,y\n5,1,2", "1>2:5")]
fn names_and_weights_are_kept(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(arcs(&parse(text).unwrap()), expected);
}

#[test]
fn a_windows_code_page_is_understood() {
    assert_eq!(arcs(&parse(b"K\xf6ln;Z\xfcrich").unwrap()), "Köln>Zürich:1");
}

#[rstest]
#[case("Roads\n1 2\n2 3", "title")]
#[case("x 1\n1 2\n2 3", "header")]
#[case("# Nodes: 3 Edges: 2\n1 2", "cut short")]
#[case("Reno,Waco\nWACO.,Reno", "look alike")]
#[case("1 2 5\n2 3 1.700", "decimal point")]
#[case("1;2;1.234\n2;3;2.500\n3;4;900", "decimal point")]
#[case("Source,Target,Type\n1,2,Undirected", "Undirected")]
#[case("1 2 3 4", "column 3")]
#[case("1 2 {'km':3}", "weighs 1")]
#[case("#rust,go\nc,go", "line 1")]
fn a_guess_is_reported(#[case] text: &str, #[case] warning: &str) {
    let warnings = parse(text).unwrap().warnings;
    assert!(warnings.iter().any(|said| said.contains(warning)), "{warnings:?}");
    assert!(!warnings.concat().contains("--"), "the library names a flag: {warnings:?}");
}

#[test]
fn people_can_head_the_columns() {
    assert_eq!(arcs(&parse("person1,person2\nAl,Bo").unwrap()), "Al>Bo:1");
}

#[test]
fn options_override_the_guesses() {
    let with = |text: &str, set: fn(&mut ReadOptions)| {
        let mut options = ReadOptions::default();
        set(&mut options);
        arcs(&read(text.as_bytes(), &options).unwrap())
    };
    assert_eq!(with("0,1\n5,6", |options| options.header = Some(true)), "5>6:1");
    assert_eq!(
        with("from to\nto fro", |options| options.header = Some(false)),
        "from>to:1 to>fro:1"
    );
    assert_eq!(with("1 2 3 4", |options| options.weight_column = WeightColumn::Number(4)), "1>2:4");
    assert_eq!(with("1 2 nan", |options| options.weight_column = WeightColumn::None), "1>2:1");
    assert_eq!(with("1 -2\n1 1.5", |options| options.named_vertices = true), "1>-2:1 1>1.5:1");
    assert_eq!(with("1 2 3", |options| options.undirected = true), "1>2:3 2>1:3");
    assert_eq!(
        with("n,B,a,km\nx,2,1,5", |options| options.columns = "a,b,km".parse().ok()),
        "1>2:5"
    );
    assert_eq!(
        with(",b,a\nb,0,2\na,inf,0", |options| options.format = Some(Format::Matrix)),
        "b>a:2"
    );
    for text in [
        "1 2 nan\n2 1 1e999",
        "a b\nb a 5",
        "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 3 4",
    ] {
        assert_eq!(with(text, |options| options.ignore_weights = true).matches(":1").count(), 2);
    }
    assert_eq!(with("p sp 1 1", |options| options.format = Some(Format::EdgeList)), "p>sp:1");
}

#[rstest]
#[case("type octile\nheight 2\nwidth 3\nmap\n.@G\nTS@")]
#[case("type octile\nwidth 3\nheight 2\nmap\n.O.\n@.@")]
#[case(".#.\n#.#")]
fn one_map_in_many_forms(#[case] text: &str) {
    for file in encodings(text) {
        assert_eq!(
            grid_of(&parse(file).unwrap()),
            &Grid::from_fn(3, 2, |x, y| (x + y) % 2 == 0).unwrap()
        );
    }
}

#[rstest]
#[case("1 2 3\n2 3 NaN", 2, "`NaN` is not a finite number")]
#[case("1 2 nan\n2 3 1", 1, "not a finite number")]
#[case("1 2 x\n2 3 1", 1, "not a finite number")]
#[case("n/a 2 4\n2 3 1\n3 4 1", 1, "not a number")]
#[case("1 2 -inf", 1, "not a finite number")]
#[case("1 2 9223372036854775808", 1, "64 bits")]
#[case("1 2 1e300", 1, "64 bits")]
#[case("1 2 3\n2 3", 2, "no weight")]
#[case("1 2\n2 3\n3", 3, "expected vertices")]
#[case("1,2\n2,3\n,4", 3, "expected vertices")]
#[case("1,2,5\n2,3,6\n3,4,1,234", 3, "more than the 3 columns")]
#[case("1;2;1,234", 1, "thousands")]
#[case("1;2;0,5\n2;3;1.234", 2, "thousands")]
#[case("1 2\n2 3\n3 x4", 3, "not a number")]
#[case("1 2\n2 -3", 2, "out of range")]
#[case("1 18446744073709551616", 1, "out of range")]
#[case("1,2\n1.23457E+14,2", 2, "lost digits")]
#[case("a,b\nb,\"c", 2, "quote")]
#[case("a,b\nb,\"c\nc,d\nd,\"e", 2, "closes before the end")]
#[case("a,b\nb,\"c\nc,d\"", 3, "line break")]
#[case("a,b\nb, \"c, d\"", 2, "remove the blank")]
#[case("1 -> 2\n2 -> 3", 1, "arrows")]
#[case("```\n1 2 5\n2 3 7\n```", 4, "expected vertices")]
#[case("a\tb\nb\tc\nc d", 3, "separated by '\\t'")]
#[case("1 2\n2\u{a0} 3", 2, "no-break space")]
#[case("p\u{a0}sp\u{a0}2\u{a0}1\na\u{a0}1\u{a0}2\u{a0}3", 1, "no-break space")]
#[case("a b\nb c\x1a", 2, "Ctrl-Z")]
#[case("source,target", 1, "no edges")]
#[case("#####\n#   #\n#####", 3, "no edges")]
#[case("<?xml version=\"1.0\"?>\n<graphml>", 1, "XML")]
#[case("p sp 2 2\na 1 2 3", 2, "cut short")]
#[case("p sp 2 4000000000\na 1 2 3", 2, "cut short")]
#[case("p sp 2 1\na 1 2", 2, "a TAIL HEAD WEIGHT")]
#[case("p sp 2 1\na 1 2 3\na 2 1 3", 3, "more arcs")]
#[case("p sp 2 1\na 0 2 3", 2, "out of range")]
#[case("p sp 2 1\na 1 3 3", 2, "out of range")]
#[case("a 1 2 3\np sp 2 1", 1, "p sp")]
#[case("1,2\n1.23457e+06,2", 2, "lost digits")]
#[case("5 6\n2 3\n1 3\n1 2 4\n3", 5, "cut short")]
#[case("3 2\n2\n1 3\n1", 4, "list each other")]
#[case("AdjacencyGraph\n2\n1\n0\n1", 5, "cut short")]
#[case("AdjacencyGraph\n2\n1\n0\n2\n1", 5, "offset 2")]
#[case("El Paso Reno {}", 1, "names have spaces")]
#[case("% c\n9 9 5\n1 2\n2 3", 2, "nor their counts")]
#[case("1 2 3\n2 1 3\n3 1 2", 1, "more neighbours")]
#[case("1: 2\n2: 1", 1, "lists of neighbours")]
#[case("0110\n1001", 1, "a map")]
#[case("p max 2 1\na 1 2 3", 1, "p sp")]
#[case("\x1b[32m%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1", 1, "must start")]
#[case("Roads\n%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1", 2, "must start")]
#[case("%%MatrixMarket matrix array real general\n1 1\n1", 1, "coordinate")]
#[case("%%MatrixMarket matrix coordinate real general\n2 3 0", 2, "square")]
#[case("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1", 3, "cut short")]
#[case("type octile\nheight 3\nwidth 2\nmap\n..\n..", 6, "cut short")]
#[case("type octile\nheight 1\nwidth 2\nmap\n..\n..", 6, "more rows")]
#[case("...\n..\n...", 2, "3 wide")]
#[case("...\n.?.", 2, "'?' in column 2")]
fn a_fault_has_its_line_and_cause(#[case] text: &str, #[case] line: u64, #[case] cause: &str) {
    let error = parse(text).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Invalid, Some(line)), "{error}");
    assert!(error.to_string().contains(cause), "{error}");
    assert!(!error.to_string().contains("--"), "the library names a flag: {error}");
}

#[test]
fn zeros_may_follow_gzip_data() {
    let file = [gzipped(b"1 2\n"), gzipped(b"2 3\n"), vec![0; 100_000]].concat();
    assert_eq!(arcs(&parse(&file).unwrap()), "1>2:1 2>3:1");
    assert!(parse([&file[..], b"junk"].concat()).is_err());
}

/// The larger graphs do not fit in the part of a file from which its format is recognised.
#[rstest]
fn a_seeded_graph_comes_back_from_each_format(
    #[values((9, 0), (9, 1), (40, 2), (40_000, 3))] case: (u32, u64),
) {
    let (n, seed) = case;
    let mut options = ReadOptions::default();
    options.undirected = true;
    let source = load(format!("random:{n},{},seed={seed}", 2 * n), &options).unwrap();
    let edges = edges_of(graph_of(&source));
    let start = edges[0].0;
    let expected = petgraph_sssp(n as usize, &edges, &[start]).unwrap();
    let lines =
        |line: &dyn Fn(&Edge) -> String| String::from_iter(edges.iter().map(|it| line(it) + "\n"));
    let offsets = String::from_iter(
        (0..n).map(|tail| format!("{}\n", edges.partition_point(|it| it.0 < tail))),
    );
    let (mut metis, m) = (Vec::new(), edges.len());
    write(&source, Format::Metis, &mut metis).unwrap();
    let files = [
        (1, String::from_utf8(metis).unwrap()),
        (
            1,
            format!("p edge {n} {m}\n{}", lines(&|(t, h, w)| format!("e {} {} {w}", t + 1, h + 1))),
        ),
        (
            0,
            format!(
                "WeightedAdjacencyGraph\n{n}\n{m}\n{offsets}{}{}",
                lines(&|it| it.1.to_string()),
                lines(&|it| it.2.to_string())
            ),
        ),
        (0, lines(&|(t, h, w)| format!("{t} {h} {{'weight': {w}}}"))),
    ];
    for (first, text) in files {
        let (back, mut found) = (parse(&text).unwrap(), Distances::new());
        let vertex = |index: u32| back.names.vertex(&(index + first).to_string()).ok();
        let mut kernel = BellmanFordKernel::default().build();
        _ = kernel
            .search(graph_of(&back), &[vertex(start).unwrap()], &mut found, &Default::default())
            .unwrap();
        assert!(
            (0..n).map(|index| found.distance(vertex(index)?)).eq(expected.iter().copied()),
            "{text:.99}"
        );
    }
}

#[test]
fn a_gzip_file_that_is_cut_short_is_refused() {
    let file = gzipped("1 2\n".repeat(1000).as_bytes());
    assert!(parse(&file[..file.len() - 3]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn the_memory_limit_holds_against_headers_and_bulk() {
    let mut options = ReadOptions::default();
    options.memory = MemoryLimit::new(1 << 20);
    let headers = [
        "p sp 1000000000000 0",
        "p sp 1000000 0",
        "%%MatrixMarket matrix coordinate real general\n99999999 99999999 1",
        "type octile\nheight 50000\nwidth 50000\nmap",
    ];
    for text in headers
        .map(String::from)
        .into_iter()
        .chain(["1 2\n", "....\n"].map(|row| row.repeat(99_999)))
    {
        assert_eq!(read(text.as_bytes(), &options).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[rstest]
#[case::short("")]
#[case::long(&"x".repeat(300))]
#[case::ligatures(&"\u{fdfa}".repeat(10))]
fn names_and_arcs_together_stay_within_the_memory_limit(#[case] padding: &str) {
    const LIMIT: u64 = 500_000;
    let mut options = ReadOptions::default();
    (options.memory, options.header) = (MemoryLimit::new(LIMIT), Some(false));
    let mut text = String::new();
    for rows in (1..).map(|round| 100 * round..150 * round) {
        text.extend(rows.map(|row| format!("a{row}{padding} b{row}\n")));
        let mut result = Ok(());
        let counted =
            allocation_counter::measure(|| result = read(text.as_bytes(), &options).map(drop));
        // The reader's buffer is not counted against the limit.
        assert!(counted.bytes_max < LIMIT + 2 * text.len() as u64, "{counted:?}");
        if let Err(error) = result {
            return assert_eq!(error.kind(), ErrorKind::Limit);
        }
    }
}

#[test]
fn csv_output_keeps_names_as_text() {
    let loaded = parse("from;to;cost\n=1+1;a,\"b;0.25\n\x1b[2J;a,\"b;1").unwrap();
    let found = sssp(graph_of(&loaded), &[loaded.source("=1+1").unwrap()]).unwrap();
    let mut file = Vec::new();
    loaded.write_csv(&found, &mut file).unwrap();
    assert_eq!(
        str::from_utf8(&file).unwrap(),
        "vertex,distance\n\"\\u{1b}[2J\",\n\"'=1+1\",0\n\"a,\"\"b\",0.25\n"
    );
}
