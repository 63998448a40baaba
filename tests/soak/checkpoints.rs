//! What a checkpoint holds, and what happens when it is damaged.

use std::fs;
use std::path::Path;

use lifebench::soak::Ending;
use lifebench::{Backend, ErrorKind, Pattern, ReadOptions, Rule, Universe};
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use xxhash_rust::xxh3::xxh3_64;

use crate::support::{engine, opened, pattern, soak, try_soak, unbroken, until};

/// Each run takes 7 generations, so that a rule with birth on 0 changes backend at both parities.
#[rstest]
#[case("soup:70x50", "B3/S23")]
#[case("soup:30x30", "B026/S13")]
#[case("soup:30x30", "B0123478/S01234678:P50,41")]
#[case("soup:40x30", "B026/S13:K40*,30")]
#[case("soup:40x30", "B2/S34H:T0,30")]
#[case("soup:30x30", "B3/S2-i34q:S30")]
#[case("soup:9x9x9", "3D4..7/6..8:T12,11,10")]
#[case("soup:6x6x6", "3D4,5/5")]
fn a_soak_goes_on_with_any_backend(#[case] source: &str, #[case] rule: &str) {
    let (folder, start) = (tempdir().unwrap(), pattern(source, rule));
    let backends = Backend::all().filter(|backend| backend.can_run(&start.rule));
    for (run, backend) in (1..).zip(backends) {
        let settings = until(&(7 * run).to_string(), backend.into());
        let report = soak(folder.path(), Some(&start), &settings);
        assert!(matches!(report.ending, Ending::Goal), "{backend}: {:?}", report.ending);
        assert_eq!(report.resumed_from, (run > 1).then(|| (7 * run - 7).into()));
        assert_eq!(report.summary, unbroken(&start, 7 * run), "{backend}");
        assert_eq!(opened(folder.path()).cells.summary().unwrap(), report.summary);
    }
}

#[test]
fn the_goal_counts_from_the_patterns_own_generation() {
    let start = pattern("soup:20x20", "B026/S13").at_generation("2^70".parse().unwrap());
    let odd = start.clone().at_generation(&start.generation + &1.into());
    for start in [start, odd] {
        let folder = tempdir().unwrap();
        soak(folder.path(), Some(&start), &until("5", engine("tiles")));
        let report = soak(folder.path(), None, &until("12", engine("hashlife")));
        assert_eq!(report.generation, &start.generation + &12.into());
        assert_eq!(report.summary, unbroken(&start, 12));
    }
}

/// The populations are Golly's.
#[test]
fn cells_that_are_too_many_to_list_or_beyond_64_bits_are_saved() {
    let (folder, gun) = (tempdir().unwrap(), pattern("gosper-gun", "B3/S23"));
    for (goal, population) in [("2^40", "183251938004"), ("2^70", "196765270119568550621")] {
        let mut settings = until(goal, engine("hashlife"));
        settings.sample_every = Some("2^68".parse().unwrap());
        let report = soak(folder.path(), Some(&gun), &settings);
        assert_eq!(report.summary.population.to_string(), population);
        assert_eq!(opened(folder.path()).cells.summary().unwrap(), report.summary);
    }
}

#[test]
fn cells_at_the_ends_of_the_coordinates_are_saved() {
    let far = i64::MAX - 1000;
    let blinkers = [(-far, far), (far, -far)].map(|(x, y)| [(x - 1, y), (x, y), (x + 1, y)]);
    let start = Universe::new(Pattern::from_iter(blinkers.concat()), Rule::life());
    let folder = tempdir().unwrap();
    soak(folder.path(), Some(&start), &until("11", engine("sparse-set")));
    let report = soak(folder.path(), None, &until("20", engine("tiles")));
    assert_eq!(report.summary, start.cells.summary().unwrap());
}

#[rstest]
#[case("soup:2000x2000", "B3/S23:T2000,2000", "tiles")]
#[case("soup:1000x1000", "B3/S23", "hashlife")]
#[case("soup:96x96x96", "3D4,5/5:T96,96,96", "tiles")]
fn noise_takes_about_a_bit_a_cell(#[case] source: &str, #[case] rule: &str, #[case] name: &str) {
    let (folder, start) = (tempdir().unwrap(), pattern(source, rule));
    let report = soak(folder.path(), Some(&start), &until("0", engine(name)));
    let cells = report.summary.bounds.unwrap().to_area().unwrap().volume();
    let bytes = fs::metadata(folder.path().join("checkpoint-000001.0.cells")).unwrap().len();
    assert!(8.0 * (bytes as f64) < 1.06 * cells as f64, "{bytes} bytes for {cells} cells");
    assert_eq!(opened(folder.path()).cells.summary().unwrap(), start.cells.summary().unwrap());
}

/// A scratch copy of one of the folders in `tests/soak`.
fn stored_folder(name: &str) -> TempDir {
    let copy = tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/soak").join(name);
    for file in fs::read_dir(source).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// These folders are never made again: whatever a release has written, every later one must read.
#[rstest]
#[case("format-1/blocks", "soup:100x70", "B026/S13", 33)]
#[case("format-1/tree", "gosper-gun", "B3/S23", 3000)]
#[case("format-1/ranks", "soup:100x70", "B3/S23:T100,70", 50)]
#[case("format-1/ranks-3d", "soup:12x11x10", "3D4..7/6..8:P12,11,10", 9)]
fn a_folder_of_every_format_version_opens_and_resumes(
    #[case] name: &str,
    #[case] source: &str,
    #[case] rule: &str,
    #[case] generation: u64,
) {
    let (folder, start) = (stored_folder(name), pattern(source, rule));
    let stored = opened(folder.path());
    assert_eq!((&stored.rule, stored.generation), (&start.rule, generation.into()));
    assert_eq!(stored.cells.summary().unwrap(), unbroken(&start, generation));
    let settings = until(&(generation + 5).to_string(), engine("tiles"));
    let report = soak(folder.path(), Some(&start), &settings);
    assert_eq!(report.resumed_from, Some(generation.into()));
    assert_eq!(report.summary, unbroken(&start, generation + 5));
}

#[rstest]
#[case("format-1/blocks", "head")]
#[case("format-1/blocks", "0.cells")]
#[case("format-1/ranks", "2.cells")]
#[case("format-1/tree", "0.mc")]
fn any_damage_to_the_newest_checkpoint_falls_back(#[case] name: &str, #[case] file: &str) {
    let folder = stored_folder(name);
    let path = folder.path().join(format!("checkpoint-000002.{file}"));
    let intact = fs::read(&path).unwrap();
    // Every byte of the first line and of a chunk's header, and a sample of the rest.
    let places = (0..intact.len()).filter(|at| *at < 96 || at % 13 == 0);
    let flipped = places.clone().map(|at| {
        let mut bytes = intact.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    });
    let cut = places.step_by(10).map(|end| intact[..end].to_vec());
    for damaged in flipped.chain(cut).chain([[&intact[..], b"\n"].concat()]) {
        fs::write(&path, damaged).unwrap();
        let loaded = lifebench::soak::open(folder.path(), &ReadOptions::default()).unwrap();
        assert_eq!(loaded.universe.generation, 0);
        assert!(loaded.warnings[0].contains(path.to_str().unwrap()), "{:?}", loaded.warnings);
    }
}

/// Rewrites the newest head, under a checksum that matches.
fn edit_head(folder: &Path, edit: impl FnOnce(&mut Value)) {
    let path = folder.join("checkpoint-000002.head");
    let text = fs::read_to_string(&path).unwrap();
    let mut head = text.split_once('\n').unwrap().1.parse().unwrap();
    edit(&mut head);
    let body = head.to_string();
    fs::write(path, format!("lifebench checkpoint {:016x}\n{body}", xxh3_64(body.as_bytes())))
        .unwrap();
}

fn assert_falls_back_from_a_contradiction(folder: &Path) {
    let loaded = lifebench::soak::open(folder, &ReadOptions::default()).unwrap();
    assert_eq!(loaded.universe.generation, 0);
    assert!(loaded.warnings[0].contains("contradict"), "{:?}", loaded.warnings);
}

#[rstest]
#[case("/origin/generation", json!("34"))]
#[case("/state/population", json!("5"))]
#[case("/parts", json!([]))]
fn a_head_that_cannot_be_true_is_damage(#[case] field: &str, #[case] value: Value) {
    let folder = stored_folder("format-1/blocks");
    edit_head(folder.path(), |head| *head.pointer_mut(field).unwrap() = value);
    assert_falls_back_from_a_contradiction(folder.path());
}

#[rstest]
fn a_chunk_that_is_not_as_its_header_says_is_damage(#[values(2, 4, 8)] word: usize) {
    let folder = stored_folder("format-1/blocks");
    let path = folder.path().join("checkpoint-000002.0.cells");
    let mut part = fs::read(&path).unwrap();
    let header = &mut part["lifebench cells\n".len()..][..80];
    header[8 * word] ^= 2;
    let checksum = format!("{:016x}", xxh3_64(header));
    fs::write(path, part).unwrap();
    edit_head(folder.path(), |head| head["parts"][0]["checksum"] = checksum.into());
    assert_falls_back_from_a_contradiction(folder.path());
}

#[test]
fn a_newer_format_is_refused_and_not_taken_for_damage() {
    let folder = stored_folder("format-1/blocks");
    edit_head(folder.path(), |head| *head = json!({"version": 2}));
    let error = try_soak(folder.path(), None, &until("50", engine("tiles"))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("format version 2"), "{error}");
}

#[test]
fn an_open_checkpoint_outlives_its_files() {
    let (folder, start) = (tempdir().unwrap(), pattern("soup:64x64", "B3/S23"));
    soak(folder.path(), Some(&start), &until("1", engine("tiles")));
    let first = opened(folder.path());
    for goal in ["2", "3"] {
        soak(folder.path(), None, &until(goal, engine("tiles")));
    }
    assert!(!folder.path().join("checkpoint-000002.0.cells").exists());
    assert_eq!(first.cells.summary().unwrap(), unbroken(&start, 1));
}
