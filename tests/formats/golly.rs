//! Agreement with Golly: its program, its pattern collection and figures that it has produced.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::MultiGzDecoder;
use lifebench::{Area, Format, Pattern, ReadOptions, Universe, load};
use proptest::prelude::*;
use rstest::rstest;

use crate::rules::any_2d_rule;
use crate::support::{cells_in, cells_of, figures, loaded, parsed, rows, seeded, stepped};
use crate::support::{under, written};

const COLLECTION: &str = "/usr/share/golly/Patterns";

fn shared_table(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/life").join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// What `bgolly` writes after stepping `file`. Only its macrocell output has a position.
fn bgolly(file: &str, algorithm: &str, generations: u64, extension: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) =
        (folder.path().join("in"), folder.path().join(format!("out.{extension}")));
    fs::write(&input, file).unwrap();
    let run = Command::new("bgolly")
        .args(["-s", "/usr/share/golly/Rules/"])
        .args(["-q", "-q", "-a", algorithm, "-m", &generations.to_string(), "-o"])
        .args([&output, &input])
        .output()
        .expect("bgolly is installed");
    fs::read_to_string(output).unwrap_or_else(|_| panic!("bgolly refused {file}: {run:?}"))
}

fn shape(cells: Pattern) -> Pattern {
    let corner = cells.bounds().map(Area::min).unwrap_or_default();
    cells.translated((-corner.x, -corner.y)).unwrap()
}

#[test]
#[ignore = "needs Golly and ../shared"]
fn every_two_state_file_of_the_collection_has_gollys_figures() {
    let table = shared_table("golly_expected.tsv");
    assert_eq!(rows(&table).len(), 206);
    for row in rows(&table) {
        let loaded = loaded(Path::new(COLLECTION).join(row[0]));
        assert_eq!(loaded.universe.rule, row[2].parse().unwrap(), "{}", row[0]);
        for (found, &expected) in figures(&*loaded.universe.cells).iter().zip(&row[3..6]) {
            assert!(expected == "-" || found == expected, "{}: {found} for {expected}", row[0]);
        }
        let is_expected = |warning: &String| warning.contains("History");
        assert!(loaded.warnings.iter().all(is_expected), "{}: {:?}", row[0], loaded.warnings);
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The file's type, or else the start of its rule.
fn what_a_refusal_quotes(path: &Path) -> String {
    let mut bytes = Vec::new();
    match path.extension().unwrap().to_str().unwrap() {
        "zip" => return "zip archive".into(),
        "lua" => return "Lua script".into(),
        "mcl" => return "MCell".into(),
        "gz" if MultiGzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).is_ok() => {}
        _ => bytes = fs::read(path).unwrap(),
    }
    let text = String::from_utf8_lossy(&bytes);
    let rule = text.split(['\n', '\r']).find_map(|line| {
        line.strip_prefix("#R ").or_else(|| line.strip_prefix('x')?.rsplit('=').next())
    });
    format!("`{}", rule.unwrap().trim().chars().take(50).collect::<String>())
}

#[test]
#[ignore = "needs Golly and ../shared"]
fn every_other_file_of_the_collection_is_refused_with_its_rule_or_type() {
    let table = shared_table("golly_expected.tsv");
    let sound: BTreeSet<_> =
        rows(&table).iter().map(|row| Path::new(COLLECTION).join(row[0])).collect();
    let mut others = files_under(Path::new(COLLECTION));
    others.retain(|path| !sound.contains(path));
    assert!(others.len() > 100);
    for path in others {
        let message = load(&path, &ReadOptions::default()).unwrap_err().to_string();
        assert!(message.contains(&what_a_refusal_quotes(&path)), "{message}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_built_ins_are_the_famous_patterns() {
    let table = shared_table("famous.tsv");
    let mut stepped_rows = 0;
    for row in rows(&table) {
        let universe = loaded(row[0]).universe;
        assert_eq!(universe.rule, row[1].parse().unwrap());
        assert_eq!(shape(cells_of(&*universe.cells)), cells_in(row[2]), "{}", row[0]);
        // With birth on 1 a pattern passes through millions of cells on its way.
        if let (Ok(generation @ ..=5206), false) = (row[3].parse(), row[1].starts_with("B1")) {
            let cells = stepped(&universe, generation);
            let corner = cells.bounds().map(|bounds| [bounds.min().x, bounds.min().y]);
            assert_eq!(figures(&cells), row[4..7], "{}", row[0]);
            assert_eq!(corner, row[7].parse().ok().zip(row[8].parse().ok()).map(Into::into));
            stepped_rows += 1;
        }
    }
    assert!(stepped_rows > 20);
}

#[rstest]
#[case(Format::Rle, "B36/S23")]
#[case(Format::Rle, "B3/S2-i34q:K200*+1,100")]
#[case(Format::Macrocell, "B2/S34H")]
#[case(Format::Life106, "B3/S23")]
#[case(Format::Plaintext, "B3/S23")]
#[ignore = "needs Golly"]
fn golly_reads_what_we_write(#[case] format: Format, #[case] spelling: &str) {
    let soup = load("soup:150x70,density=0.03", &under(spelling)).unwrap().universe;
    let mut cells = shape(cells_of(&*soup.cells));
    if format != Format::Plaintext {
        cells = cells.translated((-99, -41)).unwrap();
    }
    let ours = Universe::new(cells.clone(), soup.rule.clone());
    let gollys = parsed(bgolly(&written(&ours, format), "HashLife", 0, "mc")).universe;
    assert_eq!((cells_of(&*gollys.cells), gollys.rule), (cells, soup.rule));
}

#[rstest]
#[case("x = 7, y = 3, rule = B3/S23:T20,21\nbo$3bo$2o2b3o!", "HashLife")]
#[case("x = 7, y = 3, rule = B3/S23:T0,21\nbo$3bo$2o2b3o!", "HashLife")]
#[case("x = 7, y = 30, rule = B3/S23:T0,21\nbo$3bo$2o2b3o!", "HashLife")]
#[case("x = 0, y = 0, rule = B3/S23:P5,2\nbo$3bo$2o2b3o!", "HashLife")]
#[case("#Life 1.05\n#P -3 7\n.*\n\n*.*\n#P\n**\n", "HashLife")]
#[case("#CXRLE Pos=-70,3\nx = 5, y = 2, rule = LifeHistory\nABCDE$2C!", "RuleLoader")]
#[ignore = "needs Golly"]
fn cells_are_placed_where_golly_places_them(#[case] file: &str, #[case] algorithm: &str) {
    let file = file.to_owned() + "\n";
    assert_eq!(cells_in(&file), cells_in(bgolly(&file, algorithm, 0, "mc")));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    #[ignore = "needs Golly"]
    fn rules_and_edges_mean_what_they_mean_to_golly(
        rule in any_2d_rule(),
        grid in "|:[PTC]1[23],[89]|:T1[23][-+][1-5],9|:T12,[89][-+]2|:K1[23]\\*(\\+1)?,9|:K12,[89]\\*(\\+1)?|:S1[23]|:[PT]0,9",
        seed in 0..1000u32,
    ) {
        let spelling = format!("{rule}{grid}");
        let universe = load(format!("soup:12x8,seed={seed}"), &under(&spelling)).unwrap().universe;
        let expected = shape(stepped(&universe, 5));
        let canonical = written(&universe, Format::Rle);
        for file in [canonical.replace(&universe.rule.to_string(), &spelling), canonical] {
            prop_assert_eq!(&shape(cells_in(bgolly(&file, "QuickLife", 5, "rle"))), &expected, "{}", file);
        }
    }
}
