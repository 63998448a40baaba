//! The population in the status line.

use std::time::{Duration, Instant};

use lifebench::{Area, Cells, Density};

use super::world::brief;

/// Counting may read the whole universe, so in play a large one is only sampled, as its picture is.
#[derive(Default)]
pub struct Census {
    counted: Option<String>,
    estimated: Option<String>,
    /// The last count took less time than a sample would.
    is_cheap: bool,
}

impl Census {
    /// The cells have changed.
    pub fn forget(&mut self) {
        (self.counted, self.estimated) = (None, None);
    }

    /// An estimate has `~` before it.
    pub fn read(&mut self, cells: &dyn Cells, at_rest: bool) -> String {
        const CHEAP: Duration = Duration::from_millis(5);
        if let Some(counted) = &self.counted {
            return counted.clone();
        }
        if !at_rest && !self.is_cheap {
            self.estimated = self.estimated.take().or_else(|| estimate(cells));
            if let Some(estimated) = &self.estimated {
                return estimated.clone();
            }
        }
        let start = Instant::now();
        let population = cells.population().map_or("unknown".into(), |count| brief(&count));
        self.is_cheap = start.elapsed() < CHEAP;
        self.counted.insert(population).clone()
    }
}

/// `None` if the cells are so few that they need no sample.
fn estimate(cells: &dyn Cells) -> Option<String> {
    let density = cells.density(Area::EVERYWHERE, Density::MOST_SCALE).ok()?;
    (!density.is_exact()).then(|| format!("~{:.2e}", density.counts().iter().sum::<f64>()))
}
