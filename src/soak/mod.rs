//! Long runs that survive a crash and check themselves.
