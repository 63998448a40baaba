//! Golly's macrocell format: a quadtree with one node on each line, and children before their
//! parents.

use std::io::Write;

use super::input::{Context, clipping_warning};
use super::output::{Output, WriteOptions, off_the_grid};
use super::syntax::{after, after_tag, integers, unexpected};
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::quadtree::{
    EMPTY, LEAF_LEVEL, MAX_LEVELS, NodeId, Nodes, Quadtree, Square, Tree, TreeBuilder,
    too_many_nodes,
};
use crate::life::{Bounds, Cells, Count, Pattern, Rule, Universe};

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    scanner.next_filled_line()?;
    if after(&scanner.text(), "[M2]").is_none() {
        return Err(Error::invalid("a macrocell file starts with `[M2]`"));
    }
    let mut first = scanner.read_comments(b'#', |line, number| {
        if let Some(rule) = after_tag(line, "#R") {
            context.record_rule(rule, number);
        } else if let Some(generation) = after_tag(line, "#G") {
            context.record_generation(generation, number);
        } else if after_tag(line, "#FRAMES").is_some() {
            context.warn("the file records a timeline, and only its last node's frame is read");
        }
        Ok(())
    })?;
    let rule = context.choose_rule("B3/S23")?;

    let mut nodes = Nodes::new(context.options.memory);
    // The id and the level of each line's node. Number 0 is an empty square of any level.
    let mut numbered = vec![(EMPTY, 0)];
    while let Some(byte) = first {
        match byte {
            b'#' if ["#R", "#G"].iter().any(|tag| after_tag(&scanner.text(), tag).is_some()) => {
                return Err(Error::invalid("`#R` and `#G` must come before the first node"));
            }
            b'#' => {}
            b'.' | b'*' | b'$' => numbered.push((nodes.leaf(leaf(&scanner.line()?)?)?, LEAF_LEVEL)),
            _ => numbered.push(branch(&scanner.line()?, &numbered, &mut nodes, context)?),
        }
        let memory = context.options.memory.less(nodes.bytes());
        memory.check(16 * numbered.len() as u128, "the tree")?;
        first = scanner.next_filled_line()?;
    }
    let (root, level) = numbered[numbered.len() - 1];
    let has_loose_leaves = level == LEAF_LEVEL && numbered.len() > 2 && numbered[1].1 == level;
    if has_loose_leaves || !nodes.all_lead_to(root) {
        context.warn("some nodes are no part of the last one; the file may be cut short");
    }
    fit_to_grid(Quadtree::new(nodes, root, level)?, rule, context)
}

/// Parses a leaf, which is rows of `.` and `*` that each end in `$`. The result has a byte for each
/// row.
fn leaf(line: &str) -> Result<u64> {
    let (mut bits, mut x, mut y) = (0, 0, 0);
    for (at, symbol) in line.bytes().enumerate() {
        let (is_live, ends_row) = (symbol == b'*', symbol == b'$');
        if !matches!(symbol, b'.' | b'*' | b'$') {
            return Err(unexpected(&line.as_bytes()[at..], "a leaf, which is `.`, `*` and `$`"));
        }
        if (x | y) >= 8 && !ends_row {
            return Err(Error::invalid("a leaf is larger than 8 x 8 cells"));
        }
        bits |= u64::from(is_live).wrapping_shl(8 * y + x);
        (x, y) = if ends_row { (0, y + 1) } else { (x + 1, y) };
    }
    Ok(bits)
}

/// Parses a line `level nw ne sw se`, and returns the node with its level.
fn branch(
    line: &str,
    numbered: &[(NodeId, u32)],
    nodes: &mut Nodes,
    context: &Context<'_>,
) -> Result<(NodeId, u32)> {
    let [level, quarters @ ..] = integers::<5>(line)?;
    if level < 1 || quarters.iter().any(|&number| number < 0) {
        return Err(Error::invalid("a node has a level below 1 or a negative number"));
    }
    let level =
        u32::try_from(level).ok().filter(|&level| level <= MAX_LEVELS).ok_or_else(|| {
            Error::invalid(format!("a node has level {level}, and the most is {MAX_LEVELS}"))
        })?;
    let mut children = [EMPTY; 4];
    for (child, number) in children.iter_mut().zip(quarters) {
        *child = match usize::try_from(number).ok().and_then(|number| numbered.get(number)) {
            // At level 1 the numbers are states.
            _ if level == 1 => nodes.leaf(context.is_alive(number as u64)?.into())?,
            Some(&(id, found)) if number == 0 || found == level - 1 => id,
            Some((_, found)) => {
                return Err(Error::invalid(format!(
                    "a node of level {level} has node {number} as a child, whose level is {found}"
                )));
            }
            None => return Err(Error::invalid(format!("node {number} has not been defined yet"))),
        };
    }
    Ok((nodes.join(level, children)?, level))
}

/// Makes a universe of `tree`. Any cells outside the rule's grid are dropped, with a warning.
fn fit_to_grid(tree: Quadtree, rule: Rule, context: &mut Context<'_>) -> Result<Universe> {
    if rule.topology().is_unbounded() || is_on_grid(tree.bounds(), &rule) {
        return Ok(Universe::new(tree, rule));
    }
    context.warn(clipping_warning(&rule));
    let (grid, memory) = (rule.topology().area(), context.options.memory);
    // The estimate includes squares that only touch the grid, so only a quarter of it is required
    // to fit.
    Pattern::check_room(tree.estimate_blocks_in(grid) / 4, memory)?;
    Ok(Universe::new(tree.snapshot(grid, memory)?, rule))
}

fn is_on_grid(bounds: Option<Bounds>, rule: &Rule) -> bool {
    let grid = rule.topology().area();
    bounds.is_none_or(|bounds| bounds.to_area().is_some_and(|area| grid.encloses(area)))
}

pub(super) fn write(
    universe: &Universe,
    options: &WriteOptions,
    output: &mut Output<'_>,
) -> Result<()> {
    let (cells, rule) = (&*universe.cells, &universe.rule);
    let built;
    let tree = match cells.as_tree() {
        Some(tree) => tree,
        None => {
            built = Quadtree::of(cells, options.memory)?;
            &built
        }
    };
    if !rule.topology().is_unbounded() && !is_on_grid(cells.summary()?.bounds, rule) {
        return Err(off_the_grid(rule));
    }
    write_tree(tree, rule, &universe.generation, output)
}

/// The first line of every file that is written here.
pub(crate) const FIRST_LINE: &str = "[M2] (lifebench)\n";

pub(crate) fn write_tree(
    tree: &dyn Tree,
    rule: &Rule,
    generation: &Count,
    output: &mut impl Write,
) -> Result<()> {
    writeln!(output, "{FIRST_LINE}#R {rule}")?;
    if *generation != 0 {
        writeln!(output, "#G {generation}")?;
    }
    tree.copy_to(&mut Lines { output, count: 0 }).map(drop)
}

/// Writes a line for each square. Its id is the number of that line among them, counted from 1.
struct Lines<W> {
    output: W,
    count: NodeId,
}

impl<W: Write> TreeBuilder for Lines<W> {
    fn add(&mut self, square: Square) -> Result<NodeId> {
        match square {
            Square::Leaf(bits) => write_leaf(bits, &mut self.output)?,
            Square::Branch { level, children: [nw, ne, sw, se] } => {
                writeln!(self.output, "{level} {nw} {ne} {sw} {se}")?;
            }
        }
        self.count = self.count.checked_add(1).ok_or_else(too_many_nodes)?;
        Ok(self.count)
    }
}

fn write_leaf(mut bits: u64, output: &mut impl Write) -> Result<()> {
    while bits != 0 {
        let row = bits as u8;
        let symbols: [u8; 8] = std::array::from_fn(|x| b".*"[usize::from(row >> x & 1)]);
        output.write_all(&symbols[..8 - row.leading_zeros() as usize])?;
        output.write_all(b"$")?;
        bits >>= 8;
    }
    Ok(writeln!(output)?)
}
