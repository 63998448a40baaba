//! A simplified Ticket to Ride: two players claim the routes of a board, which the kernels search
//! in place.
//!
//! ```
//! use lifebench::games::rail::{Board, RandomPlayer, TicketsPlayer, Tournament};
//!
//! let board = Board::usa();
//! let mut table = Tournament::new(&board, [&TicketsPlayer, &RandomPlayer], 0).table()?;
//! let game = table.play(0)?;
//! game.verify(&board)?;
//! assert_eq!(game.hands[0].route_points + game.hands[1].route_points, 436);
//! # Ok::<(), lifebench::Error>(())
//! ```

mod board;
mod files;
mod game;
mod network;
mod paths;
mod player;
mod referee;
mod sheet;
mod standings;
mod table;
mod tournament;
mod turn;

pub use board::{Board, Route, Ticket};
pub use game::{Dealt, Game, Hand};
pub use player::{Player, RandomPlayer, TicketsPlayer, built_in_player};
pub use standings::{Estimate, Standings};
pub use table::Table;
pub use tournament::Tournament;
pub use turn::Turn;
