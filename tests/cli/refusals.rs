//! Bad usage and bad input exit with 2, and limits with 3. Each says why, and prints no result.

use std::fs;

use lifebench::Simd;
use rstest::rstest;

use crate::support::{assert_has, exits, lifebench};

#[rstest]
#[case(2, "run", "<PATTERN>")]
#[case(2, "run missing.rle", "missing.rle: there is no such file")]
#[case(2, "run glider --gens -1", "whole number")]
#[case(2, "run glider --gens 1.5", "whole number")]
#[case(2, "run glider --backend quick", "sparse-set")]
#[case(2, "run glider --rule B9/S", "9 neighbours")]
#[case(2, "run glider --rule /2/3", "more than two states")]
#[case(2, "run glider --threads 0", "from 1 to")]
#[case(2, "run glider --memory lots", "such as 500M")]
#[case(2, "run glider --out - --json", "standard output")]
#[case(2, "run glider --gens 2^50 --out glider.bmp", ".rle")]
#[case(2, "run glider --gens 2^50 --out glider.cube", "only hexagonal")]
#[case(2, "run glider --gens 2^50 --out no/such/folder.rle", "does not exist")]
#[case(2, "show glider --window 5..1,0..1", "backwards")]
#[case(2, "show - --step", "standard input")]
#[case(2, "check glider --backends dense,dense", "two different")]
#[case(2, "check glider --time-limit soon", "such as 500ms")]
#[case(2, "bench --pattern glider --gens 0", "at least one generation")]
#[case(3, "run glider --gens 2^70 --backend tiles", "2^63")]
#[case(3, "run soup:1e9x1e9", "--memory")]
#[case(3, "run soup:1e9x1e9 --gens 1", "--memory")]
#[case(3, "run soup:2000x2000 --gens 1 --backend dense --memory 1M", "the limit is 1.0 MB")]
#[case(3, "show glider --window 0..1000000,0..1000000", "--window")]
fn a_refusal_gives_its_cause(#[case] status: i32, #[case] line: &str, #[case] cause: &str) {
    let printed = exits(status, &mut lifebench(line));
    assert_has(&printed.stderr, cause);
    assert_eq!(printed.stdout, "");
}

#[rstest]
fn a_malformed_file_is_named_with_its_line(
    #[values("run", "show", "check", "bench --pattern")] command: &str,
) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.rle"), "x = 3, y = 2\n3o$\no\x1b[2Jo!").unwrap();
    let printed = exits(2, lifebench(command).arg("bad.rle").current_dir(&folder));
    assert_has(&printed.stderr, "error: bad.rle: line 3: ");
    assert!(!printed.stderr.contains('\x1b'));
}

#[rstest]
fn an_instruction_set_that_the_processor_lacks(
    #[values("run", "show", "check", "bench --pattern")] command: &str,
) {
    let absent = Simd::ALL.iter().find(|simd| !simd.is_available()).unwrap();
    let printed = exits(2, &mut lifebench(&format!("{command} glider --simd {absent}")));
    assert_has(&printed.stderr, &format!("does not have {absent}"));
}

#[rstest]
#[case("--history ./in.rle", "would overwrite the pattern")]
#[case("--history ./new.rle --out new.rle", "both name")]
fn a_history_takes_no_other_files_place(#[case] flags: &str, #[case] cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.rle"), "3o!").unwrap();
    let mut command = lifebench(&format!("run in.rle --gens 1 {flags}"));
    assert_has(&exits(2, command.current_dir(&folder)).stderr, cause);
    assert_eq!(fs::read_to_string(folder.path().join("in.rle")).unwrap(), "3o!");
}

#[cfg(target_os = "linux")]
#[rstest]
fn the_default_memory_limit_follows_ulimit(#[values("-v", "-d")] resource: &str) {
    let line = "run soup:200000x200000 --gens 1 --backend dense --threads 1";
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", &format!("ulimit {resource} 500000; exec \"$0\" {line}")]);
    let message = exits(3, command.arg(crate::support::BINARY)).stderr;
    let limit = message.split("the limit is ").nth(1).unwrap().split(" MB").next().unwrap();
    // It is three quarters of the 512 MB, or less if the program itself takes over a quarter.
    assert!((200.0..=384.0).contains(&limit.parse::<f64>().unwrap()), "{message}");
}

#[test]
fn a_path_too_long_to_print_is_a_limit() {
    let line = "bfs grid:400000x1 --source 0,0 --to 399999,0 --memory 20M";
    assert_has(&exits(3, &mut lifebench(line)).stderr, "printing the path");
}

#[test]
fn weights_from_a_column_of_vertices_get_a_warning() {
    let mut command = lifebench("sssp - --source 1 --weight-column 2");
    assert_has(&exits(0, command.write_stdin("1,2,3\n2,3,4\n")).stderr, "count from 1");
}

#[rstest]
#[case(0, "x 1\n1 2\n2 3", "taken as a header; if it is an edge, pass --header no")]
#[case(0, "1 2 3 4", "--weight-column")]
#[case(0, "Source,Target,Type\n1,2,Undirected", "--undirected")]
#[case(2, "1 2 3\n2 3 x", "--weight-column")]
#[case(2, "1 2\n2 3\n3 x4", "--named")]
#[case(2, "#####\n#   #\n#####", "--format map")]
#[case(2, "<?xml version=\"1.0\"?>", "--format")]
#[case(2, "1\0 \x002\0", "UTF-16 with no byte order mark")]
fn a_message_about_a_graph_file_gives_advice(
    #[case] status: i32,
    #[case] file: &'static str,
    #[case] advice: &str,
) {
    assert_has(&exits(status, lifebench("sssp - --source 1").write_stdin(file)).stderr, advice);
}
