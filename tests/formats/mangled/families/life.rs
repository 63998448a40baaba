//! A pattern or a rule that is accepted must be the same after it is written and read again.

use lifebench::{Area, Cells, ErrorKind, Format, Loaded, ReadOptions, Rule, read, write};

use super::{Choices, MEMORY, accepted, assert_printable};

/// A small file in each format.
pub const PATTERNS: [&str; 15] = [
    "#N glider\n#CXRLE Pos=-1,-1 Gen=40\nx = 3, y = 3, rule = B36/S23\nbo$2\nbo$3o!\n",
    "!Name: glider\n.O.\n\n..O\nOOO\n",
    "#Life 1.05\n#R 23/36\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "[M2]\n#R B36/S23\n#G 7\n.*$..*$***$\n4 0 0 0 1\n5 2 0 0 2\n",
    "3D version=1 size=30 pos=14,14,14 gen=3\nx=2 y=2 z=2 rule=3D4,5/5\n2o$2o/o$bo!\n",
    "xp15_4r4z4r4\n",
    "! glider\n2k1h@!\n.O\n2.O\n3O\n",
    "0,1,0,0\n0,0,1,0\n1,1,1,0\n",
    "!c\n.#.\n..#\n###\n",
    "id,y,x\n0,1,2\n1,-3,4\n",
    "# rule=3D2,3/3 gen=5 coords=xyz\n0 0 0\n1 -2 3\n",
    "# rule=B2/S2H gen=0 coords=cube\n2 1 1\n1 2 1\n1 3 0\n",
    "# rule=B2/S2H gen=0 coords=axial\n2 1\n1 2\n",
    "; cells\n(alive ((S Z)\n (P Z) Z))\n(alive (2 -2 0))\n",
];

pub const RULES: &[&str] = &[
    "B3/S23:T64+3,48",
    "23/36:K30*+1,20",
    "b2-a3_s12ce4-q:C9,8",
    "B024/S13V:S7",
    "B2/S34H:T0,5",
    "Day & Night",
    "LifeHistory:P2305843009213693952,1",
    "W30",
    "g2b3s23",
    "MAPAAAAAQ==",
    "MAPFgFoF2gXgH5oF4B+gH4A6A",
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
    "3D1,3..5/5F:T8,9,10",
];

pub fn rule(_: Choices, input: &[u8]) -> Option<()> {
    let rule: Rule = accepted(String::from_utf8_lossy(input).parse())?;
    assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    let grid = rule.topology();
    for corner in [grid.area().min(), grid.area().max()] {
        let around = rule.neighbourhood().offsets().filter_map(|step| corner.checked_add(step));
        assert!(around.filter_map(|at| grid.resolve(at)).all(|at| grid.area().contains(at)));
    }
    Some(())
}

pub fn pattern(choices: Choices, input: &[u8]) -> Option<()> {
    let mut options = ReadOptions::default();
    (options.memory, options.format) = (MEMORY, choices.pick(0, Format::ALL));
    let rules = ["B3/S23:T7,0", "B2/S2H", "B2/S2H:P70,70", "3D4/5", "3D4/5:T9"];
    options.rule = choices.pick(1, &rules).map(|rule| rule.parse().unwrap());
    let loaded = accepted(read(input, &options))?;
    assert_sound(&loaded)?;
    let able = |format: &&Format| format.check_can_hold(&loaded.universe.rule).is_ok();
    let formats = Vec::from_iter(Format::ALL.iter().filter(able));
    assert_comes_back(&loaded, *formats[usize::from(choices.0[2]) % formats.len()]);
    Some(())
}

/// Checks that the cells are on their grid. If there are few enough to list, it also checks the
/// summary against that list.
pub fn assert_sound(Loaded { universe, warnings, .. }: &Loaded) -> Option<()> {
    assert_printable(warnings);
    let (summary, grid) = (accepted(universe.cells.summary())?, universe.rule.topology());
    if let Some(bounds) = summary.bounds.as_ref().filter(|_| !grid.is_unbounded()) {
        assert_eq!(bounds.to_area().unwrap().hull(grid.area()), grid.area());
    }
    if let Some(cells) = accepted(universe.cells.snapshot(Area::EVERYWHERE, MEMORY)) {
        assert_eq!(cells.summary().unwrap(), summary);
    }
    Some(())
}

fn assert_comes_back(Loaded { universe, write_options, .. }: &Loaded, format: Format) {
    // A file that outgrows this is not worth the time.
    let mut room = vec![0; 1 << 16];
    let mut rest = &mut room[..];
    let losses = match write(universe, format, write_options, &mut rest) {
        // An apgcode is only for a periodic pattern, and keeps neither its phase nor its place.
        written if format == Format::Apgcode => return drop(accepted(written)),
        Ok(losses) => losses,
        Err(error) => {
            let is_hexagon_too_far = error.to_string().contains("hexagon");
            return assert!(error.kind() != ErrorKind::Invalid || is_hexagon_too_far, "{error}");
        }
    };
    let unused = rest.len();
    let back = read(&room[..room.len() - unused], &ReadOptions::default()).unwrap();
    assert_eq!(back.warnings, [""; 0]);
    let back = back.universe;
    assert_eq!(back.cells.population().unwrap(), universe.cells.population().unwrap());
    if losses.is_empty() {
        assert_eq!(back.cells.summary().unwrap(), universe.cells.summary().unwrap());
        assert_eq!((&back.rule, &back.generation), (&universe.rule, &universe.generation));
    }
}
