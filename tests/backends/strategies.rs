//! Random rules, grids and patterns. The seed is fixed, so a failure repeats.

use lifebench::Pattern;
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1970), None);
    ProptestConfig { cases, rng_seed, failure_persistence, ..ProptestConfig::default() }
}

fn counts(range: std::ops::RangeInclusive<u8>, separator: &'static str) -> BoxedStrategy<String> {
    let all: Vec<String> = range.map(|count| count.to_string()).collect();
    let most = all.len();
    subsequence(all, 0..=most).prop_map(move |some| some.join(separator)).boxed()
}

pub fn totalistic(neighbours: u8, suffix: &'static str) -> impl Strategy<Value = String> {
    (counts(0..=neighbours, ""), counts(0..=neighbours, ""))
        .prop_map(move |(birth, survival)| format!("B{birth}/S{survival}{suffix}"))
}

pub fn isotropic() -> impl Strategy<Value = String> {
    let term = |count: usize| {
        let known = [0, 2, 6, 10, 13][count.min(8 - count)];
        let letters = Vec::from_iter("cekainyqjrtwz"[..known].chars());
        (0..4, subsequence(letters, 0..=known)).prop_map(move |(form, letters)| {
            match (form, String::from_iter(letters)) {
                (0, letters) => format!("{count}{letters}"),
                (1, letters) if !letters.is_empty() => format!("{count}-{letters}"),
                _ => String::new(),
            }
        })
    };
    let half = || Vec::from_iter((0..=8).map(term)).prop_map(|terms| terms.concat());
    (half(), half()).prop_map(|(birth, survival)| format!("B{birth}/S{survival}"))
}

/// The rules that the reference can run.
pub fn flat_rule() -> impl Strategy<Value = String> {
    prop_oneof![
        Just("B3/S23".to_owned()),
        totalistic(8, ""),
        totalistic(6, "H"),
        totalistic(4, "V"),
        "MAP[A-Za-z0-9+/]{85}[AQgw]",
    ]
}

pub fn solid_rule() -> impl Strategy<Value = String> {
    prop::sample::select(&[(26, ""), (6, "F"), (8, "C"), (12, "E"), (12, "H")]).prop_flat_map(
        |(neighbours, suffix)| {
            (counts(0..=neighbours, ","), counts(1..=neighbours, ","))
                .prop_map(move |(survival, birth)| format!("3D{survival}/{birth}{suffix}"))
        },
    )
}

pub fn grid() -> impl Strategy<Value = String> {
    (0..8, 1..70, 1..40, -9..9).prop_map(|(kind, width, height, shift)| match kind {
        0 => String::new(),
        1 => format!(":P{width},{height}"),
        2 | 3 => format!(":T{width},{height}"),
        4 => format!(":T{width}{shift:+},{height}"),
        5 => format!(":K{width},{height}*"),
        6 => format!(":C{width},{height}"),
        _ => format!(":S{height}"),
    })
}

pub fn flat_pattern() -> impl Strategy<Value = Pattern> {
    prop::collection::vec((-7..7i64, -7..7i64), 0..90).prop_map(Pattern::from_iter)
}

pub fn solid_pattern() -> impl Strategy<Value = Pattern> {
    prop::collection::vec((-3..3i64, -3..3i64, -3..3i64), 0..70).prop_map(Pattern::from_iter)
}

pub fn distance() -> impl Strategy<Value = i64> {
    prop_oneof![-200..200i64, -(1i64 << 40)..1 << 40, -(1i64 << 62)..1 << 62]
}
