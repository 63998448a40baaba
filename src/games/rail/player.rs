//! The [`Player`] trait, the built-in players, and the [`Turn`] through which they see a game.

use std::fmt;

use super::{Board, Game, Ticket};
use crate::Control;
use crate::common::error::Result;
use crate::common::names::find_by_name;
use crate::common::random::RandomStream;
use crate::graph::{
    Arcs, BellmanFord, BellmanFordKernel, Bfs, BfsKernel, Distances, Outcome, Tree, Vertex,
};

/// A strategy for the game.
///
/// Its methods take `&self`, because one player plays many games at once on different threads. All
/// the state of a game is in the [`Turn`], so a seed fixes the result on any number of threads.
pub trait Player: Sync {
    /// The name in reports.
    fn name(&self) -> &str;

    /// How many tickets the player is dealt, provided that the deck has enough.
    fn tickets(&self) -> usize {
        0
    }

    /// Returns the number of the route to claim, which must be free. At least one route is free.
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

/// `tickets`: holds three tickets. It takes the first that is [open](Turn::open_ticket), and claims
/// the first free route on that ticket's shortest path. If no ticket is open, it plays at random.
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

/// A game in progress, as the [`Player`] who is to move sees it. Its searches reuse their memory.
pub struct Turn<'a> {
    board: &'a Board,
    pub(super) game: Game,
    /// The player to move.
    pub(super) player: usize,
    states: [PlayerState<'a>; 2],
    free: Vec<usize>,
    /// For each free route, its index in `free`.
    free_index: Vec<usize>,
    searches: Searches<'a>,
    random: RandomStream,
    draws: u64,
}

struct PlayerState<'a> {
    /// The routes that the player has claimed.
    own: MaskedBoard<'a>,
    /// The free routes and the player's own.
    usable: MaskedBoard<'a>,
    /// How many of the player's tickets, counted from the first, are complete or impossible.
    /// Neither state can change again.
    closed_tickets: usize,
    /// The free routes on a shortest path between the two cities in `planned`. Usable routes are
    /// only ever taken away, so the path stays the shortest until the opponent claims one of them.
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

    /// The routes that can be claimed, in no particular order.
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

    /// A random number below `count`, or 0 if `count` is 0. The seed and the game's number fix the
    /// sequence of these numbers.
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

    /// Starts a new game, in which every route is free.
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

/// A board of which a search sees only some routes.
struct MaskedBoard<'a> {
    board: &'a Board,
    /// For each route, whether a search may use it.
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

/// A BFS kernel and a Bellman-Ford kernel, with reusable buffers for their results.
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
            // A board is too small to divide among threads, and each thread has its own games to
            // play.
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
