//! Games and tournaments.

use lifebench::games::rail::*;
use lifebench::graph::BellmanFordKernel;
use lifebench::{Control, ErrorKind, Result, thread_pool};
use petgraph::algo::dijkstra;
use petgraph::graphmap::UnGraphMap;
use rstest::rstest;

use crate::rail_boards::board;

/// Claims the first of these routes that is free.
struct Scripted(&'static [usize]);

impl Player for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn choose(&self, turn: &mut Turn<'_>) -> Result<usize> {
        Ok(self.0.iter().copied().find(|&route| turn.owner(route).is_none()).unwrap_or(self.0[0]))
    }
}

fn play(board: &Board, opponent: &dyn Player, number: u64) -> Game {
    let mut runner = Tournament::new(board, [&TicketsPlayer, opponent], 0).runner().unwrap();
    runner.play(number).unwrap().clone()
}

#[rstest]
fn every_game_ends_with_each_route_owned_once(
    #[values("random", "tickets")] first: &str,
    #[values("random", "tickets")] second: &str,
) {
    let (usa, names) = (Board::usa(), [first, second]);
    let players = names.map(|name| built_in_player(name).unwrap());
    let mut runner = Tournament::new(&usa, players, 3).runner().unwrap();
    for number in 0..200 {
        let game = runner.play(number).unwrap();
        game.verify(&usa).unwrap();
        let mut routes = game.moves.clone();
        routes.sort_unstable();
        assert!(routes.into_iter().eq(0..78));
        assert_eq!(game.hands[0].route_points + game.hands[1].route_points, 436);
        let tickets = names.map(|name| if name == "tickets" { 3 } else { 0 });
        assert_eq!(game.hands.each_ref().map(|hand| hand.tickets.len()), tickets);
    }
}

#[test]
fn the_first_player_alternates() {
    let board = board("A,B,6", "A,B,4");
    let scores = |number| play(&board, &RandomPlayer, number).hands.map(|hand| hand.score());
    assert_eq!([0, 1, 2].map(scores), [[19, 0], [-4, 15], [19, 0]]);
}

#[test]
fn a_cut_path_is_planned_again() {
    let board = board("A,B,1/B,C,1/B,D,2/D,C,2/A,C,6/X,Y,1", "A,C,10");
    let game = play(&board, &Scripted(&[1, 5, 4]), 0);
    assert_eq!(game.moves, [0, 1, 2, 5, 3, 4]);
    assert_eq!((game.hands[0].route_points, game.hands[0].ticket_points), (5, 10));
}

#[test]
fn an_unreachable_ticket_is_abandoned_and_subtracts() {
    let board = board("A,B,1/B,C,1/X,Y,1/Y,Z,1/P,Q,1", "A,C,10/X,Y,3");
    let mut games =
        (0..20).step_by(2).map(|number| play(&board, &Scripted(&[1, 3, 0, 2, 4]), number));
    let game = games.find(|game| game.hands[0].tickets[0].ticket == 0).unwrap();
    assert_eq!(game.moves, [0, 1, 2, 3, 4]);
    assert_eq!(Vec::from_iter(game.hands[0].tickets.iter().map(|t| t.is_complete)), [false, true]);
    assert_eq!(game.hands[0].score(), 3 - 10 + 3);
}

/// Each move is held to the rule by petgraph's Dijkstra, with nothing remembered between moves.
#[test]
fn tickets_claims_the_first_free_route_on_a_shortest_path() {
    let (usa, mut moves_held) = (Board::usa(), 0);
    for game in (0..20).map(|number| play(&usa, &TicketsPlayer, number)) {
        for (index, &claimed) in game.moves.iter().enumerate() {
            let own = Vec::from_iter(game.moves[..index].iter().rev().skip(1).step_by(2).copied());
            let usable = [&own, &game.moves[index..]].concat();
            let distance = |routes: &[usize], from, to| {
                let routes = routes.iter().map(|&route| &usa.routes()[route]);
                let edges = routes.map(|route| (route.cities[0], route.cities[1], route.length));
                let graph = UnGraphMap::<u32, u32>::from_edges(edges);
                dijkstra(&graph, from, None, |edge| *edge.2).get(&to).copied()
            };
            let hand = game.hands[game.player_of(index)].tickets.iter();
            let open = hand.map(|dealt| usa.tickets()[dealt.ticket].cities).find(|&[from, to]| {
                distance(&own, from, to).is_none() && distance(&usable, from, to).is_some()
            });
            let Some([from, to]) = open else { continue };
            let Route { cities: [a, b], length, .. } = usa.routes()[claimed];
            let through =
                |a, b| Some(distance(&own, from, a)? + length + distance(&usable, b, to)?);
            assert!([through(a, b), through(b, a)].contains(&distance(&usable, from, to)));
            moves_held += 1;
        }
    }
    assert!(moves_held > 200);
}

#[test]
fn tickets_completes_most_of_its_tickets_against_random() {
    let usa = Board::usa();
    let tournament = Tournament::new(&usa, [&TicketsPlayer, &RandomPlayer], 0);
    let standings = tournament.play(1000, &Control::new()).unwrap();
    assert_eq!((standings.tickets_dealt(0), standings.tickets_dealt(1)), (3000, 0));
    assert!(standings.tickets_completed(0) > 2400, "{standings:?}");
}

/// The digest is from a separate implementation in Python, which plans afresh at every move.
#[test]
fn one_seed_gives_one_result_on_any_threads_kernel_and_release() {
    let (usa, control) = (Board::usa(), Control::new());
    let tournament = |seed| Tournament::new(&usa, [&TicketsPlayer, &TicketsPlayer], seed);
    let expected = tournament(0).play(301, &control).unwrap();
    tournament(0).verify(&expected, &control).unwrap();
    assert!(tournament(1).verify(&expected, &control).is_err());
    assert_eq!((expected.games(), expected.digest()), (301, 0x8f48_413b_678f_2164));
    for (&kernel, threads) in BellmanFordKernel::ALL.iter().zip([1, 2, 3, 5]) {
        let play = || tournament(0).with_kernel(kernel).play(301, &control).unwrap();
        assert_eq!(thread_pool(threads).unwrap().install(play), expected, "{kernel}");
    }
}

#[test]
fn a_game_and_all_its_searches_allocate_nothing() {
    let usa = Board::usa();
    let tournament = Tournament::new(&usa, [&TicketsPlayer, &TicketsPlayer], 0);
    let mut runner = None;
    let setting_up = allocation_counter::measure(|| runner = tournament.runner().ok());
    let mut runner = runner.unwrap();
    let playing =
        allocation_counter::measure(|| (0..500).for_each(|n| _ = runner.play(n).unwrap()));
    assert!(setting_up.count_total > 0, "the counter does not count");
    assert_eq!(playing.count_total, 0);
}

#[rstest]
#[case(|game: &mut Game| game.moves[5] = game.moves[0], "claimed once")]
#[case(|game: &mut Game| _ = game.moves.pop(), "claimed once")]
#[case(|game: &mut Game| game.number += 1, "route points")]
#[case(|game: &mut Game| game.hands[1].route_points += 1, "route points")]
#[case(|game: &mut Game| game.hands[0].ticket_points -= 1, "ticket points")]
#[case(|game: &mut Game| game.hands[1].tickets[2].is_complete ^= true, "wrongly complete")]
#[case(|game: &mut Game| game.hands[1].tickets[0] = game.hands[0].tickets[0], "dealt twice")]
fn verify_finds_a_false_record(#[case] falsify: fn(&mut Game), #[case] flaw: &str) {
    let usa = Board::usa();
    let mut game = play(&usa, &TicketsPlayer, 0);
    falsify(&mut game);
    assert!(game.verify(&usa).unwrap_err().to_string().contains(flaw));
}

#[rstest]
fn a_player_may_claim_only_a_free_route(#[values(&[0], &[usize::MAX])] script: &'static [usize]) {
    let (usa, cheat) = (Board::usa(), Scripted(script));
    let error = Tournament::new(&usa, [&cheat, &RandomPlayer], 0).play(u64::MAX, &Control::new());
    assert!(error.unwrap_err().to_string().contains("which is not free"));
}

#[test]
fn a_tournament_can_be_stopped() {
    let (usa, control) = (Board::usa(), Control::new());
    control.stop();
    let stopped = Tournament::new(&usa, [&RandomPlayer, &RandomPlayer], 0).play(1 << 60, &control);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Limit);
}

/// The intervals are from scipy's `t.interval` and `binomtest(..).proportion_ci(method="wilson")`.
#[rstest]
#[case(&[4, 6], [-7.7062, 17.7062], [0.0945, 0.9055])]
#[case(&[1, 4, 3, 2, 0], [0.0368, 3.9632], [0.0000, 0.4345])]
#[case(&[1, 4, 5, 9, 6, 7], [2.4657, 8.2009], [0.3000, 0.9032])]
#[case(&[3, 4, 5, 9, 6, 7, -2, 8, 8, 5, 0, 12], [2.9565, 7.8768], [0.3906, 0.8619])]
fn the_intervals_are_students_and_wilsons(
    #[case] scores: &[i64],
    #[case] mean_score: [f64; 2],
    #[case] win_rate: [f64; 2],
) {
    let (mut standings, mut game) = (Standings::default(), Game::default());
    for &score in scores {
        (game.hands[0].route_points, game.hands[1].route_points) = (score, 4);
        standings.add(&game);
    }
    assert_eq!(standings.draws(), 1);
    for (found, expected) in
        [(standings.mean_score(0), mean_score), (standings.win_rate(0), win_rate)]
    {
        let [low, high] = found.interval.unwrap();
        assert!((low - expected[0]).abs() + (high - expected[1]).abs() < 2e-3, "{found:?}");
    }
}
