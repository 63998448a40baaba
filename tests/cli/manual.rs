//! The commands in the README, in `docs/` and in `--help`.
//!
//! Each page's commands run in order in an empty folder. One that follows a `$` prompt must print
//! the lines below it, where `...` stands for any lines. A command that is slow, or needs a
//! terminal or a file of the reader's own, has only its flags checked.

use std::fs;
use std::path::Path;

use rstest::rstest;

use crate::support::{lifebench, stdout};

struct Example {
    /// The arguments of each `lifebench` of a pipeline.
    stages: Vec<Vec<String>>,
    /// Whether another program starts it, as `mpirun` and `cargo run` do.
    is_launched: bool,
    shown: Vec<String>,
}

/// The lines of a page that are indented or fenced as shell or text. Others become empty.
fn code_lines(page: &str) -> Vec<&str> {
    let mut fence = None;
    let mut lines = Vec::new();
    for line in page.lines() {
        lines.push(match (line.strip_prefix("```"), fence) {
            (Some(language), _) => {
                fence = fence.xor(Some(language));
                ""
            }
            (None, Some("" | "sh" | "bash" | "console" | "text")) => line,
            (None, Some(_)) => "",
            (None, None) => line.strip_prefix("    ").unwrap_or(""),
        });
    }
    lines
}

fn examples(page: &str) -> Vec<Example> {
    let code = code_lines(page).join("\n").replace("\\\n", " ").replace(" |\n", " | ");
    let (mut lines, mut examples) = (code.lines().peekable(), Vec::new());
    while let Some(line) = lines.next() {
        let (command, mut shown) = (line.strip_prefix("$ "), Vec::new());
        let is_output =
            |line: &&str| command.is_some() && !line.is_empty() && !line.starts_with("$ ");
        while let Some(output) = lines.next_if(is_output) {
            shown.push(output.to_owned());
        }
        // Code that is no command need not have balanced quotes.
        let words = shell_words::split(command.unwrap_or(line));
        assert!(words.is_ok() || !line.contains("lifebench "), "{line}");
        let words = words.unwrap_or_default();
        let stages = Vec::from_iter(words.split(|word| word == "|").filter_map(arguments));
        if !stages.is_empty() {
            examples.push(Example { stages, is_launched: words[0] != "lifebench", shown });
        }
    }
    examples
}

/// What a command line hands to lifebench, if it runs it.
fn arguments(words: &[String]) -> Option<Vec<String>> {
    let is_cargo_run = matches!(words, [cargo, run, ..] if cargo == "cargo" && run == "run");
    let marker = if is_cargo_run { "--" } else { "lifebench" };
    let start = words.iter().position(|word| word == marker)? + 1;
    let is_ours = !words[..start].contains(&"--example".to_owned());
    is_ours.then(|| words[start..].iter().take_while(|word| *word != ">").cloned().collect())
}

impl Example {
    fn is_quick(&self, folder: &Path) -> bool {
        const SLOW: [&str; 8] =
            ["bench", "soak", "status", "view", "--view", "--for", "--random", "gpu"];
        let is_missing = |(before, word): (&String, &String)| {
            let is_file = word
                .rsplit_once('.')
                .is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic));
            is_file && !["--out", "--history"].contains(&&**before) && !folder.join(word).exists()
        };
        let is_quick = |words: &Vec<String>| {
            !words.iter().any(|word| SLOW.contains(&&**word))
                && !words.iter().zip(words.iter().skip(1)).any(is_missing)
        };
        // A sweep or a census is small only where the page shows its output.
        let is_large = self.shown.is_empty()
            && self.stages.concat().iter().any(|word| word == "sweep" || word == "census");
        !self.is_launched && !is_large && self.stages.iter().all(is_quick)
    }

    fn run(&self, folder: &Path) -> Result<(), String> {
        let mut piped = Vec::new();
        for words in &self.stages {
            piped = succeeds(lifebench("").args(words).current_dir(folder).write_stdin(piped))?;
        }
        let printed = String::from_utf8(piped).unwrap_or_default();
        let is_true = fits(&self.shown, &Vec::from_iter(printed.lines()));
        if is_true { Ok(()) } else { Err(format!("it printed\n{printed}")) }
    }

    /// Flags and values are read in order, so a bad one is refused before `--help` is reached.
    fn check_flags(&self) -> Result<(), String> {
        let in_this_build = |word: &String| match &**word {
            "gpu" if !cfg!(feature = "gpu") => "tiles".to_owned(),
            _ => word.clone(),
        };
        self.stages.iter().try_for_each(|words| {
            succeeds(lifebench("").args(words.iter().map(in_this_build)).arg("--help")).map(drop)
        })
    }
}

fn succeeds(command: &mut assert_cmd::Command) -> Result<Vec<u8>, String> {
    let output = command.output().unwrap();
    let complaint = || format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    if output.status.success() { Ok(output.stdout) } else { Err(complaint()) }
}

/// Whether `printed` begins as `shown` does.
fn fits(shown: &[String], printed: &[&str]) -> bool {
    match shown {
        [] => true,
        [gap, rest @ ..] if gap == "..." => {
            (0..=printed.len()).any(|at| fits(rest, &printed[at..]))
        }
        [line, rest @ ..] => printed.first() == Some(&&**line) && fits(rest, &printed[1..]),
    }
}

/// Returns how many of the page's commands ran, and what is wrong with any.
fn try_page(page: &str) -> (usize, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (mut ran, mut faults, mut soaks) = (0, Vec::new(), Vec::new());
    for example in examples(page) {
        let words = example.stages.concat();
        soaks.extend(words.iter().skip_while(|word| *word != "--dir").nth(1).cloned());
        let reads_a_soak = words.iter().any(|word| soaks.contains(word));
        let outcome = if example.is_quick(folder.path()) && !reads_a_soak {
            ran += 1;
            example.run(folder.path())
        } else {
            example.check_flags()
        };
        faults.extend(outcome.err().map(|why| format!("lifebench {}: {why}", words.join(" "))));
    }
    (ran, faults)
}

#[test]
fn the_manuals_commands_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let (mut ran, mut faults) = (0, String::new());
    for path in paths.chain([root.join("README.md")]) {
        let (count, found) = try_page(&fs::read_to_string(&path).unwrap());
        ran += count;
        faults.extend(found.iter().map(|fault| format!("{}: {fault}\n", path.display())));
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(ran >= 20, "only {ran} commands ran");
}

#[test]
fn the_examples_of_the_help_work() {
    let (ran, faults) = try_page(&stdout("--help").replace("\n  lifebench", "\n    lifebench"));
    assert!(ran >= 3 && faults.is_empty(), "{ran} ran: {faults:?}");
}

#[rstest]
#[case("    lifebench run no-such-pattern")]
#[case("```sh\nlifebench run glider --out a.rle\nlifebench bfs a.rle --source 1\n```")]
#[case("```sh\nlifebench run glider --out - |\n    lifebench run - --format macrocell\n```")]
#[case("```sh\nmpirun -n 2 lifebench soak acorn \\\n    --folder ash\n```")]
#[case("```sh\ncargo run --release -- bench --runs many   # a comment\n```")]
#[case("    $ lifebench run glider\n    ...\n    population  6\n    ...")]
fn an_untrue_page_is_caught(#[case] page: &str) {
    assert_eq!(try_page(page).1.len(), 1);
}
