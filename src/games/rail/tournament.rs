//! Many games, on every thread.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Board, Player, Standings, Table};
use crate::Control;
use crate::common::error::{Error, Result};
use crate::graph::BellmanFordKernel;

/// A thread takes so many games at a time.
const BATCH: u64 = 32;

/// A board, two players and a seed, which together fix an endless series of games.
#[derive(Clone, Copy)]
pub struct Tournament<'a> {
    pub(super) board: &'a Board,
    pub(super) players: [&'a dyn Player; 2],
    pub(super) seed: u64,
    pub(super) kernel: BellmanFordKernel,
}

impl<'a> Tournament<'a> {
    /// The games are the same on any threads, kernel and release.
    pub fn new(board: &'a Board, players: [&'a dyn Player; 2], seed: u64) -> Self {
        Self { board, players, seed, kernel: BellmanFordKernel::Tarjan }
    }

    /// The same games, with paths from another kernel than Tarjan's.
    #[must_use]
    pub fn with_kernel(self, kernel: BellmanFordKernel) -> Self {
        Self { kernel, ..self }
    }

    /// A table at which to play single games.
    pub fn table(&self) -> Result<Table<'a>> {
        Table::new(*self)
    }

    /// Plays the first `games` in the current rayon pool, and counts them in `control`. It fails if
    /// that stops it.
    pub fn play(&self, games: u64, control: &Control) -> Result<Standings> {
        let standings = self.play_until_stopped(games, control)?;
        if standings.games() < games { Err(stopped()) } else { Ok(standings) }
    }

    /// Like [`Self::play`], but if `control` stops it, it returns the standings so far. Those are
    /// of the first [`Standings::games`] games, with none left out.
    pub fn play_until_stopped(&self, games: u64, control: &Control) -> Result<Standings> {
        // Threads share only this counter, which guards no other data.
        let next_batch = AtomicU64::new(0);
        let play_batches = |_| {
            // Small allocations of the caller's may share cache lines with its thread's table.
            let board = self.board.clone();
            let mut table = Tournament { board: &board, ..*self }.table()?;
            let mut standings = Standings::default();
            while !control.should_stop() {
                let first = next_batch.fetch_add(1, Relaxed).saturating_mul(BATCH).min(games);
                control.set_progress(first as f64);
                if first == games {
                    break;
                }
                for number in first..first.saturating_add(BATCH).min(games) {
                    // A failure leaves no batches for the other threads.
                    let give_up = |_: &Error| next_batch.store(games.div_ceil(BATCH), Relaxed);
                    standings.add(table.play(number).inspect_err(give_up)?);
                }
            }
            Ok(standings)
        };
        let tables = games.div_ceil(BATCH).min(rayon::current_num_threads() as u64) as usize;
        let each = (0..tables).into_par_iter().map(play_batches);
        each.try_reduce(Standings::default, |a, b| Ok(a.merged(b)))
    }

    /// Confirms `standings`: plays their games again on one thread with the textbook Bellman-Ford,
    /// has each scored by [`Game::verify`](super::Game::verify), and compares the totals.
    pub fn verify(&self, standings: &Standings, control: &Control) -> Result<()> {
        let mut table = self.with_kernel(BellmanFordKernel::Classic).table()?;
        let mut expected = Standings::default();
        for number in 0..standings.games() {
            if control.should_stop() {
                return Err(stopped());
            }
            control.set_progress(number as f64);
            let game = table.play(number)?;
            game.verify(self.board)?;
            expected.add(game);
        }
        if expected == *standings {
            Ok(())
        } else {
            Err(Error::invalid("the standings are not those of the games"))
        }
    }
}

fn stopped() -> Error {
    Error::limit("the tournament was stopped")
}

impl fmt::Debug for Tournament<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tournament")
            .field("players", &self.players.map(Player::name))
            .field("seed", &self.seed)
            .field("kernel", &self.kernel)
            .finish_non_exhaustive()
    }
}
