//! The totals of many games, and their confidence intervals.
//!
//! The totals are exact integers, so the order in which games are added does not matter.

use super::Game;

/// 95% of a normal distribution lies within this many standard deviations of its mean.
const Z: f64 = 1.959_963_984_540_054;

/// The totals of a tournament. Methods that take a `player` panic unless it is 0 or 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Standings {
    games: u64,
    digest: u64,
    players: [PlayerTotals; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct PlayerTotals {
    wins: u64,
    tickets_dealt: u64,
    tickets_completed: u64,
    scores: i128,
    squared_scores: i128,
}

/// A mean or a proportion from a sample of games, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The value in the sample, or 0 if there were no games.
    pub value: f64,
    /// The low and the high end of the interval, or `None` for fewer than two games.
    pub interval: Option<[f64; 2]>,
}

impl Standings {
    /// Adds `game` to the totals.
    pub fn add(&mut self, game: &Game) {
        self.games += 1;
        self.digest = self.digest.wrapping_add(game.digest());
        for (player, (totals, hand)) in self.players.iter_mut().zip(&game.hands).enumerate() {
            totals.wins += u64::from(game.winner() == Some(player));
            totals.tickets_dealt += hand.tickets.len() as u64;
            totals.tickets_completed +=
                hand.tickets.iter().filter(|t| t.is_complete).count() as u64;
            totals.scores += i128::from(hand.score());
            totals.squared_scores += i128::from(hand.score()).pow(2);
        }
    }

    pub(super) fn merged(mut self, other: Self) -> Self {
        self.games += other.games;
        self.digest = self.digest.wrapping_add(other.digest);
        for (totals, more) in self.players.iter_mut().zip(other.players) {
            totals.wins += more.wins;
            totals.tickets_dealt += more.tickets_dealt;
            totals.tickets_completed += more.tickets_completed;
            totals.scores += more.scores;
            totals.squared_scores += more.squared_scores;
        }
        self
    }

    /// How many games there were.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// A hash of every game's moves and scores, which stays the same between releases.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The games that a player won.
    pub fn wins(&self, player: usize) -> u64 {
        self.players[player].wins
    }

    /// The games with equal scores.
    pub fn draws(&self) -> u64 {
        self.games - self.wins(0) - self.wins(1)
    }

    /// The tickets that a player held, over all games.
    pub fn tickets_dealt(&self, player: usize) -> u64 {
        self.players[player].tickets_dealt
    }

    /// The tickets that a player completed, over all games.
    pub fn tickets_completed(&self, player: usize) -> u64 {
        self.players[player].tickets_completed
    }

    /// The share of games that a player won, with Wilson's interval.
    pub fn win_rate(&self, player: usize) -> Estimate {
        self.proportion(self.wins(player))
    }

    /// The share of games that were drawn, with Wilson's interval.
    pub fn draw_rate(&self) -> Estimate {
        self.proportion(self.draws())
    }

    /// A player's mean score, with Student's interval.
    pub fn mean_score(&self, player: usize) -> Estimate {
        let PlayerTotals { scores, squared_scores, .. } = self.players[player];
        let games = self.games.max(1) as f64;
        let value = scores as f64 / games;
        let interval = (self.games > 1).then(|| {
            let variance = (squared_scores as f64 - scores as f64 * value).max(0.0) / (games - 1.0);
            let margin = student_quantile(self.games - 1) * (variance / games).sqrt();
            [value - margin, value + margin]
        });
        Estimate { value, interval }
    }

    fn proportion(&self, count: u64) -> Estimate {
        let games = self.games.max(1) as f64;
        let (value, correction) = (count as f64 / games, Z * Z / games);
        let margin = (correction * value * (1.0 - value) + correction * correction / 4.0).sqrt();
        let end = |margin: f64| {
            ((value + correction / 2.0 + margin) / (1.0 + correction)).clamp(0.0, 1.0)
        };
        let interval = [end(-margin).min(value), end(margin).max(value)];
        Estimate { value, interval: (self.games > 1).then_some(interval) }
    }
}

/// The 97.5% quantile of Student's t-distribution, to about four digits. It comes from a table for
/// up to four degrees of freedom, and from the Cornish-Fisher series for more.
fn student_quantile(degrees: u64) -> f64 {
    match degrees {
        ..=4 => [12.7062, 4.3027, 3.1824, 2.7764][degrees as usize - 1],
        _ => {
            let terms = [1.5895, 2.5558, 2.8225, 2.3723, Z];
            terms.into_iter().fold(0.0, |sum, term| sum / degrees as f64 + term)
        }
    }
}
