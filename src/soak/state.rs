//! A generation and its summary, and how exact values are spelled in files and messages.

use serde::{Deserialize, Serialize};

use crate::{Bounds, Coordinate, Count, Digest, Summary};

/// What is known of a universe at one generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Spelled", try_from = "Spelled")]
pub struct State {
    pub generation: Count,
    pub summary: Summary,
}

/// A [`State`] as text, because JSON readers round large numbers.
#[derive(Serialize, Deserialize)]
pub struct Spelled {
    pub generation: String,
    pub population: String,
    /// The least x, y and z, and then the greatest.
    pub bounds: Option<[String; 6]>,
    pub digest: String,
}

impl From<State> for Spelled {
    fn from(State { generation, summary }: State) -> Self {
        let spell = |Bounds { min: [a, b, c], max: [d, e, f] }| {
            [a, b, c, d, e, f].map(|coordinate| coordinate.to_string())
        };
        Self {
            generation: generation.to_string(),
            population: summary.population.to_string(),
            bounds: summary.bounds.map(spell),
            digest: summary.digest.to_string(),
        }
    }
}

impl Spelled {
    fn parse(self) -> Option<State> {
        let bounds = match self.bounds {
            Some(bounds) => {
                let [a, b, c, d, e, f] = bounds.map(|text| text.parse().ok().map(Coordinate));
                Some(Bounds { min: [a?, b?, c?], max: [d?, e?, f?] })
            }
            None => None,
        };
        // Only plain digits: `1.2E+07` is a number that a spreadsheet has rounded.
        let count = |text: &str| text.parse().ok().map(Count);
        let (population, digest) = (count(&self.population)?, Digest::from_hex(&self.digest)?);
        let summary = Summary { population, bounds, digest };
        Some(State { generation: count(&self.generation)?, summary })
    }
}

impl TryFrom<Spelled> for State {
    type Error = &'static str;

    fn try_from(spelled: Spelled) -> Result<Self, Self::Error> {
        spelled.parse().ok_or("a number is malformed")
    }
}

/// An [`Area`](crate::Area) as its least and greatest x, y and z.
pub type Corners = [[i64; 3]; 2];

pub fn corners(area: crate::Area) -> Corners {
    [area.min().to_array(), area.max().to_array()]
}

/// The generations from `earlier` to `later`.
pub fn since(earlier: &Count, later: &Count) -> Count {
    Count(&later.0 - &earlier.0)
}
