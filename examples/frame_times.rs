//! Times a frame of the viewer, for a terminal of 200 x 50 characters, at both ends of the zoom.

use std::time::{Duration, Instant};

use lifebench::render::{self, Camera, Scene};
use lifebench::{Backend, Options, ReadOptions, Result};

/// The pattern, its rule, the backend, and the generations before the first frame.
const CASES: &[(&str, &str, &str, u64)] = &[
    ("acorn", "B3/S23", "tiles", 5000),
    ("soup:32768x32768", "B3/S23:T32768,32768", "tiles", 4),
    ("soup:32768x32768", "B3/S23", "tiles", 4),
    ("gosper-gun", "B3/S23", "hashlife", 1 << 60),
    ("replicator-one-cell", "B1357/S1357", "hashlife", (1 << 40) - 1),
    ("soup:1024x1024", "B3/S23", "sparse-set", 0),
    ("soup:128x128x128,density=0.1", "3D2,3/3:T128,128,128", "tiles", 4),
    ("soup:1024x1024x1024,density=0.125", "3D2,3/3:T1024,1024,1024", "tiles", 0),
];
const FRAMES: usize = 5;

fn main() -> Result<()> {
    for &(pattern, rule, backend, generations) in CASES {
        let mut options = ReadOptions::default();
        options.rule = Some(rule.parse()?);
        let universe = lifebench::load(pattern, &options)?.universe;
        let mut stepper = backend.parse::<Backend>()?.build(&universe, &Options::default())?;
        stepper.step(generations)?;
        let mut whole = Camera::new(&universe.rule, [200, 96]);
        whole.fit(render::extent(&*stepper, &universe.rule)?, 12);
        let mut close = whole.clone();
        close.fit(whole.focus().into(), 2);

        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..FRAMES {
            // Each frame is of a new generation, so that none is remembered whole.
            stepper.step(1)?;
            for (camera, times) in [&whole, &close].into_iter().zip(&mut times) {
                let start = Instant::now();
                let mut with_margin = camera.clone();
                with_margin.resize([300, 144]);
                Scene::of_cells(&*stepper, &universe.rule, &with_margin)?.draw(camera);
                times.push(start.elapsed());
            }
        }
        let [whole, close] = times.map(median);
        println!("{pattern} {rule} on {backend}: {whole:.1?} for all of it, {close:.1?} close up");
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
