//! `lifebench check`: compare the backends on one pattern, cell for cell.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use lifebench::check::{Check, Disagreement, Report, Run, Verdict};
use lifebench::{Count, Universe, WriteOptions};
use serde_json::{Value, json};

use crate::args::{PATTERN_HELP, Processor, Reading};
use crate::exit::Exit;
use crate::field::Field;
use crate::watch::Watch;
use crate::{graph, output};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = PATTERN_HELP, required_unless_present = "graph")]
    #[arg(conflicts_with_all = ["graph", "graph_input"])]
    pattern: Option<OsString>,

    /// How many generations to step, such as 1000, 1_000, 1e6 or 2^40
    #[arg(long, value_name = "N", default_value = "100", allow_negative_numbers = true)]
    gens: Count,

    #[command(flatten)]
    pub field: Field,

    #[command(flatten)]
    pub reading: Reading,

    #[command(flatten)]
    pub processor: Processor,

    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub contest: graph::Contest,
}

pub fn run(args: &Args, watch: &Watch) -> Result<Exit> {
    if let Some(graph) = &args.contest.graph {
        return graph::check::run(args, graph, watch);
    }
    let engines = args.field.engines()?;
    ensure!(
        engines.iter().any(|engine| engine.name() != engines[0].name()),
        "a check takes at least two different backends"
    );
    let options = args.processor.options(args.reading.memory())?;
    let universe = args.reading.load(args.pattern.as_deref().unwrap_or_default())?.universe;
    let report = args.processor.in_pool(|| {
        watch.stepping(&args.gens, |label| {
            let check = Check::new(universe.clone(), args.gens.clone())
                .engines(engines)
                .options(options)
                .time_limit(args.field.time_limit)
                .on_run(|backend| label.set(backend));
            Ok(check.run(&watch.control)?)
        })
    })?;
    if watch.is_interrupted() {
        output::note("interrupted");
        return Ok(Exit::Interrupted);
    }

    let end = &universe.generation + &args.gens;
    if args.json {
        output::print_json(&as_json(&report, &end, universe.rule.dimensions())?)?;
    } else {
        output::print(as_text(&report, &end)?)?;
    }
    Ok(match report.verdict() {
        Verdict::Agree => Exit::Done,
        Verdict::Inconclusive if report.finished() >= 2 => {
            output::note("error: auto cannot confirm a backend that it uses; add another");
            Exit::Limit
        }
        Verdict::Inconclusive => {
            output::note(
                "error: fewer than two backends finished within the limits; \
                 raise --time-limit or --memory, or lower --gens",
            );
            Exit::Limit
        }
        _ => Exit::No,
    })
}

fn as_text(report: &Report, end: &Count) -> Result<String> {
    let runs = report.runs.iter().map(|run| {
        let outcome = match &run.outcome {
            Ok(state) => format!("population {}, digest {}", state.population, state.digest),
            Err(shortfall) => format!("{}: {shortfall}", shortfall.name()),
        };
        (&run.engine, outcome)
    });
    let (finished, all) = (report.finished(), report.runs.len());
    let verdict = match (&report.disagreement, report.verdict()) {
        (Some(disagreement), _) => describe(disagreement)?,
        (_, Verdict::Agree) if finished == all => {
            format!("all {all} backends agree cell for cell at generation {end}")
        }
        (_, Verdict::Agree) => format!(
            "the {finished} of {all} backends that finished agree cell for cell at generation {end}"
        ),
        (_, Verdict::Inconclusive) => "nothing was compared".to_owned(),
        _ => "a backend failed".to_owned(),
    };
    Ok(format!("{}\n\n{verdict}", output::aligned("", runs)))
}

fn describe(found: &Disagreement) -> Result<String> {
    let [first, second] = &found.engines;
    let place = found.first_difference.map(|cell| format!(", at {cell}")).unwrap_or_default();
    let outvoted = match &found.outvoted[..] {
        [] => "there is no majority".to_owned(),
        names => format!("outvoted: {}", names.join(", ")),
    };
    Ok(format!(
        "{first} and {second} first differ in generation {}{place}; {outvoted}\n\
         to see it, run this with --gens {}:\n{}",
        found.generation,
        found.counterexample_generations,
        as_file(&found.counterexample)?.trim_end()
    ))
}

fn as_json(report: &Report, end: &Count, dimensions: usize) -> Result<Value> {
    let result = |Run { engine, outcome, .. }: &Run| match outcome {
        Ok(state) => {
            let finished = json!({ "backend": engine, "status": "finished" });
            output::merged(finished, output::summary_json(state, dimensions))
        }
        Err(why) => json!({ "backend": engine, "status": why.name(), "reason": why.to_string() }),
    };
    let (verdict, finished) =
        (report.verdict(), report.runs.iter().filter(|run| run.outcome.is_ok()));
    let fields = json!({
        "agree": (verdict != Verdict::Inconclusive).then_some(verdict == Verdict::Agree),
        "cases": 1,
        "backends": Value::from_iter(finished.map(|run| run.engine.as_str())),
        "end_generation": end.to_string(),
        "results": Value::from_iter(report.runs.iter().map(result)),
    });
    let Some(found) = &report.disagreement else { return Ok(fields) };
    let cell = found.first_difference.map(|cell| output::coordinates(&cell.to_array(), dimensions));
    let disagreement = json!({
        "generation": found.generation.to_string(),
        "first_difference": cell,
        "outvoted": found.outvoted,
        "counterexample": as_file(&found.counterexample)?,
        "counterexample_gens": found.counterexample_generations.to_string(),
    });
    Ok(output::merged(fields, disagreement))
}

fn as_file(universe: &Universe) -> Result<String> {
    let mut file = Vec::new();
    let format = output::usual_format(&universe.rule);
    lifebench::write(universe, format, &WriteOptions::default(), &mut file)?;
    Ok(String::from_utf8(file)?)
}

/// The backends agree, so the command cannot be made to show these from outside.
#[cfg(test)]
mod tests {
    use lifebench::{Backend, Control, Engine, Pattern, Rule};

    use super::*;

    /// A lone cell survives under one of two rules that are passed off as the same.
    fn disagreement() -> Report {
        let impostor = Engine::new("impostor", |universe, options| {
            let mut other = universe.clone();
            other.rule = "B3/S023".parse()?;
            Backend::default().build(&other, options)
        });
        let start = Universe::new(Pattern::from_iter([(0, 0), (1, 1), (2, 2)]), Rule::life());
        let engines = Engine::all().into_iter().chain([impostor]);
        Check::new(start, 5.into()).engines(engines).run(&Control::new()).unwrap()
    }

    const COUNTEREXAMPLE: &str = "#CXRLE Pos=1,1 Gen=1\nx = 1, y = 1, rule = B3/S23\no!";

    #[test]
    fn a_disagreement_in_words() {
        let text = as_text(&disagreement(), &5.into()).unwrap();
        let verdict =
            "dense and impostor first differ in generation 2, at (1, 1); outvoted: impostor";
        let expected = format!("{verdict}\nto see it, run this with --gens 1:\n{COUNTEREXAMPLE}");
        assert!(text.ends_with(&expected), "{text}");
    }

    #[test]
    fn a_disagreement_in_json() {
        let json = as_json(&disagreement(), &5.into(), 2).unwrap();
        assert_eq!((&json["agree"], &json["generation"]), (&json!(false), &json!("2")));
        assert_eq!(json["first_difference"], json!(["1", "1"]));
        assert_eq!(json["counterexample"], format!("{COUNTEREXAMPLE}\n"));
    }
}
