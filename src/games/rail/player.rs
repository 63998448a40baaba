//! The strategies.

use super::Turn;
use crate::common::error::Result;
use crate::common::names::find_by_name;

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
