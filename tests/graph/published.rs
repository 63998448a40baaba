//! Public maps and networks, with scipy's answers. They are not in the repository.

use std::fs;

use lifebench::graph::Totals;

use crate::support::*;

const FOLDER: &str = "../shared/graph";

#[test]
#[ignore = "needs ../shared"]
fn every_kernel_gives_scipys_totals() {
    let table = fs::read_to_string(format!("{FOLDER}/expected.tsv")).unwrap();
    assert!(table.lines().count() > 70);
    for row in table.lines().skip(1) {
        let fields = Vec::from_iter(row.split('\t'));
        let loaded = loaded(&format!("{FOLDER}/{}", fields[0]));
        assert_eq!(loaded.warnings, [""; 0], "{row}");
        let sources = Vec::from_iter(fields[2].split(';').map(|name| loaded.source(name).unwrap()));
        let totals = match fields[1] {
            "bfs4" => Some(bfs(grid_of(&loaded), &sources).totals()),
            "bfs" => {
                let mut graph = graph_of(&loaded).clone();
                graph.index_tails().unwrap();
                Some(bfs(&graph, &sources).totals())
            }
            _ => sssp(graph_of(&loaded), &sources).ok().map(|found| found.totals()),
        };
        let scale = if fields[1] == "sssp" { loaded.scale } else { Default::default() };
        let found = totals.map_or(
            "negative-cycle - -".to_owned(),
            |Totals { reached, max, sum, .. }| {
                format!("{reached} {} {}", scale.format(max), scale.format(sum))
            },
        );
        assert_eq!(found, fields[3..].join(" "), "{row}");
    }
}
