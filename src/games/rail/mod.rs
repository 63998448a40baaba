//! A simplified Ticket to Ride. Two players take turns to claim the routes of a [`Board`], and plan
//! their moves by searching it with the graph kernels.
//!
//! ```
//! use lifebench::games::rail::{Board, RandomPlayer, TicketsPlayer, Tournament};
//!
//! let board = Board::usa();
//! let mut runner = Tournament::new(&board, [&TicketsPlayer, &RandomPlayer], 0).runner()?;
//! let game = runner.play(0)?;
//! game.verify(&board)?;
//! assert_eq!(game.hands[0].route_points + game.hands[1].route_points, 436);
//! # Ok::<(), lifebench::Error>(())
//! ```

mod board;
mod files;
mod game;
mod player;
mod sheet;
mod standings;
mod tournament;

pub use board::{Board, Route, Ticket};
pub use game::{Dealt, Game, Hand};
#[doc(hidden)]
pub use player::built_in_player;
pub use player::{Player, RandomPlayer, TicketsPlayer, Turn};
pub use standings::{Estimate, Standings};
pub use tournament::{GameRunner, Tournament};
