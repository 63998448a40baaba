//! A kernel that is kept gives the answers of a new one.

use lifebench::Control;
use lifebench::graph::*;

use crate::support::*;

#[test]
fn a_grid_can_change_between_searches() {
    for kernel in BfsKernel::ALL {
        let (mut kernel, mut found) = (kernel.build(), Distances::new());
        for (round, size) in ["130x99", "50x200", "3x70", "130x99"].into_iter().enumerate() {
            let mut grid =
                grid_of(&loaded(&format!("grid:{size},obstacles=0.3,seed={round}"))).clone();
            for seed in 0..4 {
                let cells = random_sources(&grid, 30, seed).unwrap();
                cells[2..].iter().for_each(|&cell| grid.set_free(cell, false));
                kernel.search(&grid, &cells[..2], &mut found).unwrap();
                assert_eq!(found.verify(&grid, &cells[..2]), Ok(()));
                assert!(!found.reaches(cells[2]));
            }
        }
    }
}

#[test]
fn nothing_is_left_over_from_another_graph() {
    let sources = ["kron:13", "mesh:70x70,cycle", "random:99,300", "kron:13,cycle", "mesh:5x5"];
    let mut graphs = sources.map(|source| graph_of(&loaded(source)).clone());
    graphs.iter_mut().for_each(|graph| graph.index_tails().unwrap());
    for kernel in BfsKernel::ALL {
        let (mut kernel, mut found) = (kernel.build(), Distances::new());
        for graph in &graphs {
            kernel.search(graph, &[0], &mut found).unwrap();
            assert_eq!(
                found.verify_totals(graph, &[0], kernel.search_each(graph, &[0; 40]).unwrap()[39]),
                Ok(())
            );
        }
    }
    for kernel in BellmanFordKernel::ALL {
        let (mut kernel, mut found) = (kernel.build(), Distances::new());
        for graph in &graphs {
            let proof = match kernel.search(graph, &[0], &mut found, &Control::new()).unwrap() {
                Outcome::Settled => found.verify(graph, &[0]),
                Outcome::NegativeCycle(cycle) => cycle.verify(graph, &[0]),
            };
            assert_eq!(proof, Ok(()));
        }
    }
}
