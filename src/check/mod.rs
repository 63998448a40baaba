//! Cross-checking: run several engines on the same work, and compare their answers.
//!
//! | To check | Use |
//! |---|---|
//! | Life engines on one pattern, cell for cell | [`Check`] |
//! | graph kernels on one graph | [`SearchCheck`] |
//! | either kind on random cases | [`RandomCheck`] |
//! | a stepper of your own, thoroughly, in a test | [`assert_conforms`] |
//!
//! ```
//! use lifebench::check::{Check, Verdict};
//! use lifebench::{Area, Control, Soup, Universe};
//!
//! let soup = Soup::new(Area::new((-20, -20), (19, 19)), 0.4, 7)?;
//! let universe = Universe::new(soup, "B2/S34H:T40,40".parse()?);
//! let report = Check::new(universe, 100.into()).run(&Control::new())?;
//! assert_eq!(report.verdict(), Verdict::Agree);
//! # Ok::<(), lifebench::Error>(())
//! ```

mod conformance;
mod counterexample;
mod disagreement;
mod graph_counterexample;
mod pattern;
mod random;
mod search;
mod state;

pub use crate::backends::class::{Class, Rules};
#[doc(hidden)]
pub use crate::engine::DEFAULT_TIME_LIMIT;
#[doc(hidden)]
pub use crate::engine::declaration::{Declaration, Size};
pub use crate::engine::graph_program::{GraphCase, GraphClass};
pub use crate::engine::life::Case;
pub use crate::engine::life_program::ExternalFormat;
pub use crate::engine::program::External;
pub use crate::engine::search::{Finding, Search, Searcher};
pub use crate::engine::{EngineVerdict, Shortfall, Verdict};
pub use conformance::{assert_conforms, conformance};
pub use disagreement::Disagreement;
pub use pattern::{Check, Report, Run};
pub use random::{Coverage, Failure, Fault, Judgement, RandomCheck, RandomReport};
pub use search::{SearchCheck, SearchReport};
