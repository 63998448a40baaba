//! `lifebench completions`, as bash uses it.

use rstest::rstest;

use crate::support::{assert_has, stdout};

#[rstest]
fn every_shell_gets_names_and_no_hidden_command(#[values("bash", "zsh", "fish")] shell: &str) {
    let script = stdout(&format!("completions {shell}"));
    assert_has(&script, "sparse-count");
    assert!(!script.contains("worker"));
}

#[cfg(unix)]
mod bash {
    use super::*;
    use crate::support::{BINARY, exits, lifebench};

    /// What bash offers for the last word of `line`.
    fn offers(line: &str) -> Vec<String> {
        const SCRIPT: &str = r#"
            eval "$("$0" completions bash)"
            COMP_WORDS=(lifebench "$@") COMP_CWORD=$#
            _lifebench lifebench "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
            echo "${COMPREPLY[@]}""#;
        let mut bash = assert_cmd::Command::new("bash");
        let printed = exits(0, bash.args(["-c", SCRIPT, BINARY]).args(line.split(' ')));
        printed.stdout.split_whitespace().map(str::to_owned).collect()
    }

    #[rstest]
    #[case("b", "bench bfs")]
    #[case("run acorn --unt", "--until-stable")]
    #[case("run acorn --backend sp", "sparse-count sparse-set")]
    #[case("run acorn --out-format life", "life106")]
    #[case("bench --backends golly-q", "golly-quicklife")]
    #[case("check --kernels t", "tarjan tiles")]
    #[case("bfs --kernel ", "parallel queue")]
    #[case("sssp --format m", "map matrix metis mtx")]
    #[case("view --simd avx", "avx2 avx512")]
    fn completes(#[case] line: &str, #[case] expected: &str) {
        assert_eq!(offers(line).join(" "), expected);
    }

    /// These names come from no registry.
    #[rstest]
    fn what_is_offered_is_accepted(
        #[values("check --engine-format", "sssp --header", "zombies --field")] flag: &str,
    ) {
        let names = offers(&format!("{flag} "));
        assert!(names.len() >= 2);
        for name in names {
            exits(0, &mut lifebench(&format!("{flag} {name} --help")));
        }
        exits(2, &mut lifebench(&format!("{flag} other --help")));
    }
}
