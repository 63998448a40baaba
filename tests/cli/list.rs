//! `lifebench list`.

use lifebench::Backend;

use crate::support::{assert_has, json, stdout};

fn names(section: &str) -> Vec<String> {
    let listed = json("list");
    let entries = listed[section].as_array().unwrap().iter();
    entries.map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_backends_are_those_of_the_registry() {
    assert_eq!(names("backends"), Vec::from_iter(Backend::all().map(Backend::name)));
}

#[test]
fn the_text_has_every_name_of_the_json() {
    let text = stdout("list");
    for name in ["backends", "patterns", "formats"].into_iter().flat_map(names) {
        assert_has(&text, &format!("\n  {name} "));
    }
}

#[test]
fn every_listed_pattern_passes_a_check() {
    let patterns = names("patterns");
    assert!(patterns.iter().any(|name| name == "acorn"));
    for name in patterns {
        assert_eq!(json(&format!("check {name} --gens 40"))["agree"], true, "{name}");
    }
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_without_the_gpu_backend_says_how_to_get_it() {
    use crate::support::{exits, lifebench};
    assert_has(&exits(2, &mut lifebench("run glider --backend gpu")).stderr, "--features gpu");
}

#[cfg(feature = "gpu")]
mod gpu {
    use rstest::rstest;
    use serde_json::Value;

    use super::*;
    use crate::support::{exits, lifebench};

    const RUN: &str = "run glider --rule B3/S23:T9,9 --gens 4 --backend gpu";

    fn entry(listed: &Value) -> &Value {
        listed["backends"].as_array().unwrap().iter().find(|it| it["name"] == "gpu").unwrap()
    }

    #[test]
    fn the_adapter_is_named() {
        let device = "gpu".parse::<Backend>().unwrap().device().unwrap();
        let listed = json("list");
        assert_eq!(entry(&listed)["device"]["name"], device.name());
        assert_eq!(entry(&listed)["device"]["is_software"], device.is_software());
        let text = stdout("list");
        assert_has(&text, device.name());
        assert_eq!(text.contains("a software adapter and not a GPU"), device.is_software());
        assert_eq!(json(RUN)["backend"], "gpu");
    }

    /// The feature builds no OpenGL backend.
    #[rstest]
    #[case("WGPU_BACKEND", "gl", "gpu found no adapter; install")]
    #[case("WGPU_ADAPTER_NAME", "abacus", "gpu found no adapter named `abacus`")]
    fn without_an_adapter_only_gpu_is_refused(
        #[case] name: &str,
        #[case] value: &str,
        #[case] message: &str,
    ) {
        let without = |status, line| exits(status, lifebench(line).env(name, value));
        assert_has(&without(0, "list").stdout, "no adapter was found");
        assert_eq!(entry(&without(0, "list --json").json())["device"], Value::Null);
        assert_has(&without(2, RUN).stderr, message);
        let check = without(0, "check glider --rule B3/S23:T9,9 --gens 4 --json").json();
        assert_eq!(check["agree"], true);
    }

    /// The memory of Mesa's software adapter is the process's own, so `ulimit` can make it run out.
    /// This grid takes 840 MB, which is within the limit until the driver has been loaded too.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_grid_that_the_device_cannot_hold_is_a_limit() {
        let script = "ulimit -v 1000000; exec \"$0\" \
            run glider --rule B3/S23:T54000 --gens 1 --backend gpu --memory 1T --threads 1";
        let mut command = assert_cmd::Command::new("sh");
        command.args(["-c", script, crate::support::BINARY]);
        command.envs([("WGPU_ADAPTER_NAME", "llvmpipe"), ("LP_NUM_THREADS", "1")]);
        assert_has(&exits(3, &mut command).stderr, "the GPU has too little memory");
    }
}
