//! The rules of Golly's 3D.lua, such as `3D5..7/6`. Survival comes first.

use super::{Reason, Transition};
use crate::life::Neighbourhood::{self, Corners, Edges, Faces, Moore3d, Spheres};

const MALFORMED: &str = "is not a 3D rule such as 3D4,5/5 or 3D5..7/6F (survival comes first)";

/// Parses what follows `3D`, in lower case.
pub(super) fn parse(text: &str) -> Result<Transition, Reason> {
    let suffixed = [Faces, Corners, Edges, Spheres].into_iter().find_map(|neighbourhood| {
        Some((text.strip_suffix(&neighbourhood.suffix().to_ascii_lowercase())?, neighbourhood))
    });
    let (lists, neighbourhood) =
        suffixed.unwrap_or((text.strip_suffix('m').unwrap_or(text), Moore3d));
    let (survival, birth) = lists.split_once('/').ok_or(MALFORMED)?;
    let counts = [parse_list(birth, neighbourhood)?, parse_list(survival, neighbourhood)?];
    if counts[0] & 1 == 1 {
        return Err("has birth on 0, which 3D rules cannot have".into());
    }
    Ok(Transition::totalistic(neighbourhood, |alive, count| {
        counts[usize::from(alive)] >> count & 1 == 1
    }))
}

/// Parses a list such as `2,5..7` into a mask that has a bit for each count.
fn parse_list(text: &str, neighbourhood: Neighbourhood) -> Result<u32, Reason> {
    let mut counts = 0;
    for item in text.split(',').filter(|_| !text.is_empty()) {
        let (low, high) = item.split_once("..").unwrap_or((item, item));
        let (Ok(low), Ok(high)) = (low.parse::<usize>(), high.parse::<usize>()) else {
            return Err(MALFORMED.into());
        };
        let most = neighbourhood.size();
        if high > most {
            return Err(format!("counts {high} neighbours where a cell has {most}"));
        }
        if low > high {
            return Err(format!("has the range {low}..{high}, which runs backwards"));
        }
        counts |= (2 << high) - (1 << low);
    }
    Ok(counts)
}

pub(super) fn format(transition: &Transition) -> String {
    let list = |alive| {
        let counts: Vec<u8> = (0..=26).filter(|&count| transition.next(alive, count)).collect();
        let items = counts.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, _, .., last] => format!("{first}..{last}"),
            short => short.iter().map(u8::to_string).collect::<Vec<_>>().join(","),
        });
        items.collect::<Vec<_>>().join(",")
    };
    format!("3D{}/{}{}", list(true), list(false), transition.neighbourhood().suffix())
}
