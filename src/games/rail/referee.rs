//! Scoring a game again from its moves, without the table or any kernel.

use std::collections::HashSet;

use super::{Board, Game, Hand, Route};
use crate::common::error::{Error, Result};
use crate::graph::Vertex;

impl Game {
    /// Proves that every route was claimed once, that no ticket was dealt twice, and that the
    /// points and completed tickets follow from the moves. The error says what does not hold.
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

    // Cities are joined if they have the same leader.
    let mut leaders = Vec::from_iter(0..board.cities().len());
    for route in routes {
        let [a, b] = route.cities.map(|city| leader(&mut leaders, city));
        leaders[a] = b;
    }
    let mut ticket_points = 0;
    for dealt in &hand.tickets {
        let ticket = board.tickets()[dealt.ticket];
        let [a, b] = ticket.cities.map(|city| leader(&mut leaders, city));
        require(dealt.is_complete == (a == b), "a ticket is wrongly complete, or wrongly failed")?;
        ticket_points += if a == b { i64::from(ticket.points) } else { -i64::from(ticket.points) };
    }
    require(hand.ticket_points == ticket_points, "the ticket points are wrong")
}

fn leader(leaders: &mut [usize], city: Vertex) -> usize {
    let mut at = city as usize;
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}

fn require(holds: bool, flaw: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(flaw) }
}
