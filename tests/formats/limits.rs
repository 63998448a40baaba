//! Work that cannot fit ends in a limit error.

use std::io;

use lifebench::{ErrorKind, Format, Pattern, ReadOptions, Rule, Universe, WriteOptions};
use lifebench::{Loaded, Result, read, write};
use rstest::rstest;

use crate::support::{cells_in, gzip, loaded, refusal};

fn read_in_a_megabyte(file: impl AsRef<[u8]>) -> Result<Loaded> {
    let mut options = ReadOptions::default();
    options.memory = "1M".parse()?;
    read(file.as_ref(), &options)
}

#[rstest]
#[case::one_run("x = 1, y = 1\n9000000000000000000o!".to_owned())]
#[case::many_runs("o64$".repeat(10_000))]
#[case::picture("O".repeat(200_000))]
#[case::coordinates((0..10_000).map(|x| format!("{x}00 0\n")).collect())]
#[case::tree((2..20_000).fold("[M2]\n*$\n".to_owned(), |file, n| file + &format!("{} {} 0 0 0\n", n + 2, n - 1)))]
fn cells_beyond_the_memory_limit_are_refused(#[case] file: String) {
    let error = read_in_a_megabyte(file).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
}

#[test]
fn size_alone_costs_no_memory() {
    let far_apart = "x = 999999999999, y = 999999999999\no999999999997bo999999999998$o!";
    let cells = read_in_a_megabyte(far_apart).unwrap().universe.cells;
    assert_eq!(cells.population().unwrap(), 3);
}

#[test]
fn an_enormous_run_is_clipped_to_its_grid() {
    assert_eq!(cells_in("x = 0, y = 0, rule = B3/S23:T10,8\n9000000000000000000o!").len(), 10);
}

#[test]
fn only_the_last_generation_is_worked_out() {
    let file = "#CXRLE Gen=1e99999\n".repeat(1000) + "#CXRLE Gen=9^999999\n#CXRLE Gen=7\no!";
    assert_eq!(read_in_a_megabyte(file).unwrap().universe.generation, 7);
}

#[rstest]
fn a_gzip_bomb_is_refused_even_if_it_holds_no_cells(
    #[values("x = 1, y = 1\n", "#C ", "o!", "")] start: &str,
) {
    let bomb = [gzip(start), gzip(" ".repeat(1 << 20)).repeat(1000)].concat();
    assert_eq!(refusal(bomb).kind(), ErrorKind::Limit);
}

#[test]
fn output_that_could_never_be_finished_is_refused_at_once() {
    let attempt = |universe: &Universe, format| {
        write(universe, format, &WriteOptions::default(), io::sink()).unwrap_err().kind()
    };
    let far_apart = Pattern::from_iter([(0, 0), (1 << 40, 0)]);
    assert_eq!(
        attempt(&Universe::new(far_apart, Rule::life()), Format::Plaintext),
        ErrorKind::Limit
    );
    for format in [Format::Rle, Format::Life106, Format::Macrocell] {
        assert_eq!(attempt(&loaded("soup:1e9x1e9").universe, format), ErrorKind::Limit);
    }
}
