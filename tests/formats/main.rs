//! Pattern files, rule spellings and pictures, through the library's public interface.

mod cases;
mod support;
