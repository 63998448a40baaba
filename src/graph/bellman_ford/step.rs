//! Choosing the step of delta-stepping, which is a power of two.
//!
//! If the step is too wide, distances spread through a range and keep falling, so that vertices are
//! scanned many times. If it is too narrow, each range has a vertex or two, and the time goes into
//! finding the next one. The first step comes from a sample of the arcs. After that it follows what
//! the search meets.

use std::ops::AddAssign;

use crate::common::random::RandomStream;
use crate::graph::{Arcs, Vertex};

/// The step is judged after this much work.
const WINDOW: usize = 4096;
/// Finding the next range costs about as much as this much work.
const RANGE_WORK: usize = 32;

/// A number of vertices and arcs.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub all: usize,
    /// The part that belongs to vertices whose distance fell again within their range.
    pub repeated: usize,
}

impl AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.all += more.all;
        self.repeated += more.repeated;
    }
}

pub struct Step {
    /// The step is 2^this.
    pub bits: u32,
    /// The work that may be repeated before the step is narrowed. A search earns it as it goes.
    allowance: isize,
    /// The work and the number of ranges since the step was last judged.
    window: Work,
    ranges: usize,
}

impl Step {
    fn new(bits: u32) -> Self {
        Self { bits, allowance: WINDOW as isize, window: Work::default(), ranges: 0 }
    }

    /// A step for which a vertex has one or two arcs that are lighter.
    ///
    /// It samples the heads of random vertices, because a search meets a vertex as often as it has
    /// arcs. `samples` is scratch memory for each weight and the number of arcs that it stands for.
    pub fn estimate<G: Arcs>(graph: &G, samples: &mut Vec<(i64, f32)>) -> Self {
        const ARCS_OF_EACH: usize = 16;
        if G::HAS_FLOAT_BITS {
            // For the bits of a float, a step of 2^48 is a sixteenth of a doubling.
            return Self::new(48);
        }
        let (vertices, random) = (graph.vertex_count(), RandomStream::new(0));
        let (draws, mut heads) = (vertices.div_ceil(256).min(64), 0.0);
        samples.clear();
        for draw in 0..draws as u64 {
            let tail = random.index(2 * draw, vertices) as Vertex;
            let arc = random.index(2 * draw + 1, graph.degree(tail).min(ARCS_OF_EACH));
            let Some(head) = graph.heads(tail).nth(arc) else { continue };
            let share = (graph.degree(head) as f32 / ARCS_OF_EACH as f32).max(1.0);
            samples.extend(graph.arcs(head).take(ARCS_OF_EACH).map(|(_, weight)| (weight, share)));
            heads += 1.0;
        }
        samples.sort_unstable_by_key(|&(weight, _)| weight);
        let mut lighter = 0.0;
        let step = samples.iter().find(|(_, share)| {
            lighter += share;
            lighter > 1.5 * heads
        });
        Self::new(step.or(samples.last()).map_or(0, |&(weight, _)| weight.max(1).ilog2()))
    }

    /// The last distance of the range in which `distance` lies.
    pub fn end_of_range(&self, distance: i64) -> i64 {
        distance | ((1 << self.bits) - 1)
    }

    /// The repeated work after which a range should be broken off, so that the step can be
    /// narrowed.
    pub fn patience(&self) -> usize {
        self.allowance.max(0) as usize + WINDOW
    }

    /// Takes the work of one range, and changes the step if need be.
    ///
    /// A step of 1 repeats no work, and the step does not grow while the allowance is overdrawn. So
    /// the whole search takes linear time.
    pub fn adapt(&mut self, work: Work) {
        self.window += work;
        self.ranges += 1;
        let (Work { all, repeated }, overhead) = (self.window, RANGE_WORK * self.ranges);
        if all + overhead < WINDOW {
            return;
        }
        self.allowance += (all - repeated + overhead) as isize / 2 - repeated as isize;
        if self.allowance < 0 && repeated > all / 4 * 3 {
            self.bits /= 2;
        } else if repeated > all / 3 + overhead {
            self.bits = self.bits.saturating_sub(1);
        } else if self.allowance >= 0 && overhead > all / 32 && overhead > repeated {
            self.bits = (self.bits + 1).min(62);
        }
        (self.window, self.ranges) = (Work::default(), 0);
    }
}
