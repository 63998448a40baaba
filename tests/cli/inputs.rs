//! Files from other projects' bug reports, and tables that have two readings.

use std::collections::BTreeSet;

use rstest::rstest;

use crate::support::{Printed, assert_has, exits, lifebench};

fn distances(printed: &Printed) -> BTreeSet<String> {
    let pair = |row: &str| {
        let (vertex, distance) = row.rsplit_once(',').unwrap();
        format!("{vertex}={}", if distance.is_empty() { "inf" } else { distance })
    };
    printed.stdout.lines().skip(1).map(pair).collect()
}

fn set(pairs: &str) -> BTreeSet<String> {
    pairs.split(' ').map(str::to_owned).collect()
}

/// Where a case allows a refusal, this has the flag that the message offers for the right reading.
const ADVICE: [(&str, &str); 5] = [
    ("counts-first.txt", "--header yes"),
    ("size-line-no-banner.txt", "--header yes"),
    ("relation-between.sif", "--columns 1,3"),
    ("adjacency-matrix.csv", "--format matrix"),
    ("zero-one-matrix.txt", "--format board"),
];

#[test]
fn every_case_has_its_answer_or_its_message() {
    let rows = Vec::from_iter(include_str!("inputs/cases.tsv").lines().skip(1));
    assert_eq!(rows.len(), 32);
    for row in rows {
        let [file, arguments, expected, message, ..] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let command = |flags: &str| {
            let mut command = lifebench("");
            command.args(
                shell_words::split(&format!("{arguments} tests/cli/inputs/{file} {flags}"))
                    .unwrap(),
            );
            command
        };
        let stderr = String::from_utf8(command("").output().unwrap().stderr).unwrap();
        if expected == "-" || file == "optional-weight.ncol" {
            assert_has(&stderr, message);
            continue;
        }
        let advice = ADVICE.iter().find(|it| it.0 == file).map_or("", |it| it.1);
        assert_has(&stderr, advice);
        match expected.split_once('=').unwrap() {
            (field @ ("population" | "distance"), value) => {
                let report = exits(0, &mut command(&format!("{advice} --json"))).json();
                assert_eq!(report[field].to_string().trim_matches('"'), value, "{row}");
            }
            _ => assert_eq!(
                distances(&exits(0, &mut command(&format!("{advice} --out -")))),
                set(expected),
                "{row}"
            ),
        }
    }
}

#[rstest]
#[case("3 2\n3 1\n1 2", "3", ["--header yes", "1=1 2=2 3=0"], ["--header no", "1=1 2=1 3=0"])]
#[case("0,7,1\n1,1,9\n2,9,7", "1", ["--columns 2,3", "1=0 7=2 9=1"], ["--columns 1,2", "0=inf 1=0 2=inf 7=inf 9=inf"])]
#[case("from to\n1 5 1\n2 1 6", "1", ["--columns 2,3", "1=0 5=inf 6=1"], ["--columns 1,2", "1=0 2=inf 5=1"])]
#[case("a pp b\nb pp c", "a", ["--columns 1,3", "a=0 b=1 c=2"], ["--columns 1,2", "a=0 b=inf pp=1"])]
#[case("0 2 5\n1 0 0\n2 1 0", "0", ["--format matrix", "0=0 1=2 2=5"], ["--format edges", "0=0 1=5 2=5"])]
fn both_flags_of_a_refusal_work(
    #[case] text: &str,
    #[case] source: &str,
    #[case] one: [&str; 2],
    #[case] other: [&str; 2],
) {
    let run = |status, flags| {
        exits(
            status,
            lifebench(&format!("sssp - --source {source} --out - {flags}")).write_stdin(text),
        )
    };
    for [flags, expected] in [one, other] {
        assert_has(&run(2, "").stderr, flags);
        assert_eq!(distances(&run(0, flags)), set(expected), "{flags}");
    }
}

#[test]
fn a_board_can_be_a_map() {
    let report = exits(
        0,
        &mut lifebench(
            "bfs tests/cli/inputs/zero-one-grid.txt --format map --source 0,0 --to 4,3 --json",
        ),
    );
    assert_eq!(report.json()["distance"], "7");
}

#[rstest]
#[case("--rule B3/S23", 3)]
#[case("--rule 3D2,3/3", 4)]
fn a_column_that_counts_is_an_index_only_in_2d(#[case] flags: &str, #[case] population: u32) {
    let run = |status, flags| {
        exits(
            status,
            lifebench(&format!("run - --json {flags}")).write_stdin("0,5,5\n1,5,5\n2,6,5\n3,7,5"),
        )
    };
    assert_has(&run(2, "").stderr, flags);
    assert_eq!(
        run(0, flags).json()["population"].to_string().trim_matches('"'),
        population.to_string()
    );
}
