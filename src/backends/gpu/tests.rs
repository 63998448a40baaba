//! Tests that need access to the connection: a small binding limit, and the loss of a device.

use rstest::rstest;

use super::*;
use crate::backends::{dense, tiles};
use crate::{ErrorKind, MemoryLimit, Pattern, Soup};

/// Pieces are then at most 224 cells wide, and 112 rows tall at that width.
const SMALL_BINDING: u64 = 4096;

fn soup(rule: &str) -> Universe {
    let rule: Rule = rule.parse().unwrap();
    Universe::new(Soup::new(rule.topology().area(), 0.4, 1).unwrap(), rule)
}

fn on(context: &Arc<Context>, start: &Universe) -> Result<Gpu> {
    Gpu::on(context.clone(), &*start.cells, &start.rule, &start.generation, &Options::default())
}

fn cells_in(area: Area, cells: &dyn Cells) -> Pattern {
    cells.snapshot(area, MemoryLimit::default()).unwrap()
}

/// The last two sizes leave 7 and 8 cells beyond their outermost cuts.
#[rstest]
fn a_split_grid_matches_dense(
    #[values("B1357/S02468", "B013/S2H")] rule: &str,
    #[values('P', 'T')] kind: char,
    #[values((500, 5, 4), (3, 601, 4), (225, 113, 4), (398, 270, 8), (400, 272, 24))] size: (
        u32,
        u32,
        usize,
    ),
) {
    // wgpu holds the device to this limit, so a piece that is too large is an error.
    static CONTEXT: LazyLock<Arc<Context>> =
        LazyLock::new(|| Context::open(SMALL_BINDING).unwrap());
    let (width, height, pieces) = size;
    let start = soup(&format!("{rule}:{kind}{width},{height}"));
    let mut gpu = on(&CONTEXT, &start).unwrap();
    assert_eq!(gpu.pieces.len(), pieces);
    let mut dense = (dense::BACKEND.build)(&start, &Options::default()).unwrap();
    for generations in [0, 1, 8, 3, 57] {
        gpu.step(generations).unwrap();
        dense.step(generations).unwrap();
        assert_eq!(gpu.summary().unwrap(), dense.summary().unwrap(), "after {generations}");
        assert_eq!(gpu.population().unwrap(), dense.population().unwrap());
    }
    let window = Area::new((-70, -3), (1, 66));
    assert_eq!(cells_in(window, &gpu), cells_in(window, &*dense));
    let [gathered, counted] = [gpu.density(window, 0), Density::count(&*dense, window, 0)];
    assert_eq!(gathered.unwrap().counts(), counted.unwrap().counts());
}

#[test]
fn threads_share_the_transfers_of_a_large_grid() {
    let start = soup("B3/S23:T9001,7501");
    crate::thread_pool(3).unwrap().install(|| {
        let mut gpu = on(&CONTEXT.get().unwrap(), &start).unwrap();
        assert_eq!(gpu.plan.transfers_at_once, 3);
        let tight = MemoryLimit::new(gpu.bytes_held() - 1);
        assert_eq!(gpu.plan.with_threads(tight).transfers_at_once, 2);
        assert_eq!(gpu.summary().unwrap(), start.cells.summary().unwrap());
        let mut tiles = (tiles::BACKEND.build)(&start, &Options::default()).unwrap();
        gpu.step(1).unwrap();
        tiles.step(1).unwrap();
        assert_eq!(gpu.summary().unwrap(), tiles.summary().unwrap());
    });
}

#[rstest]
fn pieces_cover_the_grid_and_keep_to_the_limits(
    #[values(SMALL_BINDING, 128 << 20, 1 << 30)] binding: u64,
    #[values(1, 9, 224, 225, 65_536, 5_000_001)] width: i64,
    #[values(1, 17, 240, 241, 9_000_001)] height: i64,
) {
    let grid = Area::new((-width / 2, -height / 2), ((width - 1) / 2, (height - 1) / 2));
    let plan = Plan::new(grid, binding);
    let (mut covered, mut stored) = (0, 0);
    let mut pieces = plan.pieces();
    for piece in pieces.by_ref().take(100_000) {
        let [across, down, _] = piece.size().map(|side| side as u64);
        let bytes = strips::strips_across(across) * (down + 2 * plan.ghost_rows()) * 16;
        assert!(bytes <= binding && down < 65_535 * shader::WORKGROUP, "{piece:?}");
        assert!(across >= HALO.min(width as u64) && down >= HALO.min(height as u64), "{piece:?}");
        (covered, stored) = (covered + piece.volume(), stored + 2 * u128::from(bytes));
    }
    assert_eq!(covered == grid.volume(), pieces.next().is_none());
    assert!(stored <= plan.bytes());
}

#[test]
fn a_lost_device_is_an_error_and_the_next_stepper_gets_a_new_one() {
    let (shared, start) = (SharedContext::default(), soup("B3/S23:T100,100"));
    let context = shared.get().unwrap();
    assert!(Arc::ptr_eq(&context, &shared.get().unwrap()));
    let mut gpu = on(&context, &start).unwrap();
    gpu.step(1).unwrap();
    let expected = gpu.summary().unwrap();

    context.device.destroy();
    let failures = [
        gpu.step(1).err(),
        gpu.population().err(),
        gpu.summary().err(),
        gpu.density(Area::EVERYWHERE, 62).err(),
        on(&context, &start).err(),
    ];
    for error in failures.map(Option::unwrap) {
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().starts_with("the GPU was lost"), "{error}");
    }

    let mut again = on(&shared.get().unwrap(), &start).unwrap();
    again.step(1).unwrap();
    assert_eq!(again.summary().unwrap(), expected);
}
