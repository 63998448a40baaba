//! Asking for the name of a file to save.

use std::path::PathBuf;

use ratatui::crossterm::event::KeyCode;

pub struct Prompt {
    usual: &'static str,
    typed: String,
    /// The file exists, and the user has been asked once.
    has_warned: bool,
}

pub enum Answer {
    Pending,
    Cancelled,
    Named(PathBuf),
}

impl Prompt {
    pub fn new(usual: &'static str) -> Self {
        Self { usual, typed: String::new(), has_warned: false }
    }

    pub fn press(&mut self, key: KeyCode) -> Answer {
        let has_warned = std::mem::take(&mut self.has_warned);
        match key {
            KeyCode::Esc => return Answer::Cancelled,
            KeyCode::Enter if has_warned || !self.path().exists() => {
                return Answer::Named(self.path());
            }
            KeyCode::Enter => self.has_warned = true,
            KeyCode::Backspace => drop(self.typed.pop()),
            KeyCode::Char(letter) => self.typed.push(letter),
            _ => {}
        }
        Answer::Pending
    }

    pub fn line(&self) -> String {
        match self.has_warned {
            true => format!("{} exists; Return replaces it, Esc cancels", self.path().display()),
            false => format!("save as [{}]: {}▏", self.usual, self.typed),
        }
    }

    /// No shell is there to expand `~/`.
    fn path(&self) -> PathBuf {
        let name = Some(self.typed.trim()).filter(|name| !name.is_empty()).unwrap_or(self.usual);
        let at_home = name.strip_prefix("~/").zip(std::env::home_dir());
        at_home.map_or_else(|| name.into(), |(name, home)| home.join(name))
    }
}
