//! Taking over the terminal, and giving it back whatever happens.

use std::io::{self, BufWriter, Stdout};
use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use anyhow::{Context, Result};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};

use super::remote::Report;

/// Held while a frame is written, so that another thread's panic does not restore in its midst.
static IS_TAKEN: Mutex<bool> = Mutex::new(false);

/// The terminal is restored when this is dropped, and before a panic's message is printed.
pub struct Terminal(ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Terminal {
    /// Keys and mouse events go to `reports`.
    pub fn open(reports: SyncSender<Report>) -> Result<Self> {
        /// Room for a whole frame, which then leaves in one write and does not tear.
        const BUFFER: usize = 1 << 20;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER, io::stdout()));
        let opened = Self(ratatui::Terminal::new(backend)?);
        let (print_panic, drawer) = (panic::take_hook(), thread::current().id());
        panic::set_hook(Box::new(move |panic| {
            // The thread that draws may hold the lock already.
            if thread::current().id() == drawer {
                restore()
            } else {
                give_back()
            }
            print_panic(panic);
        }));
        terminal::enable_raw_mode().context("the terminal's keys cannot be read")?;
        *IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner) = true;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // On a terminal that has hung up, a read never returns. The main thread must still end.
        thread::spawn(move || while reports.send(Report::Input(event::read())).is_ok() {});
        Ok(opened)
    }

    /// The columns and rows.
    pub fn size(&self) -> Result<[u16; 2]> {
        let size = self.0.size()?;
        Ok([size.width, size.height])
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> Result<()> {
        let is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        if *is_taken {
            self.0.draw(draw)?;
        }
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // After a panic here the hook has restored it, and to do so again would move the cursor.
        if !thread::panicking() {
            give_back();
        }
    }
}

fn give_back() {
    let mut is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *is_taken) {
        restore();
    }
}

/// A terminal that fails here has gone, so there is nobody to tell.
fn restore() {
    let _ = execute!(
        io::stdout(),
        DisableMouseCapture,
        style::ResetColor,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}
