//! Playing games: one at a time with a [`GameRunner`], or many in parallel as a [`Tournament`].

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Board, Dealt, Game, Player, Standings, Turn};
use crate::Control;
use crate::common::error::{Error, Result};
use crate::common::random::RandomStream;
use crate::common::text::quoted;
use crate::graph::BellmanFordKernel;

/// The number of games that a thread takes at a time.
const BATCH: u64 = 32;

/// A board, two players and a seed, which together fix an endless series of games.
#[derive(Clone, Copy)]
pub struct Tournament<'a> {
    board: &'a Board,
    players: [&'a dyn Player; 2],
    seed: u64,
    kernel: BellmanFordKernel,
}

impl<'a> Tournament<'a> {
    /// Sets up a tournament. Its games are the same for any number of threads, any kernel and any
    /// release.
    pub fn new(board: &'a Board, players: [&'a dyn Player; 2], seed: u64) -> Self {
        Self { board, players, seed, kernel: BellmanFordKernel::Tarjan }
    }

    /// Makes the players find paths with `kernel`. The default is [`BellmanFordKernel::Tarjan`].
    #[must_use]
    pub fn with_kernel(self, kernel: BellmanFordKernel) -> Self {
        Self { kernel, ..self }
    }

    /// Returns a runner that plays single games of this tournament.
    pub fn runner(&self) -> Result<GameRunner<'a>> {
        let (board, tickets) = (self.board, self.board.tickets().len());
        let mut game = Game::default();
        game.moves.reserve(board.routes().len());
        game.hands.iter_mut().for_each(|hand| hand.tickets.reserve(tickets));
        let turn = Turn::new(board, self.kernel, game)?;
        Ok(GameRunner { tournament: *self, turn, deck: Vec::with_capacity(tickets) })
    }

    /// Plays the first `games` games in the current rayon pool, and reports their number to
    /// `control` as progress. It fails if `control` stops it.
    pub fn play(&self, games: u64, control: &Control) -> Result<Standings> {
        let standings = self.play_until_stopped(games, control)?;
        if standings.games() < games { Err(stopped()) } else { Ok(standings) }
    }

    /// Like [`Self::play`], but if `control` stops it, it returns the standings so far. They cover
    /// the first [`Standings::games`] games, with none left out.
    pub fn play_until_stopped(&self, games: u64, control: &Control) -> Result<Standings> {
        // Threads share only this counter, which guards no other data.
        let next_batch = AtomicU64::new(0);
        let play_batches = |_| {
            // Each thread reads its own copy of the board. The original's small allocations may
            // share cache lines with data that another thread's runner writes.
            let board = self.board.clone();
            let mut runner = Tournament { board: &board, ..*self }.runner()?;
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
                    standings.add(runner.play(number).inspect_err(give_up)?);
                }
            }
            Ok(standings)
        };
        let runners = games.div_ceil(BATCH).min(rayon::current_num_threads() as u64) as usize;
        let each = (0..runners).into_par_iter().map(play_batches);
        each.try_reduce(Standings::default, |a, b| Ok(a.merged(b)))
    }

    /// Confirms `standings`: plays their games again on one thread with the textbook Bellman-Ford,
    /// has each scored by [`Game::verify`], and compares the totals.
    pub fn verify(&self, standings: &Standings, control: &Control) -> Result<()> {
        let mut runner = self.with_kernel(BellmanFordKernel::Classic).runner()?;
        let mut expected = Standings::default();
        for number in 0..standings.games() {
            if control.should_stop() {
                return Err(stopped());
            }
            control.set_progress(number as f64);
            let game = runner.play(number)?;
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

/// Plays single games of a [`Tournament`]. With the built-in players and the default kernel, a game
/// allocates nothing.
#[derive(Debug)]
pub struct GameRunner<'a> {
    tournament: Tournament<'a>,
    turn: Turn<'a>,
    deck: Vec<usize>,
}

impl<'a> GameRunner<'a> {
    /// Plays the game with this number, which depends on no other. It fails if a player does, or
    /// chooses a route that is not free.
    pub fn play(&mut self, number: u64) -> Result<&Game> {
        let Tournament { board, players, seed, .. } = self.tournament;
        self.turn.game.number = number;
        self.turn.restart(RandomStream::new(seed).substream(number));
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

    /// Deals one ticket to each player in turn, so that a short deck is shared fairly.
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
