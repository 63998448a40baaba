//! Times a frame of the viewer, for a terminal of 200 x 50 characters, at both ends of the zoom.
//!
//! Each backend is given two soups, of which the second has 100 times the cells of the first. If an
//! argument is given, only the cases whose titles contain it are run.

use std::time::{Duration, Instant};

use lifebench::render::{self, Camera, Scene};
use lifebench::{Area, Backend, Density, Options, ReadOptions, Result};

/// The backend, the rule, whether it is on a torus, and the sides of the smaller soup.
const CASES: &[(&str, &str, bool, &[u64])] = &[
    ("tiles", "B3/S23", true, &[8192, 8192]),
    ("tiles", "B3/S23", false, &[8192, 8192]),
    ("tiles", "3D2,3/3", true, &[400, 400, 512]),
    ("tiles", "3D2,3/3", false, &[400, 400, 512]),
    ("hashlife", "B3/S23", false, &[1024, 1024]),
    ("dense", "B3/S23", false, &[4096, 4096]),
    ("dense", "3D2,3/3", false, &[256, 256, 256]),
    ("sparse-set", "B3/S23", false, &[1024, 1024]),
    ("sparse-count", "B3/S23", false, &[1024, 1024]),
    ("changes", "B3/S23", false, &[512, 512]),
    ("sparse-set", "3D2,3/3", false, &[100, 100, 100]),
    #[cfg(feature = "gpu")]
    ("gpu", "B3/S23", true, &[4096, 4096]),
];
const FRAMES: usize = 5;

fn main() -> Result<()> {
    let filter = std::env::args().nth(1).unwrap_or_default();
    for &(backend, rule, is_torus, small) in CASES {
        let factors: &[u64] = if small.len() == 2 { &[10, 10] } else { &[5, 5, 4] };
        let large = Vec::from_iter(small.iter().zip(factors).map(|(side, factor)| side * factor));
        for sides in [small, &large] {
            let sides = Vec::from_iter(sides.iter().map(u64::to_string));
            let edges = if is_torus { format!(":T{}", sides.join(",")) } else { String::new() };
            let (soup, rule) = (format!("soup:{}", sides.join("x")), format!("{rule}{edges}"));
            let title = format!("{backend} {rule} {soup}");
            if title.contains(&filter) {
                let [whole, close, population] = times(backend, &rule, &soup)?;
                println!(
                    "{title}: {whole:.1?} whole, {close:.1?} close, {population:.1?} population"
                );
            }
        }
    }
    Ok(())
}

/// The median times for a frame of the whole soup, a close-up, and an estimate of the population.
fn times(backend: &str, rule: &str, soup: &str) -> Result<[Duration; 3]> {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse()?);
    let universe = lifebench::load(format!("{soup},density=0.25"), &options)?.universe;
    let cells = backend.parse::<Backend>()?.build(&universe, &Options::default())?;
    let mut whole = Camera::new(&universe.rule, [200, 96]);
    whole.fit(render::extent(&*universe.cells, &universe.rule)?, 12);
    let mut close = whole.clone();
    close.fit(whole.focus().into(), 2);

    let frame = |camera: &Camera| {
        // The viewer looks a little past the screen, so that a pan has something to show at once.
        let mut with_margin = camera.clone();
        with_margin.resize([300, 144]);
        median(|| Ok(Scene::of_cells(&*cells, &universe.rule, &with_margin)?.draw(camera)))
    };
    let population = median(|| cells.density(Area::EVERYWHERE, Density::MOST_SCALE));
    Ok([frame(&whole)?, frame(&close)?, population?])
}

fn median<T>(work: impl Fn() -> Result<T>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let start = Instant::now();
        std::hint::black_box(work()?);
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[FRAMES / 2])
}
