//! Passes on two facts that Cargo tells only a build script. `cfg(unoptimised)` is set in a build
//! without optimisation, where the kernels must not be unrolled. `LIFEBENCH_COMPILER` is the
//! compiler's version, for benchmark results.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    let asked = env::var_os("RUSTC").and_then(|rustc| Command::new(rustc).arg("-V").output().ok());
    let version = asked.and_then(|output| String::from_utf8(output.stdout).ok());
    println!("cargo::rustc-env=LIFEBENCH_COMPILER={}", version.unwrap_or_default().trim());
}
