//! The zombie pursuit and the rail game, through the library.

mod rail;
mod rail_boards;
mod zombie_maps;
mod zombies;
