//! `lifebench soak`.

use anyhow::{Result, bail};

use crate::exit::Exit;
use crate::watch::Watch;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Watch) -> Result<Exit> {
    bail!("`soak` is not built yet")
}
