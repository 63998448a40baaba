//! How many live neighbours each cell has.

use std::collections::BTreeMap;

use super::{Cell, Pattern, Rule};

/// The number of live neighbours of every cell that has any, on the lattice and grid of `rule`.
///
/// ```
/// use lifebench::{Cell, Pattern, Rule, neighbour_counts};
///
/// let counts = neighbour_counts(&Pattern::from_iter([(-1, 0), (0, 0), (1, 0)]), &Rule::life());
/// assert_eq!(counts[&Cell::new(0, 1)], 3);
/// assert_eq!(counts[&Cell::new(0, 0)], 2);
/// ```
pub fn neighbour_counts(pattern: &Pattern, rule: &Rule) -> BTreeMap<Cell, u8> {
    let (topology, grid) = (rule.topology(), rule.topology().area());
    let offsets: Vec<Cell> = rule.neighbourhood().offsets().collect();
    let mut counts = BTreeMap::new();
    for cell in pattern.iter().filter(|&cell| grid.contains(cell)) {
        let mut images = vec![cell];
        topology.add_ghosts(cell, &mut images);
        for image in images {
            let around = offsets.iter().filter_map(|&offset| image.checked_add(offset));
            for neighbour in around.filter(|&neighbour| grid.contains(neighbour)) {
                *counts.entry(neighbour).or_default() += 1;
            }
        }
    }
    counts
}
