//! Rules that people call by name. The names are those of LifeWiki and LifeViewer.

use super::{MANY_STATES, Reason};

/// Names in lower case, with only their letters and digits kept.
const NAMES: &[(&[&str], &str)] = &[
    (&["life", "conway", "conwayslife", "conwaysgameoflife", "gameoflife"], "B3/S23"),
    (&["2x2"], "B36/S125"),
    (&["34life"], "B34/S34"),
    (&["amoeba"], "B357/S1358"),
    (&["anneal"], "B4678/S35678"),
    (&["antilife"], "B0123478/S01234678"),
    (&["assimilation"], "B345/S4567"),
    (&["coagulations"], "B378/S235678"),
    (&["coral"], "B3/S45678"),
    (&["daynight", "dayandnight"], "B3678/S34678"),
    (&["diamoeba"], "B35678/S5678"),
    (&["dotlife"], "B3/S023"),
    (&["drylife"], "B37/S23"),
    (&["eightlife"], "B3/S238"),
    (&["flock"], "B3/S12"),
    (&["fredkin"], "B1357/S02468"),
    (&["gnarl"], "B1/S1"),
    (&["highlife"], "B36/S23"),
    (&["honeylife"], "B38/S238"),
    (&["justfriends"], "B2-a/S12"),
    (&["lifewithoutdeath"], "B3/S012345678"),
    (&["livefreeordie"], "B2/S0"),
    (&["longlife"], "B345/S5"),
    (&["maze"], "B3/S12345"),
    (&["mazectric"], "B3/S1234"),
    (&["morley", "move"], "B368/S245"),
    (&["pedestrianlife"], "B38/S23"),
    (&["pseudolife"], "B357/S238"),
    (&["replicator"], "B1357/S1357"),
    (&["seeds"], "B2/S"),
    (&["serviettes"], "B234/S"),
    (&["stains"], "B3678/S235678"),
    (&["tlife"], "B3/S2-i34q"),
    (&["vote"], "B5678/S45678"),
    (&["walledcities"], "B45678/S2345"),
];

const MANY_STATE_NAMES: &[&str] = &["briansbrain", "starwars", "wireworld"];

/// The rule that the name `text` stands for, or `None` if `text` is not a name.
pub(super) fn rule_named(text: &str) -> Result<Option<&'static str>, Reason> {
    let name = text.to_lowercase().replace(['\'', '’', '&', '-', '_'], "");
    if MANY_STATE_NAMES.contains(&&*name) || name.ends_with("super") {
        return Err(format!("is a multistate rule: {MANY_STATES}"));
    }
    Ok(NAMES.iter().find(|(names, _)| names.contains(&&*name)).map(|&(_, spelling)| spelling))
}
