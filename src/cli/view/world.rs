//! What the viewer can show: a universe, or a pursuit.

use std::path::Path;

use anyhow::Result;
use lifebench::games::zombies::Kind;
use lifebench::render::{Camera, Scene};
use lifebench::{Area, Cell, Control, Rule};

/// Something that the user asks of a world. One that it does not know is passed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Click(Cell),
    Reset,
    Clear,
    NextOverlay,
    /// So many places along the list of backends.
    SwitchBackend(isize),
    Move(Kind),
    /// What a click adds from now on: an agent, or else an obstacle.
    Brush(Option<Kind>),
}

/// What never changes about a world.
pub struct Traits {
    /// Gives the lattice.
    pub rule: Rule,
    pub is_pursuit: bool,
    /// It starts empty, so it opens close enough to draw on.
    pub is_blank: bool,
    pub file_name: &'static str,
}

pub trait World: Send {
    fn traits(&self) -> Traits;

    /// Takes so many generations or turns, and returns how many it took before it was stopped.
    fn advance(&mut self, count: u64, control: &Control) -> Result<u64>;

    /// Returns what to tell the user, which may be nothing.
    fn act(&mut self, action: Action) -> Result<String>;

    /// Returns warnings.
    fn save(&mut self, path: &Path) -> Result<Vec<String>>;

    fn scene(&mut self, camera: &Camera) -> Result<Scene>;

    /// What to fit on the screen.
    fn extent(&self) -> Result<Area>;

    /// The parts of the status line. Those that are dear are only sure to be current `at_rest`.
    fn figures(&mut self, at_rest: bool) -> Vec<String>;
}

/// A number of any length in at most 15 characters or so, such as `1.234e30`.
pub fn brief(number: &impl ToString) -> String {
    let digits = number.to_string();
    if digits.len() <= 15 {
        return digits;
    }
    format!("{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
}
