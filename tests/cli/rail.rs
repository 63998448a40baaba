//! `lifebench rail`.

use std::fs;

use rstest::rstest;
use serde_json::json;

use crate::support::{assert_has, exits, json, lifebench, stdout};

#[test]
fn one_game_prints_each_move_the_tickets_and_the_scores() {
    let (text, report) = (stdout("rail --seed 4"), json("rail --seed 4"));
    let count = |part| text.lines().filter(|line| line.contains(part)).count();
    assert_eq!([count(", length "), count("  ticket  "), count("  score  ")], [78, 3, 2]);
    let moves = report["moves"].as_array().unwrap();
    assert_eq!(moves.iter().map(|claim| claim["points"].as_i64().unwrap()).sum::<i64>(), 436);
    let score = report["players"][0]["mean_score"].as_f64().unwrap();
    assert_has(&text, &format!("  score   {score}\n"));
}

#[test]
fn a_tournament_reports_wins_draws_and_intervals() {
    let line = "rail --players random,tickets --games 200";
    let report = json(&format!("{line} --threads 3 --verify"));
    let [random, tickets] = [0, 1].map(|player| &report["players"][player]);
    let games = [&random["wins"], &tickets["wins"], &report["draws"]].map(|n| n.as_u64().unwrap());
    assert_eq!((games.iter().sum::<u64>(), &report["games"]), (200, &json!(200)));
    assert_eq!([&random["strategy"], &tickets["strategy"]], ["random", "tickets"]);
    assert!(random["tickets_completed"] == 0 && tickets["tickets_completed"].as_u64() > Some(300));
    assert!(tickets["mean_score_interval"][0].as_f64() < tickets["mean_score"].as_f64());
    assert!(report["verified"] == true && report["seconds"].is_f64());
    assert_eq!(json(&format!("{line} --threads 1"))["players"], report["players"]);
    assert_has(&stdout(line), "(95% CI ");
}

#[test]
fn route_prints_a_shortest_path() {
    assert_eq!(stdout("rail --route seattle Helena"), "distance  6\npath      Seattle -> Helena\n");
    let mut command = lifebench("rail --board - --route A C --json");
    let found = exits(0, command.write_stdin("A,B,1\nB,C,2\nA,C,4\n")).json();
    assert_eq!(found, json!({ "distance": "3", "path": ["A", "B", "C"] }));
    let found = exits(0, command.write_stdin("A,B,1\nC,D,2\n")).json();
    assert_eq!(found, json!({ "distance": null, "path": null }));
}

#[test]
fn a_board_and_tickets_load_from_csv() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("board.csv"), "from,to,length\nA,B,8\n").unwrap();
    fs::write(folder.path().join("tickets.csv"), "from,to,points\nA,B,5\n").unwrap();
    let mut command = lifebench("rail --board board.csv --tickets tickets.csv --json");
    let printed = exits(0, command.current_dir(&folder));
    assert_eq!(printed.json()["players"][0]["mean_score"], 21.0 + 5.0);
    assert_has(&printed.stderr, "the deck has only 1");
    assert_has(&printed.stderr, "longer than 6");
}

#[rstest]
#[case("--route Miami Seatle", "", "no city `Seatle`; the nearest name is `Seattle`")]
#[case("--board -", "A,B,1\nB,C,0", "standard input: line 2: a route's length must be from 1")]
#[case("--tickets -", "Miami,Bostn,4", "standard input: line 1: there is no city `Bostn`")]
#[case("--board -", "A,B,1", "give --tickets")]
#[case("--board - --tickets -", "", "cannot both")]
#[case("--board no-such.csv", "", "no-such.csv: ")]
#[case("--players tickets", "", "name two")]
#[case("--players tickets,greedy", "", "`greedy` is not one of random, tickets")]
#[case("--games 0", "", "at least 1")]
fn bad_input_is_refused_with_the_cause(
    #[case] flags: &str,
    #[case] input: &str,
    #[case] cause: &str,
) {
    assert_has(&exits(2, lifebench(&format!("rail {flags}")).write_stdin(input)).stderr, cause);
}
