//! A program on a pseudo-terminal, with an emulator to read the screen.
//!
//! The command's own unit tests use this file too. A test waits for what it expects to see, and
//! never for a time.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    /// The command's working folder.
    pub folder: TempDir,
    pub child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    modes_at_start: String,
}

fn pty_size([cols, rows]: [u16; 2]) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

impl Terminal {
    /// Starts `command` in an empty folder, and waits until it has taken the terminal over.
    pub fn spawn(mut command: CommandBuilder, size: [u16; 2]) -> Self {
        let (folder, pty) = (TempDir::new().unwrap(), native_pty_system().openpty(pty_size(size)));
        let pty = pty.unwrap();
        command.cwd(folder.path());
        command.env("TERM", "xterm-256color");
        let [columns, rows] = size.map(|side| side.try_into().unwrap());
        let modes_at_start = modes(&*pty.master);
        let (mut reader, (sender, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        let child = pty.slave.spawn_command(command).unwrap();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..length].to_vec());
            }
        });
        let (keys, emulator) =
            (pty.master.take_writer().unwrap(), vt100::Parser::new(rows, columns, 0));
        let mut terminal =
            Self { folder, child, master: pty.master, keys, output, emulator, modes_at_start };
        terminal.wait_until("the viewer", |screen| screen.alternate_screen());
        terminal
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Presses the left button at one column and row, from 0, and lets it go at another.
    pub fn drag(&mut self, from: [u16; 2], to: [u16; 2]) -> &mut Self {
        let [from, to] = [from, to].map(|[column, row]| format!("{};{}", column + 1, row + 1));
        self.press(&format!("\x1b[<0;{from}M\x1b[<32;{to}M\x1b[<0;{to}m"))
    }

    pub fn click(&mut self, at: [u16; 2]) -> &mut Self {
        self.drag(at, at)
    }

    /// The emulator stays larger, because frames of the old size may still be on their way.
    pub fn shrink(&mut self, size: [u16; 2]) -> &mut Self {
        self.master.resize(pty_size(size)).unwrap();
        self
    }

    /// Waits until a frame has started at a new size, which clears the screen first.
    #[track_caller]
    pub fn resize(&mut self, size: [u16; 2]) -> &mut Self {
        self.shrink(size);
        let mut written = Vec::new();
        while !written.windows(4).any(|bytes| bytes == b"\x1b[2J") {
            let bytes = self.output.recv_timeout(PATIENCE).expect("the screen is cleared");
            self.emulator.process(&bytes);
            written.extend(bytes);
        }
        self
    }

    /// Waits until all keys so far have been read, on a screen that may be too small to say so.
    #[track_caller]
    pub fn save_and_delete(&mut self, name: &str) -> &mut Self {
        let (path, deadline) = (self.folder.path().join(name), Instant::now() + PATIENCE);
        self.press(&format!("o{name}\r"));
        while std::fs::remove_file(&path).is_err() {
            assert!(Instant::now() < deadline, "waited in vain for {name}");
            thread::sleep(Duration::from_millis(1));
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.screen()) {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) if Instant::now() < deadline => self.emulator.process(&bytes),
                _ => panic!("waited in vain for {what:?} on:\n{}", self.screen().contents()),
            }
        }
        self
    }

    /// Waits until all keys so far have had their effect. A refused save comes back after all that
    /// was asked before it, and a fit takes three such trips.
    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        for _ in 0..3 {
            self.press("osettle\r").wait_for("end in").press("0").wait_for("? keys");
        }
        self
    }

    /// The settled screen but for its last line, which has a time in it.
    #[track_caller]
    pub fn picture(&mut self) -> String {
        let (rows, columns) = self.settle().screen().size();
        let lines = self.screen().rows(0, columns.get()).take(usize::from(rows.get()) - 1);
        lines.map(|line| format!("|{}\n", line.trim_end())).collect()
    }

    /// Waits for the end, and checks that the terminal is as it was.
    #[track_caller]
    pub fn ends_with(&mut self, status: u32) {
        self.wait_until("the usual screen", |screen| {
            !screen.alternate_screen() && !screen.hide_cursor()
        });
        assert_eq!(self.child.wait().unwrap().exit_code(), status);
        assert_eq!(self.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(modes(&*self.master), self.modes_at_start);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

/// Such as echo and the editing of lines.
fn modes(master: &dyn MasterPty) -> String {
    let modes = master.get_termios().unwrap();
    format!("{:?}", (modes.input_flags, modes.output_flags, modes.local_flags))
}
