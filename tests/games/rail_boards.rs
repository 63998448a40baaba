//! Building, editing, reading and searching a board.

use lifebench::games::rail::Board;
use lifebench::graph::{Arcs, BellmanFordKernel, BfsKernel, Distances, Outcome, Vertex};
use lifebench::{Control, ErrorKind, MemoryLimit};
use rstest::rstest;

/// A board from CSV whose rows are separated by `/`.
pub fn board(routes: &str, tickets: &str) -> Board {
    let (mut board, memory) = (Board::new(), MemoryLimit::default());
    board.read_routes(routes.replace('/', "\n").as_bytes(), memory).unwrap();
    if !tickets.is_empty() {
        board.read_tickets(tickets.replace('/', "\n").as_bytes(), memory).unwrap();
    }
    board
}

fn distance(board: &Board, from: &str, to: &str) -> Option<i64> {
    let path = board.shortest_path(board.city(from).unwrap(), board.city(to).unwrap()).unwrap();
    path.map(|(length, _)| length)
}

#[test]
fn the_usa_has_its_published_totals() {
    let usa = Board::usa();
    let (routes, tickets) = (usa.routes(), usa.tickets());
    assert_eq!((usa.cities().len(), routes.len(), tickets.len()), (36, 78, 30));
    let tracks = routes.iter().flat_map(|route| route.colours.iter().map(|_| route.length));
    assert_eq!((tracks.clone().count(), tracks.sum::<u32>()), (100, 309));
    assert_eq!(routes.iter().map(|route| route.points()).sum::<u32>(), 436);
    assert_eq!(tickets.iter().map(|ticket| ticket.points).sum::<u32>(), 349);

    let from = Vec::from_iter((0..36).map(|city| usa.distances(city).unwrap()));
    let all = from.iter().flat_map(Distances::as_slice);
    assert_eq!((all.clone().sum::<i64>(), all.max()), (12676, Some(&23)));
    let length = |[a, b]: [Vertex; 2]| from[a as usize].distance(b).unwrap();
    assert_eq!(tickets.iter().map(|ticket| length(ticket.cities)).sum::<i64>(), 343);
}

#[test]
fn every_kernel_searches_a_board_in_place() {
    let (usa, mut steps, mut lengths) = (Board::usa(), Distances::new(), Distances::new());
    for kernel in BfsKernel::ALL {
        kernel.build().search(&usa, &[3], &mut steps).unwrap();
        assert_eq!(steps.verify(&usa, &[3]), Ok(()));
    }
    for kernel in BellmanFordKernel::ALL {
        let outcome = kernel.build().search(&usa, &[3], &mut lengths, &Control::new());
        assert_eq!((outcome.unwrap(), lengths.verify(&usa, &[3])), (Outcome::Settled, Ok(())));
    }
}

#[test]
fn the_bfs_tree_counts_routes_and_bellman_ford_their_lengths() {
    let board = board("A,B,1/B,C,1/A,C,6/D,E,1", "");
    assert_eq!(board.bfs_tree(0).unwrap().path_to(2), Some(vec![0, 2]));
    assert_eq!(board.shortest_path(0, 2).unwrap(), Some((2, vec![0, 1, 2])));
    assert_eq!([2, 3].map(|to| board.is_connected(0, to).unwrap()), [true, false]);
    assert_eq!(board.shortest_path(0, 3).unwrap(), None);
}

#[test]
fn searches_follow_edits() {
    let mut edited = board("A,B,1/B,C,1/C,D,1/A,D,6", "A,B,1/C,D,2");
    edited.remove_route("c", "b").unwrap();
    assert_eq!(distance(&edited, "A", "C"), Some(7));
    edited.add_city("E").unwrap();
    assert_eq!(distance(&edited, "A", "E"), None);
    edited.add_route("E", "C", 2, "red").unwrap();
    assert_eq!(distance(&edited, "B", "E"), Some(10));
    edited.remove_city("A").unwrap();
    assert_eq!((distance(&edited, "B", "E"), distance(&edited, "D", "E")), (None, Some(3)));
    edited.remove_city("B").unwrap();
    assert_eq!(edited, board("C,D,1/E,C,2,red", "C,D,2"));
    assert_eq!(edited.arc_count(), 4);
    assert!(edited.remove_route("D", "E").is_err() && edited.remove_city("A").is_err());
}

#[rstest]
#[case("Seatle", "Seattle")]
#[case("St Louis", "Saint Louis")]
#[case("salt lake", "Salt Lake City")]
#[case("Montréal", "Montreal")]
fn an_unknown_city_gets_the_nearest_name(#[case] typed: &str, #[case] nearest: &str) {
    let error = Board::usa().city(typed).unwrap_err().to_string();
    assert_eq!(error, format!("there is no city `{typed}`; the nearest name is `{nearest}`"));
}

#[rstest]
#[case::header(b"from,to,length,colours\nA,Z\xc3\xbcrich,2,red+blue\nA,C,1,\n")]
#[case::a_row_a_track(b"A,Z\xc3\xbcrich,2,red\nz\xc3\xbcrich,a,2,blue\nA,C,1")]
#[case::spreadsheet(b"sep=;\r\nMy board;;\r\n;;\r\nCity A;City B;Distance;Color\r\nA;Z\xfcrich;2,0;red+blue\r\nA;C;1;")]
#[case::data_frame(b",Length,Color,To,From\n0,2.0,red+blue,Z\xc3\xbcrich,A\n1,1.0,,C,A\n")]
#[case::margins(b",A,,Z\xc3\xbcrich,2E+00,red+blue\n,A,,C,1E+00,\n")]
#[case::typed(b"# mine\n\"A\", \"Zu\xcc\x88rich\" , 2, red + blue\n\n A ,C,1\n")]
#[case::long_note(
    b"from,to,length,colour,note\nA,Z\xfcrich,2,red+blue,\"Built in\n1847, 1901, and \"\"soon\"\"\"\nA,C,1"
)]
#[case::joined(b"a\tb\tlength\tcolor\nA\tZ\xc3\xbcrich\t2\tred+blue\na\tb\tlength\tcolor\nA\tC\t1")]
fn routes_are_read_as_people_save_them(#[case] text: &[u8]) {
    let (mut expected, mut read) = (Board::new(), Board::new());
    ["A", "Zürich", "C"].iter().for_each(|city| _ = expected.add_city(city).unwrap());
    for (to, length, colour) in [("Zürich", 2, "red"), ("Zürich", 2, "blue"), ("C", 1, "grey")] {
        expected.add_route("A", to, length, colour).unwrap();
    }
    read.read_routes(text, MemoryLimit::default()).unwrap();
    assert_eq!(read, expected);
}

#[rstest]
#[case(
    "von,nach,Strecke\nA,B,1",
    "line 1 of the routes, `von,nach,Strecke`, is taken as a heading"
)]
#[case("St. Paul,B,1\nSt Paul,C,1", "`St. Paul` and `St Paul` are taken as two cities")]
fn a_guess_is_reported(#[case] text: &str, #[case] warning: &str) {
    assert_eq!(
        Board::new().read_routes(text.as_bytes(), MemoryLimit::default()).unwrap(),
        [warning]
    );
}

#[rstest]
#[case("", "there are no routes in it")]
#[case("from,to,length\n", "there are no routes in it")]
#[case("A,B,1\n\n# no\nB,C,0", "line 4: a route's length must be from 1 to 1000000, not 0")]
#[case("A,B,-1\nB,C,1", "line 1: the length must be a whole number")]
#[case("A,B,1\nB,C,2.5", "line 2: the length must be a whole number")]
#[case("A;B;1.000", "line 1: the length must be a whole number")]
#[case("A,B,2,5", "line 1: `5` is not a colour")]
#[case("A,B\nB,C,1", "line 1: the row `A,B` does not have two cities and the length")]
#[case("A,B,1,red,blue", "line 1: the row `A,B,1,red,blue` has 5 fields")]
#[case("A,B,1\n\"C,D,1\nE,F,1", "line 2: a quote that opens here is not closed")]
#[case("from,to,length,note\nA,B,1,\"old\nB,C,1,\n", "line 2: a quote that opens here")]
#[case("from,to,length,note\nA,B,1,\"old\nB,C,1,\"new\nC,D,1,", "line 2: a quote that opens here")]
#[case("A,B,1\n```", "line 2: the row ````` does not have two cities")]
#[case("A,a,1", "line 1: a route joins `A` to itself")]
#[case("A,B,1\n,B,1", "line 2: a city has no name")]
#[case("A,B,1\nB,A,2", "line 2: `B` and `A` have a route of length 1 already")]
#[case("A,\x1b[2J,1", "line 1: the city `\\u{1b}[2J` has a control character")]
fn bad_routes_are_refused_and_change_nothing(#[case] text: &str, #[case] cause: &str) {
    let mut usa = Board::usa();
    let error = usa.read_routes(text.as_bytes(), MemoryLimit::default()).unwrap_err();
    assert!(error.to_string().starts_with(cause), "{error}");
    assert_eq!(usa, Board::usa());
}

#[rstest]
#[case("Miami,Boston,5\nMiami,Bostn,5", "line 2: there is no city `Bostn`; the nearest name is")]
#[case("Miami,Boston,1,000", "line 1: the row `Miami,Boston,1,000` has 4 fields")]
#[case("Miami,Miami,5", "line 1: a ticket joins `Miami` to itself")]
fn bad_tickets_are_refused_and_change_nothing(#[case] text: &str, #[case] cause: &str) {
    let mut usa = Board::usa();
    let error = usa.read_tickets(text.as_bytes(), MemoryLimit::default()).unwrap_err();
    assert!(error.to_string().starts_with(cause), "{error}");
    assert_eq!(usa, Board::usa());
}

#[test]
fn reading_keeps_to_the_memory_limit() {
    let text = "A,B,1\n".repeat(10_000);
    let error = Board::new().read_routes(text.as_bytes(), MemoryLimit::new(1 << 20)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
