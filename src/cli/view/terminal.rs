//! Switching the terminal to the viewer's screen, and restoring it however the viewer ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc::SyncSender;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{panic, thread};

use anyhow::{Context, Result};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};

use super::worker::Update;

/// Whether the viewer has the terminal. The lock is held while a frame is written, so that a panic
/// on another thread does not restore the terminal in the middle of one.
static IS_TAKEN: Mutex<bool> = Mutex::new(false);

/// The terminal is restored when this is dropped, and before a panic's message is printed.
pub struct Terminal {
    /// Dropping it would write what is left of a frame, and panic if the terminal has hung up.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// Whether keys are read from standard input. Otherwise they come from the controlling
    /// terminal.
    has_keys_on_stdin: bool,
}

impl Terminal {
    /// Takes over the terminal, and starts a thread that sends key and mouse events to `updates`.
    pub fn open(updates: SyncSender<Update>) -> Result<Self> {
        /// Room for a whole frame, which then leaves in one write and does not tear.
        const BUFFER: usize = 1 << 20;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER, io::stdout()));
        let screen = ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let opened = Self { screen, has_keys_on_stdin: io::stdin().is_terminal() };
        let (print_panic, drawer) = (panic::take_hook(), thread::current().id());
        panic::set_hook(Box::new(move |panic| {
            // The thread that draws may hold the lock already.
            if thread::current().id() == drawer {
                restore()
            } else {
                release()
            }
            print_panic(panic);
        }));
        terminal::enable_raw_mode().context("the terminal's keys cannot be read")?;
        *IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner) = true;
        // Resizes are noticed only after the first poll, so it must come before the size is read.
        event::poll(Duration::ZERO).context("the terminal's keys cannot be read")?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // A read never returns on a terminal that has hung up, so it gets a thread of its own.
        thread::spawn(move || while updates.send(Update::Input(event::read())).is_ok() {});
        Ok(opened)
    }

    /// Whether the terminal has closed. That does not always send a signal, and the input thread
    /// cannot report it, because its read then spins.
    pub fn has_hung_up(&self) -> bool {
        !io::stdout().is_terminal() || self.has_keys_on_stdin && !io::stdin().is_terminal()
    }

    /// The columns and rows.
    pub fn size(&self) -> Result<[u16; 2]> {
        let size = self.screen.size()?;
        Ok([size.width, size.height])
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> Result<()> {
        let is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        if *is_taken {
            self.screen.draw(draw)?;
        }
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // After a panic here the hook has restored it, and to do so again would move the cursor.
        if !thread::panicking() {
            release();
        }
    }
}

fn release() {
    let mut is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *is_taken) {
        restore();
    }
}

/// Errors are ignored, because a terminal that fails here has gone and cannot show them.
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
