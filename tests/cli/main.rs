//! The `lifebench` command, as a user or a script sees it.

mod bench;
mod check;
mod classes;
mod compare;
mod completions;
mod destinations;
mod endings;
mod engine;
mod graph;
mod list;
mod manual;
mod peers;
mod place;
mod planted;
mod process;
mod rail;
mod recipes;
mod refusals;
mod report;
mod run;
mod show;
mod soak;
mod support;
mod view;
mod workloads;
mod zombies;
