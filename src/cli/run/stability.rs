//! What `run --until-stable` found, as JSON and as text.

use lifebench::soak::{Settled, Stability};
use serde_json::{Value, json};

use crate::output;

pub fn json(stability: Option<&Stability>, dimensions: usize) -> Value {
    let settled = stability.map(|stability| stability.settled);
    let displacement = match settled {
        Some(Settled::Repeats(by)) => Some(output::coordinates(&by.to_array(), dimensions)),
        _ => None,
    };
    json!({
        "stable": settled.is_some_and(|settled| !matches!(settled, Settled::Grows(_))),
        "settled": settled.map(|settled| match settled {
            Settled::Died => "died",
            Settled::Repeats(_) => "repeats",
            Settled::Grows(_) => "grows",
            _ => "population",
        }),
        "heuristic": !matches!(settled, Some(Settled::Died | Settled::Repeats(_))),
        "lifespan": stability.map(|stability| stability.lifespan.to_string()),
        "period": stability.map(|stability| stability.period.to_string()),
        "displacement": displacement,
    })
}

pub fn lines(stability: Option<&Stability>, dimensions: usize) -> Vec<(&'static str, String)> {
    let Some(Stability { lifespan, period, settled, .. }) = stability else {
        return vec![(
            "stable",
            "no: the population has not been periodic for long enough to tell".to_owned(),
        )];
    };
    let verdict = match settled {
        Settled::Died => "it has died".to_owned(),
        Settled::Repeats(by) if *by != Default::default() => {
            let by = output::coordinates(&by.to_array(), dimensions).join(", ");
            format!("a spaceship of period {period}, with displacement ({by})")
        }
        Settled::Repeats(_) if *period == 1 => "a still life, of period 1".to_owned(),
        Settled::Repeats(_) => format!("an oscillator of period {period}"),
        Settled::Grows(by) => {
            format!("no: it keeps growing, by {by} cells in {period} generations (a heuristic)")
        }
        _ => format!("the population has period {period} (a heuristic)"),
    };
    vec![("stable", verdict), ("lifespan", lifespan.to_string())]
}
