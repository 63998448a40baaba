//! `lifebench rail`.
