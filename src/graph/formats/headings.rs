//! The usual headings of the columns that hold an edge's ends and its weight.

use crate::files::table::find_column;

pub const WEIGHT_HEADINGS: &[&str] =
    &["weight", "cost", "length", "distance", "dist", "value", "w"];

/// The headings of a column that numbers the rows. `id` compares as the empty heading.
pub const ID_HEADINGS: &[&str] = &["", "edge", "index", "row", "unnamed0"];

/// The headings of the tail and the head, in the form in which [`find_column`] compares them.
const ENDS: [[&str; 2]; 22] = [
    ["source", "target"],
    ["source", "destination"],
    ["source", "dest"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["from", "to"],
    ["tail", "head"],
    ["start", "end"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["vertexa", "vertexb"],
    ["vertex1", "vertex2"],
    ["id1", "id2"],
    ["city1", "city2"],
    ["citya", "cityb"],
    ["fromcity", "tocity"],
    ["name1", "name2"],
    ["person1", "person2"],
    ["u", "v"],
];

/// The columns of an edge's tail and head, if `header` has a usual pair of headings for them.
pub fn end_columns(header: &[Vec<u8>]) -> Option<[usize; 2]> {
    let column = |name| find_column(header, &[name]);
    ENDS.iter().find_map(|&[tail, head]| Some([column(tail)?, column(head)?]))
}
