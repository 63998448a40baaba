//! The densities that a viewer asks a soak for, in the form in which they travel.

use serde::{Deserialize, Serialize};

use crate::common::as_text::Text;
use crate::soak::state::{Corners, corners};
use crate::{Area, Cells, Count, Density, Error, Result, Simulation};

/// The arguments of one call of [`Cells::density`].
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Query {
    area: Corners,
    scale: u32,
}

impl Query {
    pub fn new(area: Area, scale: u32) -> Self {
        Self { area: corners(area), scale }
    }

    fn area(self) -> Area {
        Area::new(self.area[0], self.area[1])
    }

    fn empty(self) -> Result<Density> {
        Density::new(self.area(), self.scale)
    }
}

#[derive(Serialize, Deserialize)]
struct Answer {
    query: Query,
    /// The counts, rounded up. A count of more than 2^64 cells is as bright as one of 2^64.
    counts: Vec<u64>,
    hull: Option<Corners>,
    is_exact: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Picture {
    pub generation: Text<Count>,
    answers: Vec<Answer>,
}

impl Picture {
    pub fn of(simulation: &Simulation, queries: &[Query]) -> Result<Self> {
        /// These are far more than a terminal needs.
        const MOST_QUERIES: usize = 4;
        const MOST_SQUARES: u128 = 1 << 22;
        let answer = |&query: &Query| {
            if query.area().coarsened([query.scale.min(Density::MOST_SCALE); 3]).volume()
                > MOST_SQUARES
            {
                return Err(Error::limit("the picture is too large"));
            }
            let density = simulation.density(query.area(), query.scale)?;
            let counts = density.counts().iter().map(|count| count.ceil() as u64).collect();
            Ok(Answer {
                query,
                counts,
                hull: density.hull.map(corners),
                is_exact: density.is_exact(),
            })
        };
        let answers = queries.iter().take(MOST_QUERIES).map(answer).collect::<Result<_>>()?;
        Ok(Self { generation: Text(simulation.generation().clone()), answers })
    }

    /// Adds the picture of another rank's cells.
    pub fn joined(mut self, other: Self) -> Self {
        for (own, other) in self.answers.iter_mut().zip(other.answers) {
            own.counts
                .iter_mut()
                .zip(other.counts)
                .for_each(|(own, other)| *own = own.saturating_add(other));
            let hulls =
                [own.hull, other.hull].into_iter().flatten().map(|[min, max]| Area::new(min, max));
            own.hull = hulls.reduce(Area::hull).map(corners);
            own.is_exact &= other.is_exact;
        }
        self
    }

    /// The answer to `query`. If the camera has moved since the soak was asked, it is made from the
    /// last answer, so that the screen is not blank until the next picture comes.
    pub fn density(&self, query: Query) -> Result<Density> {
        let mut density = query.empty()?;
        let exact = self.answers.iter().find(|answer| answer.query == query);
        let Some(answer) = exact.or(self.answers.last()) else { return Ok(density) };
        let source = answer.query.empty()?.counts;
        let count_at = |index: usize| answer.counts.get(index).map_or(0.0, |&count| count as f64);
        if source.scale <= query.scale {
            (0..source.values.len())
                .for_each(|index| density.add(source.corner(index), count_at(index)));
        } else {
            for index in 0..density.counts().len() {
                let corner = density.counts.corner(index);
                density.add(corner, source.index(corner).map_or(0.0, count_at));
            }
        }
        if exact.is_some() {
            density.hull = answer.hull.map(|[min, max]| Area::new(min, max));
        }
        if exact.is_none() || !answer.is_exact {
            density.mark_as_estimate();
        }
        Ok(density)
    }
}
