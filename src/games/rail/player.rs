//! The strategies.

use std::fmt;

use super::{Board, Game, Ticket};
use crate::Control;
use crate::common::error::Result;
use crate::common::names::find_by_name;
use crate::graph::random::RandomStream;
use crate::graph::{
    Arcs, BellmanFord, BellmanFordKernel, Bfs, BfsKernel, Distances, Outcome, Tree, Vertex,
};

/// A strategy. It takes `&self` because one player sits at many tables at once. All that it may
/// want to remember is in the [`Turn`], and so a seed fixes the result on any number of threads.
pub trait Player: Sync {
    /// The name in reports.
    fn name(&self) -> &str;

    /// How many tickets it is dealt, if the deck lasts.
    fn tickets(&self) -> usize {
        0
    }

    /// The number of the free route to claim. There is at least one.
    fn choose(&self, turn: &mut Turn<'_>) -> Result<usize>;
}

/// `random`: claims a free route at random, and holds no tickets.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomPlayer;

impl Player for RandomPlayer {
    fn name(&self) -> &str {
        "random"
    }

    fn choose(&self, turn: &mut Turn<'_>) -> Result<usize> {
        let index = turn.random_below(turn.free_routes().len());
        Ok(turn.free_routes()[index])
    }
}

/// `tickets`: holds three, and claims the first free route on the shortest path of the first that is
/// open. With none open it plays at random.
#[derive(Clone, Copy, Debug, Default)]
pub struct TicketsPlayer;

impl Player for TicketsPlayer {
    fn name(&self) -> &str {
        "tickets"
    }

    fn tickets(&self) -> usize {
        3
    }

    fn choose(&self, turn: &mut Turn<'_>) -> Result<usize> {
        if let Some(ticket) = turn.open_ticket()?
            && let Some(&[first, ..]) = turn.missing_routes(ticket.cities)?
        {
            return Ok(first);
        }
        RandomPlayer.choose(turn)
    }
}

/// The player called `random` or `tickets`.
pub fn built_in_player(name: &str) -> Result<&'static dyn Player> {
    let players: [&'static dyn Player; 2] = [&RandomPlayer, &TicketsPlayer];
    find_by_name(players, |player| player.name(), name)
}

/// What a [`Player`] may know and ask. No search here allocates.
pub struct Turn<'a> {
    board: &'a Board,
    pub(super) game: Game,
    /// The player to move.
    pub(super) player: usize,
    states: [PlayerState<'a>; 2],
    free: Vec<usize>,
    /// Where each free route is in `free`.
    free_index: Vec<usize>,
    searches: Searches<'a>,
    random: RandomStream,
    draws: u64,
}

struct PlayerState<'a> {
    own: MaskedBoard<'a>,
    /// The free routes and its own.
    usable: MaskedBoard<'a>,
    /// So many of its first tickets are complete or abandoned, and either is for good.
    closed_tickets: usize,
    /// The free routes on a shortest path between `planned`. Routes are only ever taken away, so the
    /// path stays the shortest until the opponent cuts it.
    plan: Vec<usize>,
    planned: Option<[Vertex; 2]>,
}

impl<'a> Turn<'a> {
    /// The board.
    pub fn board(&self) -> &'a Board {
        self.board
    }

    /// The player to move: 0 or 1.
    pub fn player(&self) -> usize {
        self.player
    }

    /// The routes claimed so far, in order. The last is the opponent's.
    pub fn moves(&self) -> &[usize] {
        &self.game.moves
    }

    /// The routes that can be claimed, in no useful order.
    pub fn free_routes(&self) -> &[usize] {
        &self.free
    }

    /// The player who has claimed a route, if either has.
    pub fn owner(&self, route: usize) -> Option<usize> {
        self.states.iter().position(|state| state.own.is_open.get(route) == Some(&true))
    }

    /// The player's tickets, in the order of dealing.
    pub fn tickets(&self) -> impl ExactSizeIterator<Item = Ticket> {
        self.game.hands[self.player].tickets.iter().map(|dealt| self.board.tickets()[dealt.ticket])
    }

    /// The first of the player's tickets that is not complete, and still has a path.
    pub fn open_ticket(&mut self) -> Result<Option<Ticket>> {
        loop {
            let closed = self.states[self.player].closed_tickets;
            let Some(ticket) = self.tickets().nth(closed) else { return Ok(None) };
            if !self.has_joined(ticket.cities)? && self.missing_routes(ticket.cities)?.is_some() {
                return Ok(Some(ticket));
            }
            self.states[self.player].closed_tickets += 1;
        }
    }

    /// Whether the player's own routes join two cities.
    pub fn has_joined(&mut self, [from, to]: [Vertex; 2]) -> Result<bool> {
        Ok(self.searches.steps(&self.states[self.player].own, &[from])?.reaches(to))
    }

    /// The free routes, in order, on the shortest path between two cities over the free routes and
    /// the player's own. `None` if there is no path.
    pub fn missing_routes(&mut self, cities @ [from, to]: [Vertex; 2]) -> Result<Option<&[usize]>> {
        let state = &mut self.states[self.player];
        if state.planned != Some(cities) {
            let tree = self.searches.shortest_paths(&state.usable, &[from])?;
            if !tree.contains(to) {
                return Ok(None);
            }
            state.plan.clear();
            let mut city = to;
            while let Some(before) = tree.parent(city) {
                let route = self.board.route_between(before, city);
                state.plan.extend(route.filter(|&route| !state.own.is_open[route]));
                city = before;
            }
            state.plan.reverse();
            state.planned = Some(cities);
        }
        Ok(Some(&state.plan))
    }

    /// A random number below `count`, or 0 if that is 0. It is fixed by the seed and the game.
    pub fn random_below(&mut self, count: usize) -> usize {
        self.draws += 1;
        self.random.index(self.draws - 1, count)
    }

    pub(super) fn new(board: &'a Board, kernel: BellmanFordKernel, game: Game) -> Result<Self> {
        let state = || PlayerState {
            own: MaskedBoard::whole(board),
            usable: MaskedBoard::whole(board),
            closed_tickets: 0,
            plan: Vec::with_capacity(board.cities().len()),
            planned: None,
        };
        Ok(Self {
            board,
            game,
            player: 0,
            states: [state(), state()],
            free: Vec::with_capacity(board.routes().len()),
            free_index: Vec::with_capacity(board.routes().len()),
            searches: Searches::new(board, kernel)?,
            random: RandomStream::new(0),
            draws: 0,
        })
    }

    /// Frees every route.
    pub(super) fn restart(&mut self, random: RandomStream) {
        (self.random, self.draws) = (random, 0);
        self.game.moves.clear();
        for list in [&mut self.free, &mut self.free_index] {
            list.clear();
            list.extend(0..self.board.routes().len());
        }
        for state in &mut self.states {
            state.own.is_open.fill(false);
            state.usable.is_open.fill(true);
            (state.closed_tickets, state.planned) = (0, None);
        }
    }

    /// Gives a free route to the player to move.
    pub(super) fn claim(&mut self, route: usize) {
        let place = self.free_index[route];
        self.free_index[self.free[self.free.len() - 1]] = place;
        self.free.swap_remove(place);
        self.game.moves.push(route);

        let state = &mut self.states[self.player];
        state.own.is_open[route] = true;
        state.plan.retain(|&missing| missing != route);
        let opponent = &mut self.states[1 - self.player];
        opponent.usable.is_open[route] = false;
        if opponent.plan.contains(&route) {
            opponent.planned = None;
        }
    }
}

impl fmt::Debug for Turn<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("player", &self.player)
            .field("game", &self.game)
            .finish_non_exhaustive()
    }
}

/// A board with some routes masked.
struct MaskedBoard<'a> {
    board: &'a Board,
    /// By route.
    is_open: Vec<bool>,
}

impl<'a> MaskedBoard<'a> {
    fn whole(board: &'a Board) -> Self {
        Self { board, is_open: vec![true; board.routes().len()] }
    }
}

impl Arcs for MaskedBoard<'_> {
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
struct Searches<'a> {
    bfs: Box<dyn Bfs<MaskedBoard<'a>>>,
    steps: Distances<u32>,
    bellman_ford: Box<dyn BellmanFord<MaskedBoard<'a>>>,
    lengths: Distances<i64>,
    tree: Tree,
    control: Control,
}

impl<'a> Searches<'a> {
    fn new(board: &'a Board, kernel: BellmanFordKernel) -> Result<Self> {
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
            (MaskedBoard::whole(board), Vec::from_iter(0..board.vertex_count() as Vertex));
        searches.steps(&whole, &all)?;
        searches.shortest_paths(&whole, &all)?;
        Ok(searches)
    }

    fn steps(&mut self, board: &MaskedBoard<'a>, from: &[Vertex]) -> Result<&Distances<u32>> {
        self.bfs.search(board, from, &mut self.steps)?;
        Ok(&self.steps)
    }

    fn shortest_paths(&mut self, board: &MaskedBoard<'a>, from: &[Vertex]) -> Result<&Tree> {
        let outcome = self.bellman_ford.search(board, from, &mut self.lengths, &self.control)?;
        debug_assert_eq!(outcome, Outcome::Settled, "every length is positive");
        self.tree.rebuild(board, &self.lengths)?;
        Ok(&self.tree)
    }
}
