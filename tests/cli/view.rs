//! The viewer in a pseudo-terminal, the pictures, and the densities that both are drawn from.

mod density;
mod pictures;
#[cfg(unix)]
mod scenes;
#[cfg(unix)]
mod session;
#[cfg(unix)]
mod terminal;
