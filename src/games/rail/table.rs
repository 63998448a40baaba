//! Dealing, playing and scoring one game after another.

use super::{Dealt, Game, Tournament, Turn};
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::graph::dice::Dice;

/// Plays single games of a [`Tournament`]. With the built-in players and the default kernel, a game
/// allocates nothing.
#[derive(Debug)]
pub struct Table<'a> {
    tournament: Tournament<'a>,
    turn: Turn<'a>,
    deck: Vec<usize>,
}

impl<'a> Table<'a> {
    pub(super) fn new(tournament: Tournament<'a>) -> Result<Self> {
        let Tournament { board, kernel, .. } = tournament;
        let (mut game, tickets) = (Game::default(), board.tickets().len());
        game.moves.reserve(board.routes().len());
        game.hands.iter_mut().for_each(|hand| hand.tickets.reserve(tickets));
        let turn = Turn::new(board, kernel, game)?;
        Ok(Self { tournament, turn, deck: Vec::with_capacity(tickets) })
    }

    /// Plays the game with this number, which depends on no other. It fails if a player does, or
    /// chooses a route that is not free.
    pub fn play(&mut self, number: u64) -> Result<&Game> {
        let Tournament { board, players, seed, .. } = self.tournament;
        self.turn.game.number = number;
        self.turn.restart(Dice::new(seed).branch(number));
        self.deal();
        let turn = &mut self.turn;
        for index in 0..board.routes().len() {
            turn.player = turn.game.player_of(index);
            let player = players[turn.player];
            let route = player.choose(turn)?;
            if route >= board.routes().len() || turn.owner(route).is_some() {
                return Err(Error::invalid(format!(
                    "in game {number} the player {} chose route {route}, which is not free",
                    quoted(player.name())
                )));
            }
            turn.claim(route);
            turn.game.hands[turn.player].route_points += i64::from(board.routes()[route].points());
        }
        (0..2).try_for_each(|player| self.score_tickets(player))?;
        Ok(&self.turn.game)
    }

    /// One ticket each in turn, so that a short deck is shared fairly.
    fn deal(&mut self) {
        let Self { tournament, turn, deck } = self;
        deck.clear();
        deck.extend(0..tournament.board.tickets().len());
        for hand in &mut turn.game.hands {
            hand.tickets.clear();
            (hand.route_points, hand.ticket_points) = (0, 0);
        }
        let wanted = tournament.players.map(|player| player.tickets().min(deck.len()));
        for index in 0..2 * wanted[0].max(wanted[1]) {
            let player = turn.game.player_of(index);
            if index / 2 < wanted[player] && !deck.is_empty() {
                let ticket = deck.swap_remove(turn.random_below(deck.len()));
                turn.game.hands[player].tickets.push(Dealt { ticket, is_complete: false });
            }
        }
    }

    fn score_tickets(&mut self, player: usize) -> Result<()> {
        let turn = &mut self.turn;
        turn.player = player;
        for index in 0..turn.game.hands[player].tickets.len() {
            let ticket = turn.board().tickets()[turn.game.hands[player].tickets[index].ticket];
            let is_complete = turn.has_joined(ticket.cities)?;
            let hand = &mut turn.game.hands[player];
            hand.tickets[index].is_complete = is_complete;
            hand.ticket_points += i64::from(ticket.points) * if is_complete { 1 } else { -1 };
        }
        Ok(())
    }
}
