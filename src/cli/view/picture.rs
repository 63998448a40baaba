//! The flags for `--out x.png` and `--out x.gif`, which `run` and `zombies` share.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use lifebench::render::{Film, FilmOptions, PictureFormat, parse_window};
use lifebench::{Area, Count, MemoryLimit};

use crate::args::parse_time;
use crate::destination::Destination;
use crate::job::Job;

pub const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);
const MAX_INTERVAL: Duration = Duration::from_secs(600);
const DEFAULT_FRAMES: u64 = 101;
const DEFAULT_GIF_SIZE: [usize; 2] = [512; 2];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The largest size of a picture, in pixels [default: 1024x1024, or 512x512 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = parse_size, requires = "out")]
    size: Option<[usize; 2]>,

    /// The most frames in a GIF, including the first and the last [default: 101]
    #[arg(long, value_name = "N", value_parser = parse_frames, requires = "out")]
    frames: Option<u64>,

    /// How long each frame is shown, such as 0.5 or 20ms [default: 0.1]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub interval: Option<Duration>,
}

/// The flags that only a picture of cells has.
#[derive(clap::Args)]
pub struct OfCells {
    #[command(flatten)]
    args: Args,

    /// The cells to draw in a picture, both ends included; add ,Z0..Z1 in 3D [default: all]
    #[arg(long, value_name = "X0..X1,Y0..Y1", allow_hyphen_values = true, value_parser = parse_window)]
    window: Option<Area>,

    /// Colour the births and deaths from one frame of a GIF to the next
    #[arg(long)]
    changes: bool,
}

impl OfCells {
    /// Checks the flags against `format`, the kind of picture that `--out` names. Returns an empty
    /// film, or `None` if `--out` names no picture.
    pub fn film(&self, format: Option<PictureFormat>, memory: MemoryLimit) -> Result<Option<Film>> {
        self.args.check(format)?;
        let (is_picture, is_gif) = (format.is_some(), format == Some(PictureFormat::Gif));
        ensure!(self.window.is_none() || is_picture, "--window needs --out FILE.png or FILE.gif");
        ensure!(!self.changes || is_gif, "--changes needs --out FILE.gif");
        let Some(format) = format else { return Ok(None) };
        let mut options = self.args.options(format, memory);
        (options.window, options.marks_changes) = (self.window, self.changes);
        Ok(Some(Film::new(options)?))
    }

    pub fn frames(&self) -> u64 {
        self.args.frames()
    }
}

impl Args {
    /// Refuses a flag that would do nothing for this format.
    pub fn check(&self, format: Option<PictureFormat>) -> Result<()> {
        ensure!(self.size.is_none() || format.is_some(), "--size needs --out FILE.png or FILE.gif");
        let is_for_gif = self.frames.is_some() || self.interval.is_some();
        let is_gif = format == Some(PictureFormat::Gif);
        ensure!(!is_for_gif || is_gif, "--frames and --interval need --out FILE.gif");
        Ok(())
    }

    pub fn options(&self, format: PictureFormat, memory: MemoryLimit) -> FilmOptions {
        let mut options = FilmOptions::default();
        let default = if format == PictureFormat::Gif { DEFAULT_GIF_SIZE } else { options.size };
        options.size = self.size.unwrap_or(default);
        options.interval = self.interval.unwrap_or(DEFAULT_INTERVAL);
        options.memory = memory;
        options
    }

    pub fn frames(&self) -> u64 {
        self.frames.unwrap_or(DEFAULT_FRAMES)
    }
}

pub fn save(film: &Film, format: PictureFormat, out: &Destination, job: &Job) -> Result<()> {
    job.waiting("drawing", || out.save(|file| film.write(format, file))).map(drop)
}

/// If `path` names a picture, saves the one frame that `add` adds and returns true. Otherwise it
/// returns false.
pub fn save_still(
    path: &Path,
    memory: MemoryLimit,
    add: impl FnOnce(&mut Film) -> lifebench::Result<()>,
) -> Result<bool> {
    let Some(format) = PictureFormat::from_path(path) else { return Ok(false) };
    let mut options = FilmOptions::default();
    options.memory = memory;
    let mut film = Film::new(options)?;
    add(&mut film)?;
    film.save(format, path)?;
    Ok(true)
}

/// Parses an interval such as `0.5`, `20ms` or `0`.
pub fn parse_seconds(text: &str) -> Result<Duration> {
    match parse_time(text) {
        _ if text.parse() == Ok(0.0) => Ok(Duration::ZERO),
        Ok(time) if time <= MAX_INTERVAL => Ok(time),
        _ => bail!("it is not a time from 0 to 10 minutes, such as 0.5 or 20ms"),
    }
}

/// Parses `WxH`, or a single number for a square.
fn parse_size(text: &str) -> Result<[usize; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width), Ok(height)] => Ok([width, height]),
        _ => bail!("it is not a width and a height such as 800x600"),
    }
}

fn parse_frames(text: &str) -> Result<u64> {
    match text.parse::<Count>()?.to_u64() {
        Some(frames @ 2..) => Ok(frames),
        _ => bail!("it is not a number from 2 up"),
    }
}
