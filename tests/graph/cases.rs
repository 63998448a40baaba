//! Small graphs that have tripped other tools, and the kinds of fault that they stand for.

use lifebench::graph::*;
use lifebench::{Control, ErrorKind};

use crate::support::*;

#[test]
fn every_case_has_its_answer() {
    let rows = Vec::from_iter(include_str!("cases/cases.tsv").lines().skip(1));
    assert_eq!(rows.len(), 7);
    for row in rows {
        let [file, source, expected, ..] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let loaded = loaded(&format!("tests/graph/cases/{file}"));
        let spell =
            |distance: Option<i64>| distance.map_or("inf".into(), |sum| loaded.scale.format(sum));
        match sssp(graph_of(&loaded), &[loaded.source(source).unwrap()]) {
            Ok(found) => assert_eq!(
                Vec::from_iter(listed(&found).into_iter().map(spell)).join(" "),
                expected
            ),
            Err(cycles) => cycles.iter().for_each(|cycle| {
                let names =
                    Vec::from_iter(cycle.vertices().iter().map(|&at| loaded.names.name(at)));
                assert_eq!(
                    format!("negative-cycle {} weight {}", names.join(","), cycle.weight()),
                    expected
                );
            }),
        }
    }
}

#[test]
fn a_distance_past_64_bits_is_an_error_from_every_kernel() {
    for weights in [[i64::MAX - 1, 2], [i64::MAX - 1, 1], [i64::MIN, -1]] {
        let graph = Graph::from_edges(3, [(0, 1, weights[0]), (1, 2, weights[1])]).unwrap();
        for kernel in BellmanFordKernel::ALL {
            let mut found = Distances::new();
            let error =
                kernel.build().search(&graph, &[0], &mut found, &Control::new()).unwrap_err();
            assert_eq!((error.kind(), found.distance(0)), (ErrorKind::Limit, None), "{kernel}");
        }
    }
}

#[test]
fn a_sum_past_64_bits_on_a_longer_path_does_no_harm() {
    let graph =
        Graph::from_edges(3, [(0, 1, i64::MAX - 1), (1, 2, i64::MAX), (0, 2, i64::MIN)]).unwrap();
    let found = sssp(&graph, &[0]).unwrap();
    assert_eq!(found.as_slice(), [0, i64::MAX - 1, i64::MIN]);
    assert_eq!(found.totals().sum, -2);
}

#[test]
fn a_cycle_that_overflows_is_still_a_cycle() {
    let graph = Graph::from_edges(2, [(0, 1, i64::MIN), (1, 0, i64::MIN)]).unwrap();
    assert!(sssp(&graph, &[0]).unwrap_err().iter().all(|cycle| cycle.weight() == -(1 << 64)));
}

#[test]
fn rounding_never_invents_a_cycle() {
    let third = "0.33333333333333333333333333333333333333333333";
    let cycles = [
        format!("1 2 {third}\n2 3 {third}\n3 1 -0.66666666666666666666666666666666666666666666"),
        "1 2 1e15\n2 3 -1e15\n3 4 4e-9\n4 5 4e-9\n5 1 -8e-9".to_owned(),
        "1 2 1e-999\n2 1 -1e-999\n2 3 1".to_owned(),
    ];
    for text in cycles {
        let loaded = parse(&text).unwrap();
        assert!(loaded.warnings[0].contains("rounded up"), "{text}");
        assert!(sssp(graph_of(&loaded), &[0]).is_ok(), "{text}");
    }
}

#[test]
fn weights_too_small_for_a_float_keep_their_size() {
    let loaded = parse("1 2 1e-330\n2 3 1e-400").unwrap();
    let found = sssp(graph_of(&loaded), &[0]).unwrap();
    assert_eq!(loaded.scale.format(found.as_slice()[1]), format!("0.{}1", "0".repeat(329)));
    assert!(loaded.warnings[0].contains("rounded up"));
}

#[test]
fn a_tiny_negative_cycle_is_found() {
    let loaded = parse("1 2 0.3\n2 1 -0.300000000000001").unwrap();
    let cycles = sssp(graph_of(&loaded), &[0]).unwrap_err();
    assert_eq!(loaded.scale.format(cycles[0].weight()), "-0.000000000000001");
}

#[test]
fn a_path_does_not_go_round_a_cycle_of_weight_0() {
    let graph =
        Graph::from_edges(4, [(3, 2, 5), (2, 1, 0), (1, 2, 0), (1, 0, 0), (0, 1, 0)]).unwrap();
    assert_eq!(sssp(&graph, &[3]).unwrap().path_to(&graph, 0).unwrap(), Some(vec![3, 2, 1, 0]));
}

#[test]
fn a_source_can_be_nearer_than_0_to_another() {
    let graph = Graph::from_edges(3, [(0, 1, -4), (1, 2, 1)]).unwrap();
    let found = sssp(&graph, &[1, 0]).unwrap();
    assert_eq!(found.as_slice(), [0, -4, -3]);
    assert_eq!(found.path_to(&graph, 2).unwrap(), Some(vec![0, 1, 2]));
}

#[test]
fn a_source_must_be_a_free_vertex() {
    let grid = Grid::from_fn(2, 2, |x, _| x == 0).unwrap();
    for (source, cause) in [(1, "1,0 is on an obstacle"), (4, "outside")] {
        for kernel in BfsKernel::ALL {
            let error = kernel.build().search(&grid, &[source], &mut Distances::new()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
    assert!(Graph::from_edges(2, [(0, 2, 1)]).is_err());
}
