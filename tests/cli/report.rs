//! `lifebench report`.

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::compare::{results, row};
use crate::support::{assert_has, exits, lifebench};

/// Writes every format, and returns the folder.
fn reported(results: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("r.json"), results).unwrap();
    exits(0, lifebench("report r.json --out r.html --out r.md --out r.csv").current_dir(&folder));
    folder
}

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// `flat` takes 10 ms at any size, and `linear` a microsecond a cell.
fn by_size([flat, linear]: [&str; 2]) -> Value {
    results([10_u32, 30, 1000].into_iter().flat_map(|side| {
        [(flat, 0.01), (linear, f64::from(side * side) * 1e-6)].map(|(engine, time)| {
            let mut row = row(&format!("size/{side}"), engine, &[time * 0.99, time, time * 1.01]);
            row["params"] = json!({ "size": [side, side], "rule": "B3/S23", "generations": "1" });
            row["peak_bytes"] = json!(side * 1000);
            row
        })
    }))
}

#[test]
fn the_page_says_what_to_choose_and_where_engines_cross() {
    let page = text(&reported(&by_size(["flat", "linear"]).to_string()), "r.md");
    assert_has(
        &page,
        "linear is fastest up to about 100 x 100 cells, and flat from there to 1000 x 1000 cells.",
    );
    assert_has(&page, "flat overtakes linear at about 10k (cells at the start).");
}

#[test]
fn workloads_that_differ_in_two_quantities_are_not_joined() {
    let mut rows = by_size(["flat", "linear"]);
    for (index, row) in rows["results"].as_array_mut().unwrap().iter_mut().enumerate() {
        row["params"]["generations"] = json!(["1000", "50", "4"][index / 2]);
    }
    let page = text(&reported(&rows.to_string()), "r.md");
    assert!(!page.contains("Time against") && !page.contains("up to"), "{page}");
}

/// `dense` takes a nanosecond for each cell, and `changes` ten for each live one.
fn soups(engines: &[&str]) -> Value {
    let cases = [64, 512].into_iter().flat_map(|side| [0.01, 0.5].map(|density| (side, density)));
    results(cases.flat_map(|(side, density)| {
        engines.iter().map(move |&engine| {
            let time =
                f64::from(side * side) * if engine == "dense" { 1e-9 } else { 1e-8 * density };
            let (pattern, mut row) =
                (format!("soup:{side}x{side},density={density}"), row("", engine, &[time]));
            row["workload"] = json!(format!("a{side}b{density}"));
            row["pattern"] = json!(pattern);
            row["params"] = json!({ "size": [side, side], "rule": "B3/S23", "generations": "9" });
            row
        })
    }))
}

#[test]
fn the_page_opens_with_a_map_and_its_rules_of_thumb() {
    let folder = reported(&soups(&["dense", "changes"]).to_string());
    let page = text(&folder, "r.md");
    assert_has(&page, "results\n\n## Which is fastest\n\n![map-density]");
    assert_has(
        &page,
        "changes is fastest up to about density 0.1, and dense from there to density 0.5.",
    );
    for map in ["r-map-density.svg", "r-classic-density.svg"].map(|name| text(&folder, name)) {
        assert_eq!(["by 10.0x", "by 5.00x"].map(|lead| map.matches(lead).count()), [2, 2]);
    }
}

#[test]
fn several_files_give_what_one_with_all_their_rows_does() {
    let both = reported(&soups(&["dense", "changes"]).to_string());
    for engine in ["dense", "changes"] {
        fs::write(both.path().join(engine), soups(&[engine]).to_string()).unwrap();
    }
    let run = |status, line: &str| exits(status, lifebench(line).current_dir(&both));
    run(0, "report dense changes --out m.csv --plot size --out m.svg --out m.png");
    assert_eq!(text(&both, "m.csv"), text(&both, "r.csv"));
    let alone = text(&both, "m.svg");
    let (caption, _) = alone.split_once(&text(&both, "r-size.svg")).unwrap();
    assert_has(caption, "<text");
    let png = fs::read(both.path().join("m.png")).unwrap();
    assert_eq!(
        png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().info().width,
        1520
    );
    assert_has(&run(2, "report dense --plot sise --out m.svg").stderr, "`sise` is not one of");
}

#[test]
fn a_ranking_uses_only_the_workloads_that_its_engines_share() {
    let rows = [
        ("easy", "a", 1.0),
        ("easy", "b", 2.0),
        ("hard", "a", 90.0),
        ("hard", "c", 9.0),
        ("easy", "c", 4.0),
        ("apart", "d", 1.0),
    ];
    let folder = reported(
        &results(rows.map(|(workload, engine, time)| row(workload, engine, &[time]))).to_string(),
    );
    let summary = exits(0, lifebench("report r.json").current_dir(&folder)).stdout;
    assert_has(
        &summary,
        "on the 1 of 3 workloads that these share: a 1.00x, b 2.00x, c 4.00x; not ranked: d",
    );
}

#[test]
fn a_thread_count_of_few_workloads_is_not_ranked() {
    let rows = [("a", 1), ("a", 2), ("a", 4), ("b", 1), ("b", 4)].map(|(workload, threads)| {
        let mut row = row(workload, "tiles", &[1.0 / f64::from(threads)]);
        row["threads"] = json!(threads);
        row
    });
    let plot = text(&reported(&results(rows).to_string()), "r-ranking-other-work.svg");
    assert!(plot.contains("tiles, 4 threads") && !plot.contains("tiles, 2 threads"));
}

#[test]
fn a_time_that_is_not_verified_is_never_plotted_or_recommended() {
    for status in ["wrong", "unverified"] {
        let mut rows = results([row("w", "cheat", &[0.001]), row("w", "honest", &[1.0])]);
        rows["results"][0]["status"] = json!(status);
        let folder = reported(&rows.to_string());
        assert_has(&text(&folder, "r.md"), "honest is fastest");
        assert!(!text(&folder, "r-ranking-other-work.svg").contains("cheat"));
        assert_eq!(text(&folder, "r.csv").contains("0.001"), status == "unverified");
    }
}

#[test]
fn names_stay_text_in_every_output() {
    let mut rows = by_size(["<script>alert(1)</script>", "=1+1"]);
    let hostile = row("=1+1", "a|b\u{1b}[2J\n![x](y)", &[1.0]);
    rows["results"].as_array_mut().unwrap().extend([hostile, row("<script>", "tiles", &[0.0])]);
    let folder = reported(&rows.to_string());
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let output = text(&folder, &name);
        assert!(!output.contains('\u{1b}'), "{name}");
        assert!(
            name.ends_with("json") || name.ends_with("csv") || !output.contains("<script"),
            "{name}"
        );
    }
    assert_has(&text(&folder, "r.html"), "<h3>&lt;script&gt;</h3>");
    assert_has(&text(&folder, "r-size.svg"), "&lt;script&gt;alert(1)");
    assert_has(&text(&folder, "r.md"), r"| a\|b\\u{1b}\[2J\\n!\[x\](y) | 1 |");
    assert_has(&text(&folder, "r.csv"), "\n'=1+1,");
    assert_has(&text(&folder, "r.csv"), "\nsize/10,'=1+1,1,none,ok,");
    assert!(!exits(0, lifebench("report r.json").current_dir(&folder)).stdout.contains('\u{1b}'));
}

#[test]
fn a_software_adapter_is_labelled_wherever_it_has_a_time() {
    let mut rows = results([row("w", "gpu", &[1.0])]);
    rows["results"][0]["software_adapter"] = json!(true);
    let page = text(&reported(&rows.to_string()), "r.html");
    assert_eq!(page.matches("gpu").count(), page.matches("gpu (software adapter)").count());
}

#[test]
fn results_of_format_1_from_the_first_release_open_whole() {
    let stored = include_str!("results-format-1.json");
    let (folder, rows) = (reported(stored), serde_json::from_str::<Value>(stored).unwrap());
    let mut table = csv::Reader::from_path(folder.path().join("r.csv")).unwrap();
    let (table, rows) =
        (Vec::from_iter(table.records().flatten()), rows["results"].as_array().unwrap());
    assert_eq!(table.len(), rows.len());
    for (line, row) in table.iter().zip(rows) {
        assert_eq!(
            [&row["workload"], &row["engine"], &row["status"]],
            [&line[0], &line[1], &line[4]]
        );
        assert_eq!(line[5].parse().ok(), row["median"].as_f64());
    }
}

#[test]
fn the_recorded_results_give_the_recorded_report_byte_for_byte() {
    let (recorded, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("results"), tempfile::tempdir().unwrap());
    let mut command = lifebench("report --out report.html --out report.md");
    exits(0, command.arg(recorded.join("results.json")).current_dir(&folder));
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(
            text(&folder, &name) == fs::read_to_string(recorded.join(&name)).unwrap(),
            "{name} is stale"
        );
    }
    for plot in [
        "map-density",
        "map-generations",
        "classic-density",
        "peers",
        "ranking-life",
        "size",
        "density",
        "threads",
        "memory",
    ] {
        assert_has(&text(&folder, "report.html"), &format!("<figure id=\"{plot}\">"));
    }
}

fn one_row(field: &str, value: Value) -> String {
    let mut rows = results([row("w", "tiles", &[1.0])]);
    rows["results"][0][field] = value;
    serde_json::to_string_pretty(&rows).unwrap()
}

#[rstest]
#[case("", "the file is empty")]
#[case("x = 3, y = 3", "line 1: expected value")]
#[case("{\"agree\": true}", "missing field `format_version`")]
#[case("{\"format_version\": 2, \"results\": 7}", "its format_version is 2")]
#[case(&one_row("threads", json!(1))[..150], "the file is cut short")]
#[case(&one_row("status", json!("great")), "unknown variant `great`")]
#[case(&one_row("samples", json!(["1"])), "line 20: invalid type")]
#[case(&one_row("samples", json!([-1])), "row 1, `tiles` on `w`, has a sample that is not")]
#[case(&one_row("samples", json!([])), "is `ok` but has no samples")]
#[case(&results([row("w", "a", &[1.0]), row("w", "a", &[2.0])]).to_string(), "row 2, `a` on `w`, repeats")]
fn damaged_results_are_refused_and_nothing_is_written(#[case] damaged: &str, #[case] cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("r.json"), damaged).unwrap();
    for line in ["report r.json --out r.html", "compare r.json r.json"] {
        let stderr = exits(2, lifebench(line).current_dir(&folder)).stderr;
        assert_has(&stderr, "r.json: ");
        assert_has(&stderr, cause);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

/// A frame gives the page an exact width, which a headless window does not.
const PROBE: &str = r#"<iframe src="r.html" width="WIDTH" height="800" onload="
    const page = contentDocument, root = page.documentElement, plots = [...page.querySelectorAll('svg')];
    const isClipped = (text, plot) => {
        const [inner, outer] = [text, plot].map(it => it.getBoundingClientRect());
        return inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
    };
    document.body.textContent = JSON.stringify({
        overflows: root.scrollWidth > root.clientWidth,
        drawn: plots.filter(plot => plot.getBoundingClientRect().height > 50).length,
        clipped: plots.flatMap(plot => [...plot.querySelectorAll('text')].filter(it => isClipped(it, plot))).map(it => it.textContent),
        loaded: contentWindow.performance.getEntriesByType('resource').length,
        scripts: page.scripts.length,
    });"></iframe>"#;

#[cfg(unix)]
#[rstest]
#[ignore = "needs Chromium"]
fn the_page_fits_a_browser(#[values(360, 1400)] width: u32) {
    use std::os::unix::fs::MetadataExt;

    let recorded =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/results/results.json")).unwrap();
    let folder = reported(&recorded.replace("sparse/acorn", "<script>"));
    fs::write(folder.path().join("probe.html"), PROBE.replace("WIDTH", &width.to_string()))
        .unwrap();
    let mut browser = Command::new("chromium");
    browser.args(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
            .split(' '),
    );
    browser.args(
        "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
            .split(' '),
    );
    // The browser refuses to start its sandbox as root.
    browser.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}/profile", folder.path().display()));
    let dom = browser
        .arg(format!("file://{}/probe.html", folder.path().display()))
        .output()
        .unwrap()
        .stdout;

    let dom = String::from_utf8(dom).unwrap();
    let found: Value =
        serde_json::from_str(dom.split("<body>").nth(1).unwrap().split("</body>").next().unwrap())
            .unwrap();
    let plots = text(&folder, "r.html").matches("<figure").count();
    assert_eq!(
        found,
        json!({ "overflows": false, "drawn": plots, "clipped": [], "loaded": 0, "scripts": 0 })
    );
}
