//! Taking over the terminal, and giving it back whatever happens.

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

/// Held while a frame is written, so that another thread's panic does not restore in its midst.
static IS_TAKEN: Mutex<bool> = Mutex::new(false);

/// The terminal is restored when this is dropped, and before a panic's message is printed.
pub struct Terminal {
    /// Dropping it would write what is left of a frame, and panic if the terminal has hung up.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// If not, the keys come from the process's own terminal.
    has_keys_on_stdin: bool,
}

impl Terminal {
    /// Keys and mouse events go to `updates`.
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
        // Resizes are heard from the first poll on, so it must come before the size is asked for.
        event::poll(Duration::ZERO).context("the terminal's keys cannot be read")?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // On a terminal that has hung up, a read never returns. The main thread must still end.
        thread::spawn(move || while updates.send(Update::Input(event::read())).is_ok() {});
        Ok(opened)
    }

    /// A signal need not come with that, and the thread that reads the keys then spins.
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
