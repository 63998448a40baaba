//! `lifebench soak`.
