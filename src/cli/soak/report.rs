//! The result of a soak, in words and as JSON.

use std::time::Duration;

use lifebench::soak::{Ending, Repetition, Report, Team};
use lifebench::{Count, ErrorKind};
use serde_json::{Value, json};

use crate::output;

pub fn describe(
    report: &Report,
    as_json: bool,
    team: &Team,
    loading: Duration,
    wall: Duration,
) -> String {
    let Report { rule, generation, summary, stepping, spot_checks, .. } = report;
    let backends: Vec<&str> = report.backends.iter().map(String::as_str).collect();
    let state = output::State { rule, backends: &backends, generation, summary };
    if as_json {
        let more = json!({
            "seconds": stepping.as_secs_f64(),
            "load_seconds": loading.as_secs_f64(),
            "wall_seconds": wall.as_secs_f64(),
            "ranks": team.size(),
        });
        return output::merged(output::merged(state.json(), more), soak_json(report)).to_string();
    }
    let mut lines = state.lines();
    lines.extend(report.repetition.iter().map(|it| ("repeats", describe_repetition(it))));
    let share = match 100.0 * report.checked_share {
        percent @ (0.0 | 0.01..) => format!("{percent:.2}"),
        percent => format!("{percent:.1e}"),
    };
    let checked = format!(
        "{spot_checks} spot checks covered {share}% of the work: this is sampling, not proof"
    );
    let time = format!("{stepping:.2?} stepping, {loading:.2?} loading, {wall:.2?} in all");
    lines.extend([("checked", checked), ("time", time)]);
    output::aligned("", lines)
}

fn soak_json(report: &Report) -> Value {
    let repetition = report.repetition.as_ref();
    let (ended, evidence) = match &report.ending {
        Ending::Goal => ("goal", None),
        Ending::TimeLimit => ("time", None),
        Ending::Mismatch(mismatch) => ("mismatch", mismatch.evidence.as_ref()),
        Ending::Failed(error) if error.kind() == ErrorKind::Limit => ("limit", None),
        Ending::Failed(_) => ("error", None),
        _ => ("interrupted", None),
    };
    json!({
        "total_seconds": report.total_stepping.as_secs_f64(),
        "ended": ended,
        "resumed_from": report.resumed_from.as_ref().map(Count::to_string),
        "checkpoint": report.checkpoint.to_string(),
        "spot_checks": report.spot_checks,
        "checked_share": report.checked_share,
        "evidence": evidence.map(|path| path.to_string_lossy()),
        "died": repetition.is_some_and(|it| it.has_died),
        "repeats_since": repetition.map(|it| it.since.to_string()),
        "period": repetition.filter(|it| it.is_exact).map(|it| it.period.to_string()),
    })
}

pub fn describe_repetition(
    Repetition { since, period, is_exact, has_died, .. }: &Repetition,
) -> String {
    match (has_died, is_exact) {
        (true, _) => format!("the universe had died by generation {since}"),
        (_, true) => format!("the universe has period {period}, at least since generation {since}"),
        _ => format!("the universe's period divides {period}, at least since generation {since}"),
    }
}
