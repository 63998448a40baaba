//! The `lifebench` command, as a user or a script sees it.

mod bench;
mod check;
mod graph;
mod list;
mod process;
mod rail;
mod refusals;
mod run;
mod show;
mod soak;
mod support;
mod view;
mod zombies;
