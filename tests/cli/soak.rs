//! `lifebench soak`: resuming, refusing, and the history.

#[cfg(unix)]
mod crashes;
#[cfg(all(feature = "mpi", target_os = "linux"))]
mod mpi;

use std::fs;

use rstest::rstest;

use crate::place::{Place, TORUS, state};
use crate::support::{assert_has, json};

#[test]
fn a_soak_resumes_by_the_same_command_or_by_its_folder_and_opens_as_a_pattern() {
    let place = Place::new();
    let first = place.json(&format!("soak {TORUS} --dir d --gens 100"));
    assert_eq!(state(&first), state(&json(&format!("run {TORUS} --gens 100"))));
    assert!(first["seconds"].is_f64() && first["load_seconds"].is_f64());
    assert!(first["resumed_from"].is_null() && first["spot_checks"].as_u64() > Some(0));
    for line in [&format!("soak {TORUS} --dir d --gens 100"), "soak --dir d", "run d", "show d"] {
        assert_eq!(state(&place.json(line)), state(&first), "{line}");
    }
    let further = json(&format!("run {TORUS} --gens 150"));
    assert_eq!(state(&place.json("run d --gens 50")), state(&further));
    let resumed = place.json("soak --dir d --gens 150 --backend dense --threads 3");
    assert_eq!((state(&resumed), &resumed["resumed_from"]), (state(&further), &"100".into()));
    assert_has(&place.exits(0, "soak --dir d").stdout, "this is sampling, not proof");
    assert_has(&place.read("d/history.svg"), "population");
}

#[test]
fn a_time_limit_is_for_each_run_and_is_remembered() {
    let place = Place::new();
    let reached = |line: &str| {
        let report = place.json(line);
        assert_eq!(report["ended"], "time");
        report["generation"].as_str().unwrap().parse::<u64>().unwrap()
    };
    let first = reached(&format!("soak {TORUS} --dir d --for 200ms"));
    let second = reached("soak --dir d");
    assert!(first <= second);
    assert_eq!(state(&place.json("run d")), state(&json(&format!("run {TORUS} --gens {second}"))));
    assert_eq!(place.json(&format!("soak --dir d --gens {}", second + 9))["ended"], "goal");
}

#[test]
fn a_folder_may_be_named_after_its_pattern() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir acorn --gens 10");
    assert_eq!(place.json("soak acorn --dir acorn --gens 20")["resumed_from"], "10");
    assert_has(&place.exits(0, "run acorn").stderr, "./acorn");
    assert_eq!(place.json("run ./acorn")["generation"], "20");
}

#[test]
fn a_folder_read_under_another_rule_is_cut_to_its_grid() {
    let place = Place::new();
    place.exits(0, "soak soup:100x100,density=1 --dir d --gens 0");
    let printed = place.exits(0, "run d --rule B3/S23:P20,20 --backend tiles --json");
    assert_has(&printed.stderr, "cells outside are dropped");
    assert_eq!(printed.json()["population"], "100");
}

#[rstest]
#[case("soak glider --dir d --gens 50", "a different pattern")]
#[case("soak acorn --rule HighLife --dir d --gens 50", "a different rule")]
#[case("soak --rule B3/S23:T64,64 --dir d", "a different rule")]
#[case("soak acorn --dir d --gens 5", "10 generations already")]
#[case("soak --dir missing", "no soak to resume")]
#[case("soak acorn --dir d/history.csv", "history.csv")]
#[case("soak acorn --dir new --every 0", "at least 1")]
#[case("soak acorn --dir new --backend hashlife --rule B3/S23:T64,64", "unbounded plane")]
fn a_refusal_changes_nothing(#[case] line: &str, #[case] cause: &str) {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 10");
    let before = [place.files("."), place.files("d")];
    assert_has(&place.exits(2, line).stderr, cause);
    assert_eq!([place.files("."), place.files("d")], before);
}

#[rstest]
fn without_a_good_checkpoint_it_never_starts_over(#[values(true, false)] deleted: bool) {
    let (place, line) = (Place::new(), format!("soak {TORUS} --dir d --gens 100"));
    place.exits(0, &line);
    for name in place.files("d").into_keys().filter(|name| name.starts_with("checkpoint")) {
        let path = place.path(&format!("d/{name}"));
        if deleted { fs::remove_file(path) } else { fs::write(path, "") }.unwrap();
    }
    let before = place.files("d");
    assert_has(&place.exits(2, &line).stderr, "checkpoint");
    place.exits(2, "run d");
    assert_eq!(place.files("d"), before);
}

#[test]
fn after_falling_back_the_history_and_the_good_checkpoint_are_kept() {
    let place = Place::new();
    place.exits(0, &format!("soak {TORUS} --dir d --gens 95 --every 10"));
    let expected = place.json("soak --dir d --gens 200");
    let history = place.history("d/history.csv");
    fs::write(place.path("d/checkpoint-000003.0.cells"), "lifebench cells\n").unwrap();
    let printed = place.exits(0, "soak --dir d --json");
    assert_has(&printed.stderr, "warning: d/checkpoint-000003.0.cells: it is damaged");
    assert_has(&printed.stderr, "falling back to generation 95");
    assert_eq!(state(&printed.json()), state(&expected));
    assert_eq!(place.history("d/history.csv"), history);
    let heads = place.files("d").into_keys().filter(|name| name.ends_with(".head"));
    assert_eq!(Vec::from_iter(heads), ["checkpoint-000002.head", "checkpoint-000004.head"]);
}

#[test]
fn other_peoples_files_are_left_alone() {
    let place = Place::new();
    fs::create_dir_all(place.path("d/checkpoint-000001.5.cells.d")).unwrap();
    let names = ["notes.txt", "checkpoint-1.head", "checkpoint-000001.head.bak", "x.tmp"];
    names.iter().for_each(|name| fs::write(place.path(&format!("d/{name}")), "mine").unwrap());
    let mut before = place.files("d");
    place.exits(0, "soak acorn --dir d --gens 1");
    // The user's file must survive even under a name that could be a checkpoint's.
    fs::write(place.path("d/checkpoint-000001.7.cells"), "mine").unwrap();
    before.insert("checkpoint-000001.7.cells".to_owned(), b"mine".to_vec());
    (2..5).for_each(|goal| drop(place.exits(0, &format!("soak --dir d --gens {goal}"))));
    let after = place.files("d");
    assert!(before.iter().all(|(name, bytes)| after.get(name) == Some(bytes)));

    fs::write(place.path("history.csv"), "mine").unwrap();
    assert_has(&place.exits(2, "soak acorn --dir . --gens 1").stderr, "history.csv");
    assert_eq!(place.files(".").len(), 2);
}

#[rstest]
fn the_history_is_that_of_run_however_often_it_resumes(#[values("", "--every 7")] every: &str) {
    let place = Place::new();
    for goal in [0, 20, 21, 21, 333, 500] {
        place.exits(0, &format!("soak r-pentomino --dir d --gens {goal} {every}"));
    }
    place.exits(0, &format!("run r-pentomino --gens 500 --history h.csv {every}"));
    assert_eq!(place.history("d/history.csv"), place.history("h.csv"));
}

#[rstest]
#[case::windows(|text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")), false)]
#[case::unended(|text: &str| text.trim_end().to_owned(), false)]
#[case::semicolons(|text: &str| text.replace(',', ";"), true)]
#[case::cut(|text: &str| text[..text.len() / 2].to_owned(), true)]
fn a_history_that_was_edited_goes_on_or_is_set_aside(
    #[case] edit: fn(&str) -> String,
    #[case] is_damaged: bool,
) {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 50 --every 10");
    let edited = edit(&place.read("d/history.csv"));
    fs::write(place.path("d/history.csv"), &edited).unwrap();
    let warnings = place.exits(0, "soak --dir d --gens 70").stderr;
    assert_eq!(warnings.contains("warning"), is_damaged, "{warnings}");
    place.exits(0, "run acorn --gens 70 --every 10 --history h.csv");
    let (history, whole) = (place.history("d/history.csv"), place.history("h.csv"));
    if is_damaged {
        assert_eq!(place.read("d/history-damaged-1.csv"), edited);
        assert!(history.ends_with(&whole[6..]) && history.iter().all(|row| whole.contains(row)));
    } else {
        assert_eq!(history, whole);
    }
}

#[test]
fn one_bad_row_costs_the_history_only_that_row() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 50 --every 10");
    let edited = place.read("d/history.csv").replace("\n20,", "\n20;");
    fs::write(place.path("d/history.csv"), edited).unwrap();
    assert_has(&place.exits(0, "soak --dir d --gens 70").stderr, "history-damaged-1.csv");
    let generations = place.history("d/history.csv").into_iter().map(|row| row[0].clone());
    assert_eq!(Vec::from_iter(generations), ["0", "10", "30", "40", "50", "60", "70"]);
}

#[rstest]
#[case::renamed(|text: &str| text.replacen("generation", "Generation", 1))]
#[case::deleted(|text: &str| text.split_once('\n').unwrap().1.to_owned())]
fn a_changed_header_costs_the_history_no_row(#[case] edit: fn(&str) -> String) {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 50 --every 10");
    fs::write(place.path("d/history.csv"), edit(&place.read("d/history.csv"))).unwrap();
    assert_has(&place.exits(0, "soak --dir d --gens 70").stderr, "history-damaged-1.csv");
    place.exits(0, "run acorn --gens 70 --every 10 --history h.csv");
    assert_eq!(place.history("d/history.csv"), place.history("h.csv"));
}

/// Diehard is dead after 130 generations. If the first row of its history is there too, that row
/// shows that the whole file belongs to another pattern.
#[rstest]
fn another_patterns_history_does_not_pass_for_a_death(#[values(true, false)] is_whole: bool) {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 200 --every 100");
    place.exits(0, "run diehard --gens 200 --every 100 --history h.csv");
    let [own, other] = ["d/history.csv", "h.csv"].map(|name| place.read(name));
    let (own, other) = (own.split_inclusive('\n'), other.split_inclusive('\n'));
    let kept = if is_whole { 0 } else { 2 };
    let mixed = String::from_iter(own.take(kept).chain(other.skip(kept)));
    fs::write(place.path("d/history.csv"), mixed).unwrap();
    let printed = place.exits(0, "soak --dir d --gens 300 --json");
    assert_eq!(printed.json()["died"], false);
    assert_eq!(printed.stderr.contains("history-damaged-1.csv"), is_whole);
}

#[cfg(unix)]
#[test]
fn a_wrapper_may_hold_a_lock_on_the_folder() {
    let place = Place::new();
    fs::create_dir(place.path("d")).unwrap();
    let folder = fs::File::open(place.path("d")).unwrap();
    folder.lock().unwrap();
    place.exits(0, "soak acorn --dir d --gens 5");
    assert_eq!(place.json("soak --dir d --gens 9")["resumed_from"], "5");
}

#[test]
fn a_plot_that_cannot_be_drawn_is_only_a_warning() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 50");
    fs::remove_file(place.path("d/history.svg")).unwrap();
    fs::create_dir(place.path("d/history.svg")).unwrap();
    let printed = place.exits(0, "soak --dir d --gens 70 --json");
    assert_has(&printed.stderr, "warning: the plot could not be drawn");
    assert_eq!(printed.json()["checkpoint"], "70");
}

#[test]
fn falling_back_keeps_the_latest_goal() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 100");
    let older = place.files("d")["checkpoint-000002.head"].clone();
    place.exits(0, "soak --dir d --gens 200");
    // As if the goal had been set only after the newest checkpoint.
    fs::write(place.path("d/checkpoint-000002.head"), older).unwrap();
    fs::write(place.path("d/checkpoint-000003.0.cells"), "lifebench cells\n").unwrap();
    let report = place.json("soak --dir d");
    assert_eq!([&report["resumed_from"], &report["generation"]], ["100", "200"]);
}

#[test]
fn a_deleted_row_is_warned_of_once() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 55 --every 10");
    let history = place.read("d/history.csv");
    let kept = history.split_inclusive('\n').filter(|row| !row.starts_with("20,"));
    fs::write(place.path("d/history.csv"), String::from_iter(kept)).unwrap();
    assert_has(&place.exits(0, "soak --dir d --gens 70").stderr, "may lack some rows");
    assert!(!place.exits(0, "soak --dir d --gens 80").stderr.contains("warning"));
}

#[test]
fn a_checkpoint_that_has_lost_its_head_is_not_passed_over_in_silence() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 50");
    fs::remove_file(place.path("d/checkpoint-000002.head")).unwrap();
    assert_has(&place.exits(0, "soak --dir d --gens 70").stderr, "falling back to generation 0");
    assert_has(&place.exits(2, "soak d --dir d").stderr, "give only --dir");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_place_of_our_scratch_file_is_not_followed() {
    let place = Place::new();
    place.exits(0, "soak glider --dir d --gens 4");
    fs::write(place.path("mine.txt"), "precious").unwrap();
    std::os::unix::fs::symlink("../mine.txt", place.path("d/.lifebench-unfinished")).unwrap();
    place.exits(0, "soak --dir d --gens 8");
    assert_eq!(place.read("mine.txt"), "precious");
}

#[test]
fn a_picture_that_cannot_hold_all_the_cells_says_so() {
    let printed = Place::new().exits(0, "run gosper-gun --gens 2^70 --out huge.png");
    assert_has(&printed.stderr, "only the cells with 64-bit coordinates");
}

#[test]
fn a_repeat_is_reported_with_its_period() {
    let line = "soak glider --rule B3/S23:T25,25 --dir d --gens 2000 --every 64";
    let place = Place::new();
    assert_eq!(place.json(line)["period"], "100");
    assert_has(&place.exits(0, line).stdout, "the universe has period 100");
    assert_eq!(place.json("soak diehard --dir e --gens 1e12")["died"], true);
}

#[cfg(not(feature = "mpi"))]
#[rstest]
fn under_a_launcher_it_refuses_to_run_as_copies(
    #[values("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")] variable: &str,
) {
    let place = Place::new();
    let printed =
        crate::support::exits(2, place.command("soak acorn --dir d --gens 1").env(variable, "4"));
    assert_has(&printed.stderr, "--features mpi");
    assert_has(&printed.stderr, variable);
    assert!(place.files(".").is_empty());
    crate::support::exits(0, place.command("soak acorn --dir d --gens 1").env(variable, "1"));
}

#[test]
fn it_runs_in_an_interactive_slurm_shell() {
    let shell = [("SLURM_STEP_NUM_TASKS", "2"), ("SLURM_PROCID", "0"), ("SLURM_PTY_PORT", "40123")];
    let place = Place::new();
    let mut command = place.command("soak acorn --dir d --gens 5206 --json");
    let report = crate::support::exits(0, command.envs(shell)).json();
    assert_eq!((&report["population"], &report["ranks"]), (&"633".into(), &1.into()));
}

#[test]
fn it_saves_and_stops_before_slurm_ends_the_job() {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let place = Place::new();
    let mut command = place.command(&format!("soak {TORUS} --dir d --json"));
    // A deadline that has passed is ignored, so this one leaves time for a slow start.
    command.env("SLURM_JOB_END_TIME", (now + 6).to_string());
    let printed = crate::support::exits(0, command.timeout(std::time::Duration::from_secs(300)));
    assert_has(&printed.stderr, "resume with: lifebench soak --dir d");
    assert_eq!(printed.json()["ended"], "time");
    assert_eq!(state(&place.json("run d")), state(&printed.json()));
}

#[test]
fn at_the_memory_limit_it_saves_the_generation_that_it_reached() {
    let place = Place::new();
    let line = "soak gosper-gun --backend tiles --dir d --gens 1e7 --memory 1M --json";
    let report = place.exits(3, line).json();
    let generation = report["generation"].as_str().unwrap();
    assert!(generation.parse::<u64>().unwrap() > 10_000);
    assert_eq!((&report["ended"], &report["checkpoint"]), (&"limit".into(), &generation.into()));
    let expected = json(&format!("run gosper-gun --gens {generation} --backend hashlife"));
    assert_eq!(state(&place.json("run d")), state(&expected));
}
