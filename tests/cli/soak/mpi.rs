//! Soaks under Open MPI's `mpirun`, over TCP on loopback.

use std::fs;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rstest::rstest;

use super::crashes::assert_unbroken;
use crate::place::{Place, Running, TORUS, state};
use crate::support::{BINARY, Printed, assert_has, exits, json};

fn mpirun(place: &Place, ranks: usize, line: &str) -> Command {
    let flags = "--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 \
                 --mca pml ob1 --mca btl tcp,self \
                 --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";
    let mut command = Command::new("mpirun");
    command.args(flags.split_whitespace()).args(["-n", &ranks.to_string(), BINARY, "soak"]);
    // Launchers that start at the same moment race to make a shared session folder.
    command.args(line.split_whitespace()).env("TMPDIR", place.path("")).current_dir(place.path(""));
    command
}

#[track_caller]
fn soak(place: &Place, status: i32, ranks: usize, line: &str) -> Printed {
    let mut command = assert_cmd::Command::from_std(mpirun(place, ranks, line));
    exits(status, command.timeout(std::time::Duration::from_secs(300)))
}

/// The first four have thick slabs, the wide one has halos of several messages, and the last two
/// have slabs of one or two layers.
#[rstest]
#[case(TORUS)]
#[case("soup:130x203 --rule B026/S13:P130,203")]
#[case("soup:70x66x67 --rule 3D4..7/6..8:T70,66,67")]
#[case("soup:9x70x67,density=0.2 --rule 3D4,5/5:P9,70,67")]
#[case("soup:20480x400 --rule B3/S23:T20480,400")]
#[case("soup:90x5 --rule B34/S34:T90,5")]
#[case("soup:20x20x5 --rule 3D4..7/6..8:T20,20,5")]
fn each_number_of_mpi_ranks_goes_on_from_another(#[case] work: &str) {
    let place = Place::new();
    for (goal, ranks) in [(27, 3), (54, 2), (81, 4), (108, 1)] {
        let line = format!("{work} --dir d --gens {goal} --check-every 1ms --threads 2 --json");
        let report = soak(&place, 0, ranks, &line).json();
        assert_eq!(report["ranks"], ranks);
        assert_eq!(state(&report), state(&json(&format!("run {work} --gens {goal}"))));
        assert_eq!(state(&report), state(&place.json("run d")));
    }
}

#[test]
fn mpi_ranks_read_their_own_part_of_a_file_and_pass_cells_into_empty_slabs() {
    let place = Place::new();
    let rule = "--rule 3D4,5/5:T16,16,128";
    // Bays's glider, which travels through the empty slabs of the others.
    let glider = "1 0 0\n2 0 0\n0 1 0\n3 1 0\n0 2 0\n3 2 0\n1 1 1\n2 1 1\n1 2 1\n2 2 1\n";
    fs::write(place.path("glider.xyz"), glider).unwrap();
    let expected = place.json(&format!("run glider.xyz {rule} --gens 600 --backend sparse-count"));
    assert_eq!(expected["population"], "10");
    assert_ne!(expected["digest"], place.json(&format!("run glider.xyz {rule}"))["digest"]);
    let line = format!("glider.xyz {rule} --dir d --gens 600 --every 1000 --json");
    assert_eq!(state(&soak(&place, 0, 2, &line).json()), state(&expected));

    // The whole pattern takes more memory than a rank is allowed.
    place.exits(0, "run soup:4096x4096,density=0.01 --rule B3/S23:T4096,4096 --out big.rle");
    place.exits(3, "run big.rle --memory 2.5M");
    let report =
        soak(&place, 0, 4, "big.rle --dir e --gens 2 --memory 2.5M --threads 1 --json").json();
    assert_eq!(state(&report), state(&place.json("run big.rle --gens 2")));
}

fn ranks_of(launcher: &Running) -> Vec<Pid> {
    let tasks = fs::read_dir(format!("/proc/{}/task", launcher.0.id())).unwrap();
    let lists =
        tasks.flatten().filter_map(|task| fs::read_to_string(task.path().join("children")).ok());
    let lists = lists.collect::<String>();
    lists.split_whitespace().map(|pid| Pid::from_raw(pid.parse().unwrap())).collect()
}

#[rstest]
#[case(0, Signal::SIGKILL, 137)]
#[case(2, Signal::SIGKILL, 137)]
#[case(1, Signal::SIGTERM, 130)]
fn ending_one_mpi_rank_keeps_the_last_checkpoint(
    #[case] rank: usize,
    #[case] signal: Signal,
    #[case] status: i32,
) {
    let place = Place::new();
    let line = format!("{TORUS} --dir d --every 50 --checkpoint-every 10ms --threads 1");
    let mut launcher = place.spawn(&mut mpirun(&place, 3, &line));
    launcher.wait_until(|| place.newest(".head") > 3);
    let generation = || place.json("run d")["generation"].as_str().unwrap().parse::<u64>().unwrap();
    let saved = generation();
    kill(ranks_of(&launcher)[rank], signal).unwrap();
    assert_eq!(launcher.0.wait().unwrap().code(), Some(status));
    assert!(saved > 0 && generation() >= saved);
    assert_unbroken(&place);
}

#[test]
fn all_mpi_ranks_fall_back_if_one_finds_damage() {
    let place = Place::new();
    let expected = soak(&place, 0, 3, &format!("{TORUS} --dir d --gens 40 --json")).json();
    fs::remove_file(place.path("d/checkpoint-000002.2.cells")).unwrap();
    let printed = soak(&place, 0, 3, "--dir d --json");
    assert_has(&printed.stderr, "falling back to generation 0");
    assert_eq!(state(&printed.json()), state(&expected));
}

#[rstest]
#[case("acorn", "a torus or a box")]
#[case("acorn --rule B3/S23:K64*,64", "a torus or a box")]
#[case("blinker --rule B3/S23:T64,2", "too thin")]
#[case("acorn --rule B3/S23:T64,64 --backend dense", "run on tiles")]
#[case("missing.rle", "no such file")]
fn mpi_ranks_print_a_refusal_only_once(#[case] work: &str, #[case] cause: &str) {
    let place = Place::new();
    let printed = soak(&place, 2, 3, &format!("{work} --dir d --gens 1"));
    assert_eq!(printed.stderr.matches(cause).count(), 1, "{}", printed.stderr);
    assert!(!place.path("d").exists());
}

#[rstest]
#[case("soup:64x64,seed=1 --dir d --gens 9", "different patterns")]
#[case("soup:64x64 --dir e --gens 9", "different folders")]
#[case("soup:64x64 --dir d --gens 10", "different goals: rank 0 has 9, and rank 1 has 10")]
#[case("soup:64x64 --dir d --gens 9 --every 2", "different intervals")]
fn mpi_ranks_with_different_work_are_refused(#[case] second: &str, #[case] cause: &str) {
    let (place, rule) = (Place::new(), "--rule B3/S23:T64,64");
    let line = format!("soup:64x64 --dir d --gens 9 {rule} : -n 1 {BINARY} soak {second} {rule}");
    assert_has(&soak(&place, 2, 1, &line).stderr, cause);
    assert!(!place.path("d").exists() && !place.path("e").exists());
}

#[test]
fn sigusr1_to_mpirun_saves_every_rank() {
    let place = Place::new();
    let line = format!("{TORUS} --dir d --every 50 --threads 1");
    let mut launcher = place.spawn(&mut mpirun(&place, 3, &line));
    launcher.wait_until(|| place.lines_in("d/history.csv") > 3);
    launcher.signal(Signal::SIGUSR1);
    assert_eq!(launcher.status(), Some(130));
    let last_row = place.history("d/history.csv").pop().unwrap();
    assert_eq!(place.json("run d")["generation"], last_row[0]);
    assert_unbroken(&place);
}
