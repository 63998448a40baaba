//! `Simulation`. The expected values are the well-known figures of these patterns.

use std::time::Duration;

use lifebench::{
    Area, Backend, Cells, Control, Count, ErrorKind, MemoryLimit, Options, Pattern, Rule,
    Simulation, Stepper, Universe,
};

use crate::support::{engine, pattern};

#[test]
fn the_r_pentomino_settles_into_116_cells_on_every_backend() {
    let start = pattern("r-pentomino", "B3/S23");
    for backend in Backend::all().filter(|backend| backend.can_run(&start.rule)) {
        let mut simulation = Simulation::with_engine(&start, backend, &Options::default()).unwrap();
        simulation.step(1000).unwrap();
        simulation.step(103).unwrap();
        assert_eq!(*simulation.generation(), 1103, "{backend}");
        assert_eq!(simulation.population().unwrap(), 116, "{backend}");
    }
}

/// A glider moves one cell diagonally in four generations.
#[test]
fn it_counts_from_the_patterns_own_generation_and_ends_as_a_universe() {
    let glider = Pattern::from_rows([".O.", "..O", "OOO"], (0, 0), 'O').unwrap();
    let start = Universe::new(glider.clone(), Rule::life()).at_generation("2^64".parse().unwrap());
    let mut simulation = Simulation::new(&start).unwrap();
    simulation.step(400).unwrap();
    let Universe { cells, rule, generation, .. } = simulation.into_universe();
    assert_eq!((generation.to_string().as_str(), rule), ("18446744073709552016", Rule::life()));
    let cells = cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap();
    assert_eq!(cells, glider.translated((100, 100)).unwrap());
}

#[test]
fn it_loads_by_name_and_reports_its_backend_and_its_time() {
    let mut diehard = Simulation::load("diehard").unwrap();
    assert_eq!((diehard.rule(), diehard.stepping_time()), (&Rule::life(), Duration::ZERO));
    diehard.step(130).unwrap();
    assert_eq!(diehard.population().unwrap(), 0);
    assert!(diehard.stepping_time() > Duration::ZERO);
    // The default backend names the ones that it has handed the work to.
    assert_eq!(diehard.backend_names()[0], "tiles");
    let dense =
        Simulation::with_engine(&diehard.into_universe(), engine("dense"), &Options::default());
    assert_eq!(dense.unwrap().backend_names(), ["dense"]);
    assert!(Simulation::load("no-such-pattern").is_err());
}

/// The Gosper gun has 36 cells, and has added a glider of 5 after every 30 generations.
fn assert_gun_is_at_its_generation(gun: Simulation) {
    let generation = gun.generation().to_u64().unwrap();
    let mut gun = Simulation::new(&gun.into_universe()).unwrap();
    let periods = generation.div_ceil(30);
    gun.step(30 * periods - generation).unwrap();
    assert_eq!(gun.population().unwrap(), 36 + 5 * periods);
    let window = Area::new((0, 0), (35, 8));
    let start = pattern("gosper-gun", "B3/S23").cells.snapshot(window, MemoryLimit::default());
    assert_eq!(gun.snapshot(window, MemoryLimit::default()).unwrap(), start.unwrap());
}

#[test]
fn after_a_stop_the_generation_is_that_of_the_cells() {
    let start = pattern("gosper-gun", "B3/S23");
    let mut gun = Simulation::with_engine(&start, engine("tiles"), &Options::default()).unwrap();
    let control = Control::new().with_time_limit(Duration::from_millis(20));
    let taken = gun.advance(&Count::from(1 << 60), &control).unwrap();
    assert_eq!(*gun.generation(), taken);
    assert_gun_is_at_its_generation(gun);
}

#[test]
fn after_a_limit_the_generation_is_that_of_the_cells() {
    let start = pattern("gosper-gun", "B3/S23");
    let options = Options::default().with_memory(MemoryLimit::new(300_000));
    let mut gun = Simulation::with_engine(&start, engine("dense"), &options).unwrap();
    let error = gun.step(1_000_000).unwrap_err();
    assert_eq!(
        (error.kind(), error.generations_taken()),
        (ErrorKind::Limit, Some(gun.generation()))
    );
    assert_ne!(*gun.generation(), 0);
    assert_gun_is_at_its_generation(gun);
}
