//! `lifebench rail`: one game, a tournament, or a shortest path.

mod report;

use std::ffi::OsString;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use lifebench::games::rail::{Board, Player, Standings, Tournament, built_in_player};
use lifebench::graph::BellmanFordKernel;
use lifebench::{ErrorKind, MemoryLimit};
use serde_json::json;

use crate::args::parse_threads;
use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use crate::zombies::parse_count;
use report::Report;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The two strategies, each random or tickets
    #[arg(long, value_name = "A,B", default_value = "tickets,random")]
    players: String,

    /// How many games to play; a single game is printed move by move
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    games: u64,

    /// The seed for dealing and for random moves
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Play no game, but print a shortest path between two cities
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["players", "games", "verify", "kernel"])]
    route: Vec<String>,

    /// A CSV file of from,to,length[,colours], or - for standard input [default: the USA]
    #[arg(long, value_name = "FILE")]
    board: Option<OsString>,

    /// A CSV file of from,to,points, or - for standard input [default: the USA's]
    #[arg(long, value_name = "FILE")]
    tickets: Option<OsString>,

    /// Play the games again on one thread, and have a referee score each from its moves
    #[arg(long)]
    verify: bool,

    /// The kernel that players find paths with: classic, parallel, tarjan or auto
    #[arg(long, value_name = "NAME", default_value_t = BellmanFordKernel::Tarjan)]
    kernel: BellmanFordKernel,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,

    /// The most memory to use, such as 2G [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    let players = args.players().context("--players")?;
    ensure!(args.games > 0, "--games must be at least 1");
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
            standings.add(game.insert(tournament.table()?.play(0)?.clone()));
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
        // A proof that a signal has cut short says nothing either way.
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

/// A board without tickets of its own gets the USA's, which suits an edited copy of the USA.
fn prepare_for_play(board: &mut Board, players: [&dyn Player; 2]) -> Result<()> {
    let wanted = players[0].tickets() + players[1].tickets();
    if wanted > 0 && board.tickets().is_empty() {
        let usa = Board::usa();
        for ticket in usa.tickets() {
            let [from, to] = report::names(&usa, ticket.cities);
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
    output::print(output::aligned("", lines)).map(drop)
}
