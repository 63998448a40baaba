//! The viewer in a pseudo-terminal, the pictures, and the densities that both are drawn from.

mod density;
mod pictures;
#[cfg(unix)]
mod scenes;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod soak;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod upsets;

#[cfg(unix)]
impl terminal::Terminal {
    /// The command without colour, so that the text of the screen shows all.
    fn open(line: &str, size: [u16; 2]) -> Self {
        Self::open_with(line, size, ("NO_COLOR", "1"))
    }

    fn open_with(line: &str, size: [u16; 2], (name, value): (&str, &str)) -> Self {
        let mut command = portable_pty::CommandBuilder::new(crate::support::BINARY);
        command.args(line.split_whitespace());
        ["NO_COLOR", "COLORTERM"].into_iter().for_each(|name| command.env_remove(name));
        command.env(name, value);
        Self::spawn(command, size)
    }
}
