//! The part of a board that a player may use, and the searches of it.

use super::Board;
use crate::Control;
use crate::common::error::Result;
use crate::graph::{
    Arcs, BellmanFord, BellmanFordKernel, Bfs, BfsKernel, Distances, Outcome, Tree, Vertex,
};

/// A board with some routes masked.
pub struct Network<'a> {
    board: &'a Board,
    /// By route.
    pub is_open: Vec<bool>,
}

impl<'a> Network<'a> {
    pub fn whole(board: &'a Board) -> Self {
        Self { board, is_open: vec![true; board.routes().len()] }
    }
}

impl Arcs for Network<'_> {
    fn vertex_count(&self) -> usize {
        self.board.vertex_count()
    }

    #[inline]
    fn arcs(&self, tail: Vertex) -> impl Iterator<Item = (Vertex, i64)> {
        let links = self.board.links(tail).iter().filter(|link| self.is_open[link.route]);
        links.map(|link| (link.head, link.length.into()))
    }
}

/// Both kernels, and the memory that they answer in.
pub struct Searches<'a> {
    bfs: Box<dyn Bfs<Network<'a>>>,
    steps: Distances<u32>,
    bellman_ford: Box<dyn BellmanFord<Network<'a>>>,
    lengths: Distances<i64>,
    tree: Tree,
    control: Control,
}

impl<'a> Searches<'a> {
    pub fn new(board: &'a Board, kernel: BellmanFordKernel) -> Result<Self> {
        let mut searches = Self {
            // A board is too small to share out, and the threads have games of their own.
            bfs: BfsKernel::Queue.build(),
            steps: Distances::new(),
            bellman_ford: kernel.build(),
            lengths: Distances::new(),
            tree: Tree::default(),
            control: Control::new(),
        };
        // Starting from every city makes each queue as long as it can ever be, so that no search
        // in a game has to allocate.
        let (whole, all) =
            (Network::whole(board), Vec::from_iter(0..board.vertex_count() as Vertex));
        searches.steps(&whole, &all)?;
        searches.shortest_paths(&whole, &all)?;
        Ok(searches)
    }

    pub fn steps(&mut self, network: &Network<'a>, from: &[Vertex]) -> Result<&Distances<u32>> {
        self.bfs.search(network, from, &mut self.steps)?;
        Ok(&self.steps)
    }

    pub fn shortest_paths(&mut self, network: &Network<'a>, from: &[Vertex]) -> Result<&Tree> {
        let outcome = self.bellman_ford.search(network, from, &mut self.lengths, &self.control)?;
        debug_assert_eq!(outcome, Outcome::Settled, "every length is positive");
        self.tree.rebuild(network, &self.lengths)?;
        Ok(&self.tree)
    }
}
