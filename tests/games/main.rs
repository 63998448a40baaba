//! The zombie pursuit and the rail game, through the library.

mod zombie_maps;
mod zombies;
