//! A game or a tournament, as text and as JSON.

use std::time::Duration;

use lifebench::games::rail::{Board, Dealt, Estimate, Game, Standings};
use lifebench::graph::Vertex;
use serde_json::{Value, json};

use crate::output::{aligned, merged};

pub struct Report<'a> {
    pub board: &'a Board,
    pub names: [&'a str; 2],
    pub standings: Standings,
    /// The game, if there was only one.
    pub game: Option<Game>,
    pub verified: Option<bool>,
    pub time: Duration,
    pub load_time: Duration,
}

type Lines = Vec<(String, String)>;

pub fn names(board: &Board, cities: [Vertex; 2]) -> [&str; 2] {
    cities.map(|city| board.cities()[city as usize].as_str())
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let mut json = json!({
            "games": self.standings.games(),
            "players": ([0, 1].map(|player| self.player_json(player))),
            "draws": self.standings.draws(),
            "draw_rate_interval": self.standings.draw_rate().interval,
            "digest": self.digest(),
        });
        if let Some(game) = &self.game {
            let claim = |(index, &route): (usize, &usize)| {
                let route = &self.board.routes()[route];
                let ([from, to], player) = (names(self.board, route.cities), game.player_of(index));
                let (length, points) = (route.length, route.points());
                json!({ "player": player, "from": from, "to": to, "length": length, "points": points })
            };
            json["moves"] = game.moves.iter().enumerate().map(claim).collect();
        }
        if let Some(verified) = self.verified {
            json["verified"] = verified.into();
        }
        let (seconds, load_seconds) = (self.time.as_secs_f64(), self.load_time.as_secs_f64());
        merged(json, json!({ "seconds": seconds, "load_seconds": load_seconds }))
    }

    fn player_json(&self, player: usize) -> Value {
        let standings = &self.standings;
        let mut json = json!({
            "strategy": self.names[player],
            "wins": standings.wins(player),
            "win_rate_interval": standings.win_rate(player).interval,
            "mean_score": standings.mean_score(player).value,
            "mean_score_interval": standings.mean_score(player).interval,
            "tickets_dealt": standings.tickets_dealt(player),
            "tickets_completed": standings.tickets_completed(player),
        });
        if let Some(hand) = self.game.as_ref().map(|game| &game.hands[player]) {
            let ticket = |dealt: &Dealt| {
                let ticket = self.board.tickets()[dealt.ticket];
                let ([from, to], points) = (names(self.board, ticket.cities), ticket.points);
                json!({ "from": from, "to": to, "points": points, "completed": dealt.is_complete })
            };
            json["route_points"] = hand.route_points.into();
            json["tickets"] = hand.tickets.iter().map(ticket).collect();
        }
        json
    }

    pub fn text(&self) -> String {
        let (mut parts, mut lines) = (Vec::new(), Lines::new());
        if let Some(game) = &self.game {
            parts.push(self.moves(game));
            parts.extend([0, 1].map(|player| self.hand(game, player)));
            let winner = game.winner().map(|player| self.label(player));
            lines.push(("winner".into(), winner.unwrap_or_else(|| "none: a draw".into())));
        } else {
            parts.extend([0, 1].map(|player| self.totals(player)));
            let standings = &self.standings;
            lines.push(("games".into(), standings.games().to_string()));
            lines.push(("draws".into(), share(standings.draws(), standings.draw_rate())));
        }
        lines.push(("digest".into(), self.digest()));
        let verified = self.verified.map(|is_right| if is_right { "yes" } else { "no" });
        lines.extend(verified.map(|text| ("verified".into(), text.into())));
        let Self { time, load_time, .. } = self;
        lines.push(("time".into(), format!("{time:.2?} playing, {load_time:.2?} loading")));
        parts.push(aligned("", lines));
        parts.join("\n\n")
    }

    fn digest(&self) -> String {
        format!("{:016x}", self.standings.digest())
    }

    fn label(&self, player: usize) -> String {
        format!("player {} ({})", player + 1, self.names[player])
    }

    fn moves(&self, game: &Game) -> String {
        let digits = game.moves.len().to_string().len();
        let line = |(index, &route): (usize, &usize)| {
            let route = &self.board.routes()[route];
            let cities = names(self.board, route.cities).join(" - ");
            let who = format!("{:digits$}. {}", index + 1, self.label(game.player_of(index)));
            (who, format!("{cities}, length {}: +{}", route.length, route.points()))
        };
        aligned("", game.moves.iter().enumerate().map(line))
    }

    fn hand(&self, game: &Game, player: usize) -> String {
        let hand = &game.hands[player];
        let tickets = hand.tickets.iter().map(|dealt| {
            let ticket = self.board.tickets()[dealt.ticket];
            let outcome = if dealt.is_complete { "completed: +" } else { "failed: -" };
            let cities = names(self.board, ticket.cities).join(" - ");
            ("ticket", format!("{cities}, {outcome}{}", ticket.points))
        });
        let points = [("routes", hand.route_points), ("score", hand.score())];
        let lines = tickets.chain(points.map(|(name, points)| (name, points.to_string())));
        format!("{}\n{}", self.label(player), aligned("  ", lines))
    }

    fn totals(&self, player: usize) -> String {
        let standings = &self.standings;
        let (completed, dealt) =
            (standings.tickets_completed(player), standings.tickets_dealt(player));
        let lines = [
            ("wins", share(standings.wins(player), standings.win_rate(player))),
            ("mean score", spell(standings.mean_score(player), |score| format!("{score:.2}"))),
            ("tickets", format!("{completed} of {dealt} completed")),
        ];
        format!("{}\n{}", self.label(player), aligned("  ", lines))
    }
}

fn share(count: u64, rate: Estimate) -> String {
    format!("{count}, or {}", spell(rate, |rate| format!("{:.1}%", rate * 100.0)))
}

fn spell(estimate: Estimate, number: fn(f64) -> String) -> String {
    let interval =
        estimate.interval.map(|ends| format!(" (95% CI {})", ends.map(number).join(" to ")));
    number(estimate.value) + &interval.unwrap_or_default()
}
