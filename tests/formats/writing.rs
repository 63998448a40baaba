//! The text of written files, what is refused, and how files reach the disk.

use std::{fs, io};

use lifebench::{ErrorKind, Format, Pattern, Universe, WriteOptions, save, write};
use rstest::rstest;

use crate::support::{cells_of, loaded, parsed, rule, written};

#[rstest]
#[case(Format::Rle, "#CXRLE Pos=-2,0 Gen=9\nx = 3, y = 3, rule = B3/S23\nb2o$obo$2bo!\n")]
#[case(Format::Plaintext, "!Size: 3 x 3\n.OO\nO.O\n..O\n")]
#[case(Format::Life106, "#Life 1.06\n-1 0\n0 0\n-2 1\n0 1\n0 2\n")]
#[case(Format::Xyz, "# rule=B3/S23 gen=9 coords=xy\n-1 0\n0 0\n-2 1\n0 1\n0 2\n")]
fn a_glider_is_written_as(#[case] format: Format, #[case] expected: &str) {
    assert_eq!(written(&loaded("spaceship").universe.at_generation(9.into()), format), expected);
}

#[test]
fn rle3_is_written_as_3d_lua_writes_it() {
    let file = "3D version=1 size=30 pos=14,13,12 gen=5\nx=2 y=2 z=3 rule=3D5..7/6\n2o$2o2/$bo!\n";
    assert_eq!(written(&parsed(file).universe, Format::Rle3), file);
}

#[test]
fn rle_lines_are_short_and_end_between_runs() {
    let file = written(&loaded("soup:3000x40,density=0.05").universe, Format::Rle);
    assert!(file.lines().count() > 100);
    for line in file.lines().skip(2) {
        assert!(line.len() <= 70 && line.ends_with(['b', 'o', '$', '!']), "{line}");
    }
}

#[test]
fn what_a_format_cannot_record_is_reported() {
    let warnings = |file: &str, format| {
        write(&parsed(file).universe, format, &WriteOptions::default(), io::sink())
            .unwrap()
            .concat()
    };
    let full = "#CXRLE Pos=1,2 Gen=3\nx = 1, y = 1, rule = B2/S\no!";
    let lost = "the rule B2/S or the generation 3";
    assert!(warnings(full, Format::Plaintext).contains(&format!("{lost} or the position (1, 2)")));
    assert!(warnings(full, Format::Life106).contains(&format!("{lost};")));
    assert_eq!(warnings(full, Format::Rle) + &warnings("o!", Format::Plaintext), "");
}

#[rstest]
#[case("B3/S23", "rle plaintext life106 macrocell apgcode xyz")]
#[case("B2/S2H:T8,8", "rle plaintext life106 macrocell xyz cube axial mm2")]
#[case("3D4,5/5:T30,30,30", "rle3 xyz")]
#[case("3D4,5/5:T30,30,31", "xyz")]
#[case("3D4,5/5:P30,30,30", "xyz")]
#[case("3D4,5/5:T101,101,101", "xyz")]
#[case("3D4,5/5", "xyz")]
fn a_rule_is_held_by(#[case] spelling: &str, #[case] names: &str) {
    let able = Format::ALL.iter().filter(|format| format.check_can_hold(&rule(spelling)).is_ok());
    assert_eq!(able.map(|format| format.name()).collect::<Vec<_>>().join(" "), names);
}

#[test]
fn formats_are_found_by_name_and_by_extension() {
    for &format in Format::ALL {
        assert_eq!(format.to_string().to_uppercase().parse::<Format>().unwrap(), format);
    }
    assert_eq!("Life 1.05".parse::<Format>().unwrap(), Format::Life105);
    assert_eq!(Format::from_path("a.b/c.MC.gz").unwrap(), Format::Macrocell);
    for name in ["rle", "a.gz", "a.png", "a.rle/b"] {
        assert!(Format::from_path(name).unwrap_err().to_string().contains(".rle "));
    }
}

#[rstest]
fn cells_off_the_grid_are_not_written(#[values(Format::Rle, Format::Macrocell)] format: Format) {
    let universe = Universe::new(Pattern::from_iter([(9, 0)]), rule("B3/S23:T8,8"));
    let error = write(&universe, format, &WriteOptions::default(), io::sink()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn a_name_that_ends_in_gz_is_gzipped() {
    let folder = tempfile::tempdir().unwrap();
    let (path, acorn) = (folder.path().join("acorn.mc.gz"), loaded("acorn").universe);
    save(&acorn, &path, None, &WriteOptions::default()).unwrap();
    assert!(fs::read(&path).unwrap().starts_with(&[0x1f, 0x8b]));
    assert_eq!(cells_of(&*loaded(&path).universe.cells), cells_of(&*acorn.cells));
}

#[test]
fn a_failure_halfway_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.axial");
    fs::write(&path, "old").unwrap();
    let last_overflows = Pattern::from_iter((0..50_000).map(|x| (x, 0)).chain([(i64::MIN, 1)]));
    let universe = Universe::new(last_overflows, rule("B2/S2H"));
    let error = save(&universe, &path, None, &WriteOptions::default()).unwrap_err();
    assert!(error.to_string().contains("old.axial"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link.rle"));
    fs::write(&target, "old").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    save(&loaded("blinker").universe, &link, None, &WriteOptions::default()).unwrap();
    assert!(link.is_symlink() && fs::read_to_string(target).unwrap().ends_with("3o!\n"));
}
