//! The outcome of a pursuit, as text and as JSON.

use std::env;
use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::Result;
use lifebench::games::zombies::{Content, Kind, Pursuit};
use lifebench::graph::Arcs;
use serde::Serialize;

use crate::output;

/// A wider map is not printed on a terminal, where it would wrap and bury the summary.
const MAX_TERMINAL_WIDTH: usize = 250;

pub struct Report {
    pub field: Option<Kind>,
    pub verified: Option<bool>,
    /// Whether the turns or their verification were cut short.
    pub partial: bool,
    pub time: Duration,
    pub field_time: Duration,
    pub load_time: Duration,
}

#[derive(Serialize)]
struct Json {
    turns: u64,
    width: usize,
    height: usize,
    humans: Vec<(usize, usize)>,
    zombies: Vec<(usize, usize)>,
    bites: u64,
    digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<Vec<Vec<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    seconds: f64,
    field_seconds: f64,
    load_seconds: f64,
}

/// The memory that building the report takes.
pub fn bytes_needed(pursuit: &Pursuit, is_json: bool, has_field: bool) -> u128 {
    let agents = if is_json { pursuit.count(Kind::Human) + pursuit.count(Kind::Zombie) } else { 0 };
    agents as u128 * 48 + pursuit.grid().vertex_count() as u128 * if has_field { 80 } else { 2 }
}

impl Report {
    pub fn json(&self, pursuit: &mut Pursuit) -> Result<String> {
        let json = Json {
            turns: pursuit.turns(),
            width: pursuit.grid().width(),
            height: pursuit.grid().height(),
            humans: pursuit.cells(Kind::Human).collect(),
            zombies: pursuit.cells(Kind::Zombie).collect(),
            bites: pursuit.bites(),
            digest: digest(pursuit),
            field: self.field.map(|kind| field_rows(pursuit, kind)).transpose()?,
            verified: self.verified,
            partial: self.partial,
            seconds: self.time.as_secs_f64(),
            field_seconds: self.field_time.as_secs_f64(),
            load_seconds: self.load_time.as_secs_f64(),
        };
        Ok(serde_json::to_string(&json)?)
    }

    /// The map, the field if one was asked for, and the summary, with blank lines between them.
    pub fn text(&self, pursuit: &mut Pursuit) -> Result<String> {
        let mut text = map(pursuit);
        if let Some(kind) = self.field {
            let rows = field_rows(pursuit, kind)?;
            let digits = rows.iter().flatten().map(String::len).max().unwrap_or(0);
            for row in rows {
                let row = row.iter().map(|distance| format!("{distance:>digits$}"));
                write!(text, "\n{}", Vec::from_iter(row).join(" "))?;
            }
            text.push('\n');
        }
        Ok(text + "\n" + &self.summary(pursuit))
    }

    pub fn summary(&self, pursuit: &Pursuit) -> String {
        let Self { time, field_time, load_time, .. } = self;
        let verified = self.verified.map(|is_right| if is_right { "yes" } else { "no" });
        let lines = [
            ("grid", format!("{} x {}", pursuit.grid().width(), pursuit.grid().height())),
            ("turns", pursuit.turns().to_string()),
            ("humans", pursuit.count(Kind::Human).to_string()),
            ("zombies", pursuit.count(Kind::Zombie).to_string()),
            ("bites", pursuit.bites().to_string()),
            ("digest", digest(pursuit)),
        ];
        let times =
            format!("{time:.2?} playing ({field_time:.2?} on fields), {load_time:.2?} loading");
        let verified = verified.map(|text| ("verified", text.to_owned()));
        output::aligned("", lines.into_iter().chain(verified).chain([("time", times)]))
    }
}

fn digest(pursuit: &Pursuit) -> String {
    format!("{:016x}", pursuit.digest())
}

fn field_rows(pursuit: &mut Pursuit, kind: Kind) -> Result<Vec<Vec<String>>> {
    let (width, height) = (pursuit.grid().width(), pursuit.grid().height());
    let field = pursuit.field(kind)?;
    let row = |y| (0..width).map(|x| field.distance(x, y).to_string()).collect();
    Ok((0..height).map(row).collect())
}

fn map(pursuit: &Pursuit) -> String {
    let (width, is_terminal) = (pursuit.grid().width(), io::stdout().is_terminal());
    if is_terminal && width > MAX_TERMINAL_WIDTH {
        return "The map is too wide for a terminal; --out writes it to a file.\n".to_owned();
    }
    let has_colour = is_terminal && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let mut text = String::new();
    for (count, content) in (1..).zip(pursuit.contents()) {
        match colour(content).filter(|_| has_colour) {
            Some(colour) => text += &format!("\x1b[{colour}m{}\x1b[0m", content.symbol()),
            None => text.push(content.symbol()),
        }
        text.extend((count % width == 0).then_some('\n'));
    }
    text
}

/// The ANSI code for red, green or purple.
fn colour(content: Content) -> Option<u8> {
    match content {
        Content::Zombies => Some(31),
        Content::Humans => Some(32),
        Content::Both => Some(35),
        Content::Free | Content::Obstacle => None,
    }
}
