//! The record of a finished game, and an independent check of its scores.

use std::collections::HashSet;

use super::{Board, Route};
use crate::common::error::{Error, Result};
use crate::common::random::mix;
use crate::graph::Vertex;

/// The tickets, moves and scores of one game. The players are numbered 0 and 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    /// The game's number in its tournament, from 0. Player 0 starts the even games.
    pub number: u64,
    /// The numbers of the routes, in the order in which they were claimed. The players alternate.
    pub moves: Vec<usize>,
    /// The tickets and points of each player.
    pub hands: [Hand; 2],
}

/// One player's tickets and points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hand {
    /// The player's tickets, in the order in which they were dealt.
    pub tickets: Vec<Dealt>,
    /// The points for the player's routes.
    pub route_points: i64,
    /// The points of the player's completed tickets, less those of the failed ones.
    pub ticket_points: i64,
}

/// A ticket in a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dealt {
    /// The ticket's index in [`Board::tickets`].
    pub ticket: usize,
    /// Whether the player's routes join its cities at the end.
    pub is_complete: bool,
}

impl Hand {
    /// The sum of the route points and the ticket points.
    pub fn score(&self) -> i64 {
        self.route_points + self.ticket_points
    }
}

impl Game {
    /// The player who makes the move with this index.
    pub fn player_of(&self, index: usize) -> usize {
        (self.number % 2) as usize ^ (index % 2)
    }

    /// The player with the higher score, or `None` in a draw.
    pub fn winner(&self) -> Option<usize> {
        let [first, second] = self.hands.each_ref().map(Hand::score);
        (first != second).then_some(usize::from(second > first))
    }

    pub(super) fn digest(&self) -> u64 {
        let moves = self.moves.iter().map(|&route| route as u64);
        moves.chain(self.hands.iter().map(|hand| hand.score() as u64)).fold(self.number, mix)
    }

    /// Checks that every route was claimed once, that no ticket was dealt twice, and that the
    /// points and completed tickets follow from the moves. The error says which of these fails. The
    /// check uses no kernel and none of the code that plays a game.
    pub fn verify(&self, board: &Board) -> Result<()> {
        let verdict = check(self, board);
        verdict.map_err(|flaw| Error::invalid(format!("in game {} {flaw}", self.number)))
    }
}

fn check(game: &Game, board: &Board) -> Result<(), &'static str> {
    let mut claimed = game.moves.clone();
    claimed.sort_unstable();
    require(claimed.into_iter().eq(0..board.routes().len()), "not every route is claimed once")?;

    let mut seen = HashSet::new();
    let mut dealt = game.hands.iter().flat_map(|hand| &hand.tickets).map(|dealt| dealt.ticket);
    let is_from_deck = dealt.all(|ticket| ticket < board.tickets().len() && seen.insert(ticket));
    require(is_from_deck, "a ticket is dealt twice, or is not in the deck")?;

    for (player, hand) in (0..).zip(&game.hands) {
        let own = game.moves.iter().skip(usize::from(game.number % 2 != player)).step_by(2);
        check_hand(hand, &Vec::from_iter(own.map(|&route| &board.routes()[route])), board)?;
    }
    Ok(())
}

fn check_hand(hand: &Hand, routes: &[&Route], board: &Board) -> Result<(), &'static str> {
    let route_points: i64 = routes.iter().map(|route| i64::from(route.points())).sum();
    require(hand.route_points == route_points, "the route points are wrong")?;

    // Union-find: two cities are joined if they have the same root.
    let mut parents = Vec::from_iter(0..board.cities().len());
    for route in routes {
        let [a, b] = route.cities.map(|city| find_root(&mut parents, city));
        parents[a] = b;
    }
    let mut ticket_points = 0;
    for dealt in &hand.tickets {
        let ticket = board.tickets()[dealt.ticket];
        let [a, b] = ticket.cities.map(|city| find_root(&mut parents, city));
        require(dealt.is_complete == (a == b), "a ticket is wrongly complete, or wrongly failed")?;
        ticket_points += if a == b { i64::from(ticket.points) } else { -i64::from(ticket.points) };
    }
    require(hand.ticket_points == ticket_points, "the ticket points are wrong")
}

fn find_root(parents: &mut [usize], city: Vertex) -> usize {
    let mut at = city as usize;
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}

fn require(holds: bool, flaw: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(flaw) }
}
