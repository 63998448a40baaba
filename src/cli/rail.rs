//! `lifebench rail`: plays one game or a tournament, or prints a shortest path.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use lifebench::games::rail::{
    Board, Dealt, Estimate, Game, Player, Standings, Tournament, built_in_player,
};
use lifebench::graph::{BellmanFordKernel, Vertex};
use lifebench::{Count, ErrorKind, MemoryLimit};
use serde_json::{Value, json};

use crate::args::parse_threads;
use crate::exit::Exit;
use crate::job::Job;
use crate::output::{self, aligned, merged};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The two players' strategies; each is `random` or `tickets`
    #[arg(long, value_name = "A,B", default_value = "tickets,random")]
    players: String,

    /// How many games to play; a single game is printed move by move
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_games)]
    #[arg(allow_negative_numbers = true)]
    games: u64,

    /// The seed for dealing and for random moves
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Print a shortest path between two cities instead of playing
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["players", "games", "verify", "kernel"])]
    route: Vec<String>,

    /// A CSV file of from,to,length[,colours], or - for standard input [default: the USA]
    #[arg(long, value_name = "FILE")]
    board: Option<OsString>,

    /// A CSV file of from,to,points, or - for standard input [default: the USA's]
    #[arg(long, value_name = "FILE")]
    tickets: Option<OsString>,

    /// Replay the games on one thread and recompute their scores; exit with 1 if anything differs
    #[arg(long)]
    verify: bool,

    /// The kernel of `sssp` that players find paths with; `lifebench list` names them
    #[arg(long, value_name = "NAME", default_value_t = BellmanFordKernel::Tarjan)]
    kernel: BellmanFordKernel,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,

    /// The most memory to use, such as 2G [default: three quarters of what the machine allows]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let players = args.players().context("--players")?;
    let start = Instant::now();
    let mut board = job.waiting("loading", || args.board())?;
    if let [from, to] = &args.route[..] {
        return print_route(&board, from, to, args.json).map(|()| Exit::Done);
    }
    prepare_for_play(&mut board, players)?;
    let load_time = start.elapsed();

    let tournament = Tournament::new(&board, players, args.seed).with_kernel(args.kernel);
    lifebench::thread_pool(args.threads.unwrap_or(0))?.install(|| {
        let start = Instant::now();
        job.begin_work();
        let (mut standings, mut game) = (Standings::default(), None);
        if args.games == 1 {
            standings.add(game.insert(tournament.runner()?.play(0)?.clone()));
        } else {
            let play = || tournament.play_until_stopped(args.games, &job.control);
            standings = job.counting(args.games, "games", play)?;
        }
        let time = start.elapsed();
        if job.is_interrupted() {
            output::note(format_args!("interrupted after {} games", standings.games()));
        }
        if standings.games() == 0 {
            return Ok(Exit::Interrupted);
        }
        let verify = || tournament.verify(&standings, &job.control);
        let proof = args.verify.then(|| job.counting(args.games, "games", verify));
        // A verification that a signal has cut short says nothing either way.
        let proof = proof.filter(|proof| {
            !proof.as_ref().is_err_and(|it| it.kind() == ErrorKind::Limit && job.is_interrupted())
        });
        let is_complete = standings.games() == args.games && proof.is_some() == args.verify;
        if let Some(Err(flaw)) = &proof {
            output::note(format_args!("error: the answer is wrong: {flaw}"));
        }
        let verified = proof.map(|proof| proof.is_ok());
        let names = players.map(Player::name);
        let report = Report { board: &board, names, standings, game, verified, time, load_time };
        job.print(match args.json {
            true => output::marked(report.json(), is_complete).to_string(),
            false => report.text(),
        });
        Ok(if verified == Some(false) { Exit::No } else { Exit::Done })
    })
}

impl Args {
    fn players(&self) -> Result<[&'static dyn Player; 2]> {
        let [first, second] = Vec::from_iter(self.players.split(',').map(str::trim))[..] else {
            bail!("name two, such as tickets,random");
        };
        Ok([built_in_player(first)?, built_in_player(second)?])
    }

    fn board(&self) -> Result<Board> {
        let is_stdin = |source: &Option<OsString>| source.as_ref().is_some_and(|name| name == "-");
        ensure!(
            !(is_stdin(&self.board) && is_stdin(&self.tickets)),
            "--board and --tickets cannot both read standard input"
        );
        let (mut board, memory) = (Board::usa(), self.memory.unwrap_or_default());
        if let Some(source) = &self.board {
            board = Board::new();
            output::warn(&board.load_routes(source, memory)?);
        }
        if let Some(source) = &self.tickets {
            output::warn(&board.load_tickets(source, memory)?);
        }
        Ok(board)
    }
}

fn parse_games(text: &str) -> Result<u64> {
    match text.parse::<Count>()?.to_u64() {
        Some(games @ 1..) => Ok(games),
        _ => bail!("it must be at least 1 and below 2^64"),
    }
}

/// Gives the board tickets if the players need some, and warns of anything unusual. A board without
/// its own gets the USA's, which suits an edited copy of the USA board.
fn prepare_for_play(board: &mut Board, players: [&dyn Player; 2]) -> Result<()> {
    let wanted = players[0].tickets() + players[1].tickets();
    if wanted > 0 && board.tickets().is_empty() {
        let usa = Board::usa();
        for ticket in usa.tickets() {
            let [from, to] = names(&usa, ticket.cities);
            board.add_ticket(from, to, ticket.points).context(
                "give --tickets or `--players random,random`, for the USA's tickets do not fit",
            )?;
        }
    }
    let (mut warnings, deck) = (Vec::new(), board.tickets().len());
    if deck < wanted {
        warnings.push(format!("the players want {wanted} tickets, and the deck has only {deck}"));
    }
    if board.routes().iter().any(|route| route.length > 6) {
        warnings.push("a route longer than 6 scores 15, and 3 for each further unit".to_owned());
    }
    output::warn(&warnings);
    Ok(())
}

fn print_route(board: &Board, from: &str, to: &str, as_json: bool) -> Result<()> {
    let (distance, path) = board.shortest_path(board.city(from)?, board.city(to)?)?.unzip();
    let name = |city| board.cities()[city as usize].as_str();
    let path = path.map(|path| Vec::from_iter(path.into_iter().map(name)));
    let distance = distance.map(|distance| distance.to_string());
    if as_json {
        return output::print_json(&json!({ "distance": distance, "path": path })).map(drop);
    }
    let lines = [
        ("distance", distance.unwrap_or_else(|| "unreachable".to_owned())),
        ("path", path.map_or_else(|| "none".to_owned(), |path| path.join(" -> "))),
    ];
    output::print(aligned("", lines)).map(drop)
}

/// The outcome of a game or a tournament, to be printed as text or as JSON.
struct Report<'a> {
    board: &'a Board,
    names: [&'a str; 2],
    standings: Standings,
    /// The game, if there was only one.
    game: Option<Game>,
    verified: Option<bool>,
    time: Duration,
    load_time: Duration,
}

fn names(board: &Board, cities: [Vertex; 2]) -> [&str; 2] {
    cities.map(|city| board.cities()[city as usize].as_str())
}

impl Report<'_> {
    fn json(&self) -> Value {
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

    fn text(&self) -> String {
        let (mut parts, mut lines) = (Vec::new(), Vec::<(&str, String)>::new());
        if let Some(game) = &self.game {
            parts.push(self.moves(game));
            parts.extend([0, 1].map(|player| self.hand(game, player)));
            let winner = game.winner().map(|player| self.label(player));
            lines.push(("winner", winner.unwrap_or_else(|| "none: a draw".into())));
        } else {
            parts.extend([0, 1].map(|player| self.totals(player)));
            let standings = &self.standings;
            lines.push(("games", standings.games().to_string()));
            lines.push(("draws", format_share(standings.draws(), standings.draw_rate())));
        }
        lines.push(("digest", self.digest()));
        let verified = self.verified.map(|is_right| if is_right { "yes" } else { "no" });
        lines.extend(verified.map(|text| ("verified", text.into())));
        let Self { time, load_time, .. } = self;
        lines.push(("time", format!("{time:.2?} playing, {load_time:.2?} loading")));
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
            ("wins", format_share(standings.wins(player), standings.win_rate(player))),
            (
                "mean score",
                format_estimate(standings.mean_score(player), |score| format!("{score:.2}")),
            ),
            ("tickets", format!("{completed} of {dealt} completed")),
        ];
        format!("{}\n{}", self.label(player), aligned("  ", lines))
    }
}

fn format_share(count: u64, rate: Estimate) -> String {
    format!("{count}, or {}", format_estimate(rate, |rate| format!("{:.1}%", rate * 100.0)))
}

fn format_estimate(estimate: Estimate, number: fn(f64) -> String) -> String {
    let interval =
        estimate.interval.map(|ends| format!(" (95% CI {})", ends.map(number).join(" to ")));
    number(estimate.value) + &interval.unwrap_or_default()
}
