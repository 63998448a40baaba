//! Benchmarks of the two games.

use super::{Attempt, Profile, Task, timed};
use crate::bench::{Answer, Origin, Params};
use crate::check::Shortfall;
use crate::games::rail::{Board, Player, Tournament};
use crate::games::zombies::Pursuit;
use crate::graph::{BellmanFordKernel, BfsKernel};
use crate::{Error, Simd};

/// The engines are the BFS kernels and then a plain reference, which alone can confirm them: they
/// share all the rest of the game.
pub struct Zombies {
    pub start: Pursuit,
    pub turns: u64,
}

impl Zombies {
    pub fn engines() -> impl Iterator<Item = &'static str> {
        BfsKernel::ALL.iter().map(|kernel| kernel.name()).chain(["reference"])
    }
}

impl Task for Zombies {
    fn profiles(&self) -> Vec<Profile> {
        let mut profiles =
            Vec::from_iter(Self::engines().map(|name| Profile::plain(name, Origin::Lifebench)));
        for (at, &kernel) in BfsKernel::ALL.iter().enumerate() {
            profiles[at].uses_threads = kernel.uses_threads();
            profiles[at].uses_simd = kernel == BfsKernel::Parallel;
            profiles[at].draws_on = Self::engines().take(at).map(str::to_owned).collect();
        }
        profiles
    }

    fn attempt(&self, engine: usize, simd: Simd) -> Attempt<'_> {
        let kernel = BfsKernel::ALL.get(engine).copied();
        Box::new(move |control, clock| {
            let mut pursuit = self.start.clone();
            pursuit.set_kernel(kernel.unwrap_or_default(), simd)?;
            let turn = |_| match kernel {
                _ if control.should_stop() => Err(Shortfall::Timeout(None)),
                Some(_) => Ok(pursuit.turn()?),
                None => Ok(pursuit.reference_turn()),
            };
            let (bites, time) = timed(clock, || (0..self.turns).map(turn).sum::<Result<u64, _>>());
            let answer = Answer::default().with("bites", bites?);
            Ok((answer.with("digest", format!("{:016x}", pursuit.digest())), time))
        })
    }

    fn keeps_state(&self) -> bool {
        false
    }

    fn params(&self) -> Params {
        let start = &self.start;
        let size = vec![start.grid().width() as u64, start.grid().height() as u64];
        Params { size: Some(size), turns: Some(self.turns), ..Params::default() }
    }
}

/// The engines are the kernels that the players plan with. The first run's games are refereed.
pub struct Rail {
    pub board: Board,
    pub players: [&'static dyn Player; 2],
    pub games: u64,
    pub seed: u64,
}

impl Rail {
    /// The others only choose between these, or share out a graph far larger than a board.
    const KERNELS: [BellmanFordKernel; 2] = [BellmanFordKernel::Classic, BellmanFordKernel::Tarjan];

    pub fn engines() -> impl Iterator<Item = &'static str> {
        Self::KERNELS.into_iter().map(BellmanFordKernel::name)
    }
}

impl Task for Rail {
    fn profiles(&self) -> Vec<Profile> {
        let plain = Self::engines().map(|name| Profile::plain(name, Origin::Lifebench));
        plain.map(|plain| Profile { uses_threads: true, proves_answer: true, ..plain }).collect()
    }

    fn attempt(&self, engine: usize, _: Simd) -> Attempt<'_> {
        let tournament = Tournament::new(&self.board, self.players, self.seed);
        let (tournament, mut refereed) = (tournament.with_kernel(Self::KERNELS[engine]), None);
        Box::new(move |control, clock| {
            let shortfall = |error: Error| {
                if control.should_stop() { Shortfall::Timeout(None) } else { error.into() }
            };
            let (standings, time) = timed(clock, || tournament.play(self.games, control));
            let standings = standings.map_err(shortfall)?;
            if refereed.replace(standings.digest()) != Some(standings.digest()) {
                tournament.verify(&standings, control).map_err(shortfall)?;
            }
            let wins = format!("{},{}", standings.wins(0), standings.wins(1));
            let answer = Answer::default().with("wins", wins);
            Ok((answer.with("digest", format!("{:016x}", standings.digest())), time))
        })
    }

    fn keeps_state(&self) -> bool {
        true
    }

    fn params(&self) -> Params {
        Params { games: Some(self.games), ..Params::default() }
    }
}
