//! `lifebench view`.
