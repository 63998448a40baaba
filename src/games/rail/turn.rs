//! A game in progress, as the player to move sees it.

use std::fmt;

use super::network::{Network, Searches};
use super::{Board, Game, Ticket};
use crate::common::error::Result;
use crate::graph::dice::Dice;
use crate::graph::{BellmanFordKernel, Vertex};

/// What a [`Player`](super::Player) may know and ask. No search here allocates.
pub struct Turn<'a> {
    board: &'a Board,
    pub(super) game: Game,
    /// The player to move.
    pub(super) player: usize,
    seats: [Seat<'a>; 2],
    free: Vec<usize>,
    /// Where each free route is in `free`.
    places: Vec<usize>,
    searches: Searches<'a>,
    dice: Dice,
    throws: u64,
}

struct Seat<'a> {
    own: Network<'a>,
    /// The free routes and its own.
    usable: Network<'a>,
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
        self.seats.iter().position(|seat| seat.own.is_open.get(route) == Some(&true))
    }

    /// The player's tickets, in the order of dealing.
    pub fn tickets(&self) -> impl ExactSizeIterator<Item = Ticket> {
        self.game.hands[self.player].tickets.iter().map(|dealt| self.board.tickets()[dealt.ticket])
    }

    /// The first of the player's tickets that is not complete, and still has a path.
    pub fn open_ticket(&mut self) -> Result<Option<Ticket>> {
        loop {
            let closed = self.seats[self.player].closed_tickets;
            let Some(ticket) = self.tickets().nth(closed) else { return Ok(None) };
            if !self.has_joined(ticket.cities)? && self.missing_routes(ticket.cities)?.is_some() {
                return Ok(Some(ticket));
            }
            self.seats[self.player].closed_tickets += 1;
        }
    }

    /// Whether the player's own routes join two cities.
    pub fn has_joined(&mut self, [from, to]: [Vertex; 2]) -> Result<bool> {
        Ok(self.searches.steps(&self.seats[self.player].own, &[from])?.reaches(to))
    }

    /// The free routes, in order, on the shortest path between two cities over the free routes and
    /// the player's own. `None` if there is no path.
    pub fn missing_routes(&mut self, cities @ [from, to]: [Vertex; 2]) -> Result<Option<&[usize]>> {
        let seat = &mut self.seats[self.player];
        if seat.planned != Some(cities) {
            let tree = self.searches.shortest_paths(&seat.usable, &[from])?;
            if !tree.contains(to) {
                return Ok(None);
            }
            seat.plan.clear();
            let mut city = to;
            while let Some(before) = tree.parent(city) {
                let route = self.board.route_between(before, city);
                seat.plan.extend(route.filter(|&route| !seat.own.is_open[route]));
                city = before;
            }
            seat.plan.reverse();
            seat.planned = Some(cities);
        }
        Ok(Some(&seat.plan))
    }

    /// A random number below `count`, or 0 if that is 0. It is fixed by the seed and the game.
    pub fn random_below(&mut self, count: usize) -> usize {
        self.throws += 1;
        self.dice.throw(self.throws - 1, count)
    }

    pub(super) fn new(board: &'a Board, kernel: BellmanFordKernel, game: Game) -> Result<Self> {
        let seat = || Seat {
            own: Network::whole(board),
            usable: Network::whole(board),
            closed_tickets: 0,
            plan: Vec::with_capacity(board.cities().len()),
            planned: None,
        };
        Ok(Self {
            board,
            game,
            player: 0,
            seats: [seat(), seat()],
            free: Vec::with_capacity(board.routes().len()),
            places: Vec::with_capacity(board.routes().len()),
            searches: Searches::new(board, kernel)?,
            dice: Dice::new(0),
            throws: 0,
        })
    }

    /// Frees every route.
    pub(super) fn restart(&mut self, dice: Dice) {
        (self.dice, self.throws) = (dice, 0);
        self.game.moves.clear();
        for list in [&mut self.free, &mut self.places] {
            list.clear();
            list.extend(0..self.board.routes().len());
        }
        for seat in &mut self.seats {
            seat.own.is_open.fill(false);
            seat.usable.is_open.fill(true);
            (seat.closed_tickets, seat.planned) = (0, None);
        }
    }

    /// Gives a free route to the player to move.
    pub(super) fn claim(&mut self, route: usize) {
        let place = self.places[route];
        self.places[self.free[self.free.len() - 1]] = place;
        self.free.swap_remove(place);
        self.game.moves.push(route);

        let seat = &mut self.seats[self.player];
        seat.own.is_open[route] = true;
        seat.plan.retain(|&missing| missing != route);
        let opponent = &mut self.seats[1 - self.player];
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
