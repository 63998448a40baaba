//! Watching a running soak: `status`, `view`, and the plot of its history.

use std::fs;
use std::process::Command;

use rstest::rstest;
use serde_json::Value;

use super::terminal::Terminal;
use crate::place::Place;
use crate::support::{BINARY, assert_has};

fn generation(status: &Value) -> u64 {
    status["generation"].as_str().unwrap().parse().unwrap()
}

/// Neither rule ever settles.
#[rstest]
#[case("soup:256x256 --rule B2/S:T256,256")]
#[case("soup:24x24x24,density=0.2 --rule 3D0..6/3,4:T24,24,24")]
fn a_running_soak_can_be_watched(#[case] pattern: &str) {
    let place = Place::new();
    let line = format!("soak {pattern} --dir d --gens 1e15 --threads 1");
    let mut soak = place.spawn(Command::new(BINARY).args(line.split(' ')));
    soak.wait_until(|| {
        place.path("d/history.svg").exists() && generation(&place.json("status d")) > 0
    });
    let status = place.json("status d");
    assert_eq!([&status["state"], &status["checkpoint"]], ["running", "0"]);
    assert!(status["seconds_left"].as_f64().unwrap() > 1e3 && status["spot_checks"] != 0);
    assert_has(&place.exits(0, "run d").stderr, "its checkpoint of generation 0, which is");
    assert_has(&fs::read_to_string(place.path("d/history.svg")).unwrap(), "log scale");
    assert_has(&fs::read_to_string(place.path("d/history.csv")).unwrap(), "\n3,");

    let folder = place.path("d");
    let mut copy = Terminal::open(&format!("view {} --copy --paused", folder.display()), [120, 30]);
    copy.wait_for("a private copy").wait_for("generation 0 ").press("q").ends_with(0);
    let mut viewer = Terminal::open(&format!("view {}", folder.display()), [120, 30]);
    viewer.wait_for("live soak, picture");
    let picture = |screen: &vt100::Screen| String::from_iter(screen.rows(0, 120).take(28));
    viewer.wait_until("cells", |screen| picture(screen).split_whitespace().count() > 0);
    let first = picture(viewer.screen());
    viewer.wait_until("a new picture", |screen| picture(screen) != first);

    drop(soak);
    viewer.wait_for("the soak has ended").press("q").ends_with(0);
    let status = place.json("status d");
    assert_eq!((&status["state"], generation(&status)), (&"stopped".into(), 0));
    assert_eq!(place.exits(0, "run d").stderr, "");
}

#[test]
fn status_tells_a_finished_soak_from_a_folder_without_one() {
    let place = Place::new();
    place.exits(0, "soak acorn --dir d --gens 5206");
    let status = place.json("status d");
    assert_eq!([&status["state"], &status["population"]], ["finished", "633"]);
    assert_has(&place.exits(2, "status .").stderr, "it holds no soak");
}
