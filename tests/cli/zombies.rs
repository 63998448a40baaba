//! `lifebench zombies`.
