//! What tables of edges call their columns.

/// Usual headings, in lower case and without punctuation or a closing `node`, `vertex` or `id`.
const ENDS: [[&str; 2]; 20] = [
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
    ["vertex1", "vertex2"],
    ["id1", "id2"],
    ["city1", "city2"],
    ["citya", "cityb"],
    ["fromcity", "tocity"],
    ["name1", "name2"],
    ["person1", "person2"],
    ["u", "v"],
];

/// The columns of an edge's two ends, given a way to find the `column` with a [`word`].
pub fn ends(column: impl Fn(&str) -> Option<usize>) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|&[tail, head]| Some([column(tail)?, column(head)?]))
}

/// `From_Node_ID` is `from`, and `Length (km)` is `length`.
pub fn word(heading: &[u8]) -> String {
    let text = heading.iter().take_while(|byte| !b"([".contains(byte));
    let letters = text.filter(|byte| byte.is_ascii_alphanumeric());
    let word: String = letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    word.trim_end_matches("id").trim_end_matches("node").trim_end_matches("vertex").to_owned()
}
