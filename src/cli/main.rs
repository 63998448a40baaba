//! The `lifebench` command.

fn main() {}
