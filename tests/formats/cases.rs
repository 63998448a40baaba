//! Small files that trip other tools. `cases/cases.tsv` has Golly's answer for each.

use std::path::{Path, PathBuf};

use lifebench::{Area, ErrorKind, ReadOptions, load};

use crate::support::{cells_of, figures, loaded, rows, stepped};

const TABLE: &str = include_str!("cases/cases.tsv");

fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/cases").join(file)
}

#[test]
fn every_sound_case_gives_gollys_figures() {
    let sound: Vec<_> = rows(TABLE).into_iter().filter(|row| row[2] != "refuse").collect();
    assert_eq!(sound.len(), 44);
    for row in sound {
        let cells = stepped(&loaded(path(row[0])).universe, row[1].parse().unwrap());
        assert_eq!(figures(&cells), row[2..5], "{}: {}", row[0], row[5]);
    }
}

#[test]
fn every_unsound_case_is_refused_by_name() {
    let unsound: Vec<_> = rows(TABLE).into_iter().filter(|row| row[2] == "refuse").collect();
    assert_eq!(unsound.len(), 14);
    for row in unsound {
        let error = load(path(row[0]), &ReadOptions::default()).expect_err(row[0]);
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{message}");
        assert!(message.contains(row[0]), "{message}");
        assert_eq!(error.line().is_some(), !row[0].ends_with(".gz"), "{message}");
        if row[5].contains("Generations") {
            assert!(message.contains("more than two states"), "{message}");
        }
    }
}

#[test]
fn positions_and_generations_are_kept() {
    let bounds = |file| cells_of(&*loaded(path(file)).universe.cells).bounds().unwrap();
    assert_eq!(bounds("report-life106-position.lif"), Area::new((10, -20), (12, -18)));
    assert_eq!(bounds("cxrle-gen.rle"), Area::new((-1000, 250), (-994, 252)));
    assert_eq!(bounds("leading-rows.rle"), Area::new((0, 3), (6, 5)));
    assert_eq!(bounds("torus-clip.rle"), Area::new((-5, -4), (4, -4)));
    assert_eq!(loaded(path("cxrle-gen.rle")).universe.generation, 3_000_000_000_000);
    assert_eq!(loaded(path("macrocell.mc")).universe.generation, 7);
}
