//! The interface between the viewer and what it shows: a Life simulation or the zombie game.

use std::path::Path;

use anyhow::Result;
use lifebench::render::{Camera, Scene};
use lifebench::{Area, Cell, Control, Rule};

/// Something that the viewer can step, draw, edit and save. It lives on the worker thread.
pub trait Model: Send {
    fn info(&self) -> ModelInfo;

    /// Takes `count` generations or turns. Returns how many it took, which is fewer if `control`
    /// stopped it.
    fn advance(&mut self, count: u64, control: &Control) -> Result<u64>;

    /// Applies the user's `action`, and returns a message to show, which may be empty.
    fn act(&mut self, action: Action) -> Result<String>;

    /// Saves the current state in the format that `path` asks for, and returns any warnings.
    fn save(&mut self, path: &Path) -> Result<Vec<String>>;

    fn scene(&mut self, camera: &Camera) -> Result<Scene>;

    /// The area to fit on the screen.
    fn extent(&self) -> Result<Area>;

    /// The items of the status line. An item that is expensive to work out may be an estimate
    /// unless `is_idle`, which means that no step is under way or waiting.
    fn status_items(&mut self, is_idle: bool) -> Vec<String>;
}

/// What the main thread needs to know about a model. None of it changes.
pub struct ModelInfo {
    /// Only its lattice matters to the viewer.
    pub rule: Rule,
    /// The model starts empty, so the viewer opens close enough to draw on it.
    pub is_blank: bool,
    /// Another process does the stepping, so playing only looks for news.
    pub steps_itself: bool,
    /// The message to open with, which may be empty.
    pub greeting: String,
    /// The widest that a cell may be when the viewer opens, in pixels.
    pub initial_cell_size: usize,
    /// The name that the prompt for saving suggests.
    pub file_name: &'static str,
    /// What [`Model::advance`] counts, in the singular and the plural.
    pub unit: [&'static str; 2],
    /// The keys that the model receives as [`Action::Key`].
    pub keys: &'static str,
    pub key_help: KeyHelp,
}

/// Rows of the help page: some keys, and what they do.
pub type KeyHelp = &'static [[&'static str; 2]];

#[derive(Clone, Copy)]
pub enum Action {
    Click(Cell),
    Reset,
    Clear,
    /// One of [`ModelInfo::keys`].
    Key(char),
}
