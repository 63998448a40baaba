//! The record of a game.

use crate::common::random::mix;

/// Who was dealt what, every move, and the scores. The players are 0 and 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    /// Its place in the tournament, from 0. Player 0 starts the even games.
    pub number: u64,
    /// The routes in the order of claiming. The players take turns.
    pub moves: Vec<usize>,
    /// By player.
    pub hands: [Hand; 2],
}

/// One player's tickets and points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hand {
    /// In the order of dealing.
    pub tickets: Vec<Dealt>,
    /// The points of its routes.
    pub route_points: i64,
    /// The points of its completed tickets, less those of the others.
    pub ticket_points: i64,
}

/// A ticket in a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dealt {
    /// Its number on the board.
    pub ticket: usize,
    /// Whether the player's routes join its cities at the end.
    pub is_complete: bool,
}

impl Hand {
    /// All its points.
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
}
