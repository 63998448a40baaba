//! The textbook breadth-first search, with a first-in first-out queue on one thread.
//!
//! It returns the level of each vertex, or `u32::MAX` if no path leads there. The same array tells
//! which vertices have been visited.

use std::collections::VecDeque;

use super::{Bfs, UNREACHED, Watch};
use crate::Control;
use crate::common::error::Result;
use crate::graph::{Arcs, Distances, Vertex};

#[derive(Default)]
pub struct Queue(VecDeque<Vertex>);

impl<G: Arcs> Bfs<G> for Queue {
    fn search(&mut self, graph: &G, sources: &[Vertex], found: &mut Distances<u32>) -> Result<()> {
        self.run(graph, sources, found.start(graph, sources)?, &mut Watch::new(None))
    }

    fn search_with(
        &mut self,
        graph: &G,
        sources: &[Vertex],
        found: &mut Distances<u32>,
        control: &Control,
    ) -> Result<()> {
        let watch = &mut Watch::new(Some(control));
        self.run(graph, sources, found.start(graph, sources)?, watch).inspect_err(|_| found.clear())
    }
}

impl Queue {
    pub(super) fn run(
        &mut self,
        graph: &impl Arcs,
        sources: &[Vertex],
        levels: &mut [u32],
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        self.0.clear();
        levels.fill(UNREACHED);
        for &source in sources {
            if std::mem::take(&mut levels[source as usize]) == UNREACHED {
                self.0.push_back(source);
            }
        }
        while let Some(tail) = self.0.pop_front() {
            watch.count(1)?;
            let level = levels[tail as usize] + 1;
            graph.heads(tail).for_each(|head| {
                if levels[head as usize] == UNREACHED {
                    levels[head as usize] = level;
                    self.0.push_back(head);
                }
            });
        }
        Ok(())
    }
}
