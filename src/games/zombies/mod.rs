//! A pursuit on a grid, in which humans flee and zombies stalk them. Each kind moves by the other
//! kind's *distance field*, which holds the distance from every cell to the nearest of them.
//!
//! ```
//! use lifebench::games::zombies::{Kind, Pursuit};
//!
//! let mut pursuit = Pursuit::new(3, 3)?;
//! pursuit.add(Kind::Zombie, 2, 2)?;
//! pursuit.add(Kind::Human, 1, 1)?;
//! assert_eq!(pursuit.field(Kind::Zombie)?.distance(0, 0), 4);
//! pursuit.flee()?;
//! assert_eq!(Vec::from_iter(pursuit.cells(Kind::Human)), [(0, 0)]);
//! # Ok::<(), lifebench::Error>(())
//! ```

mod files;
mod pursuit;
mod reference;
mod state;
mod step;

#[doc(hidden)]
pub use files::History;
pub use files::MapStyle;
pub use pursuit::{Field, Pursuit};
pub use state::{Content, Kind};
