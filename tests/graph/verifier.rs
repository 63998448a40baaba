//! The proofs reject wrong answers.

use lifebench::graph::*;

use crate::support::*;

fn claim<D: Distance>(graph: &Graph, values: &[D]) -> Distances<D> {
    let mut found = Distances::new();
    found.start(graph, &[0]).unwrap().copy_from_slice(values);
    found
}

#[test]
fn of_all_small_answers_only_the_right_one_passes() {
    // Vertices 1 and 2 form a cycle of weight 0, and so do 3 and 4, which are out of reach.
    let edges = [(0, 1, 2), (1, 2, -1), (2, 1, 1), (3, 4, 0), (4, 3, 0), (4, 0, -1)];
    let graph = Graph::from_edges(5, edges).unwrap();
    let choices = [-1, 0, 1, 2, 3, i64::UNREACHED];
    let answers =
        (0..6usize.pow(5)).map(|code| [1, 6, 36, 216, 1296].map(|unit| choices[code / unit % 6]));
    let passed =
        Vec::from_iter(answers.filter(|values| claim(&graph, values).verify(&graph, &[0]).is_ok()));
    assert_eq!(passed, [[0, 2, 1, i64::UNREACHED, i64::UNREACHED]]);
}

#[test]
fn any_one_wrong_level_is_caught() {
    let loaded = loaded("random:60,130");
    let (graph, right) = (graph_of(&loaded), bfs(graph_of(&loaded), &[0]));
    assert!((10..60).contains(&right.totals().reached));
    for (vertex, &level) in right.as_slice().iter().enumerate() {
        for wrong in [0, level.wrapping_sub(1), level.wrapping_add(1), u32::UNREACHED] {
            let mut values = right.as_slice().to_vec();
            values[vertex] = wrong;
            assert_eq!(claim(graph, &values).verify(graph, &[0]).is_ok(), wrong == level);
        }
    }
    assert!(right.verify(graph, &[1]).is_err());
    assert!(Tree::of(&Graph::from_edges(0, []).unwrap(), &right).is_err());
    assert!(Distances::<u32>::new().verify(graph, &[]).is_err());
    assert!(right.verify_totals(graph, &[0], Totals::default()).is_err());
}

#[test]
fn a_cycle_must_be_real_negative_simple_and_within_reach() {
    let graph =
        |back: &[Edge]| Graph::from_edges(4, [&[(0, 1, 1), (1, 2, 1)], back].concat()).unwrap();
    let negative = graph(&[(2, 1, -2)]);
    let cycle = NegativeCycle::through(&negative, vec![2, 1]).unwrap();
    assert_eq!(cycle.verify(&negative, &[0]), Ok(()));

    assert!(cycle.verify(&negative, &[3]).is_err());
    assert!(cycle.verify(&graph(&[]), &[0]).is_err());
    assert!(cycle.verify(&graph(&[(2, 1, -1)]), &[0]).is_err());
    let twice = NegativeCycle::through(&negative, vec![1, 2, 1, 2]).unwrap();
    assert!(twice.verify(&negative, &[0]).is_err());
    assert_eq!(NegativeCycle::through(&graph(&[(2, 1, -1)]), vec![1, 2]), None);
}
