//! The state of a universe at one generation, and the form in which files and messages hold it.

use serde::{Deserialize, Serialize};

use crate::{Bounds, Coordinate, Count, Digest, Summary};

/// A generation, with the population, bounds and digest of the cells at that generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StateText", try_from = "StateText")]
pub struct State {
    pub generation: Count,
    pub summary: Summary,
}

/// A [`State`] with its numbers as decimal strings, because JSON readers round large numbers.
#[derive(Serialize, Deserialize)]
pub struct StateText {
    pub generation: String,
    pub population: String,
    /// The least x, y and z, and then the greatest.
    pub bounds: Option<[String; 6]>,
    pub digest: String,
}

impl From<State> for StateText {
    fn from(State { generation, summary }: State) -> Self {
        let format = |Bounds { min: [a, b, c], max: [d, e, f] }| {
            [a, b, c, d, e, f].map(|coordinate| coordinate.to_string())
        };
        Self {
            generation: generation.to_string(),
            population: summary.population.to_string(),
            bounds: summary.bounds.map(format),
            digest: summary.digest.to_string(),
        }
    }
}

impl StateText {
    fn parse(self) -> Option<State> {
        let bounds = match self.bounds {
            Some(bounds) => {
                let [a, b, c, d, e, f] = bounds.map(|text| text.parse().ok().map(Coordinate));
                Some(Bounds { min: [a?, b?, c?], max: [d?, e?, f?] })
            }
            None => None,
        };
        // Accept only plain digits, because `1.2E+07` is a number that a spreadsheet has rounded.
        let count = |text: &str| text.parse().ok().map(Count);
        let (population, digest) = (count(&self.population)?, Digest::from_hex(&self.digest)?);
        let summary = Summary { population, bounds, digest };
        Some(State { generation: count(&self.generation)?, summary })
    }
}

impl TryFrom<StateText> for State {
    type Error = &'static str;

    fn try_from(text: StateText) -> Result<Self, Self::Error> {
        text.parse().ok_or("a number is malformed")
    }
}

/// An [`Area`](crate::Area) in a form that can be serialised: its least and its greatest x, y and
/// z.
pub type Corners = [[i64; 3]; 2];

pub fn corners(area: crate::Area) -> Corners {
    [area.min().to_array(), area.max().to_array()]
}

/// The number of generations from `earlier` to `later`.
pub fn since(earlier: &Count, later: &Count) -> Count {
    Count(&later.0 - &earlier.0)
}
