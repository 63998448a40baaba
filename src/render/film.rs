//! Collecting scenes, and encoding them as a PNG picture or a GIF animation.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::palette::{self, Rgb};
use super::{AgentMap, Camera, Canvas, Scene, extent, grid_area};
use crate::common::error::{Error, Result};
use crate::common::memory::MemoryLimit;
use crate::files;
use crate::life::{Area, Cell, Cells, Clipped, Control, Count, Density, Rule, Stepper, Visit};

const MAX_SIDE: usize = 8000;
/// The widest that a cell is drawn, in pixels. A cube may be twice as wide.
const LARGEST_CELL: usize = 24;

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureFormat {
    /// The last frame.
    Png,
    /// All frames, in a loop.
    Gif,
}

impl PictureFormat {
    /// The format that a file's extension asks for, if it is a picture's.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// How a [`Film`] looks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilmOptions {
    /// The most pixels across and down, each from 8 to 8,000. The default is 1,024 by 1,024.
    pub size: [usize; 2],
    /// The cells to show. By default, all that are alive in any frame.
    pub window: Option<Area>,
    /// How long a GIF shows each frame. The default is a tenth of a second.
    pub interval: Duration,
    /// Whether to colour the births and deaths since the frame before.
    pub marks_changes: bool,
    /// The memory limit for the frames and the cells together.
    pub memory: MemoryLimit,
}

impl Default for FilmOptions {
    fn default() -> Self {
        Self {
            size: [1024; 2],
            window: None,
            interval: Duration::from_millis(100),
            marks_changes: false,
            memory: MemoryLimit::default(),
        }
    }
}

/// A sequence of frames to be written as PNG or GIF. They are drawn only when the film is written,
/// through one camera that has room for all of them.
///
/// Unlike a lone [`Scene`], a frame counts every cell, so it is the same on any backend.
///
/// ```
/// use lifebench::render::{Film, FilmOptions, PictureFormat};
/// use lifebench::{Pattern, Rule};
///
/// let (mut film, mut png) = (Film::new(FilmOptions::default())?, Vec::new());
/// film.add_cells(&Pattern::from_iter([(0, 0), (2, 0)]), &Rule::life())?;
/// film.write(PictureFormat::Png, &mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Film {
    options: FilmOptions,
    scenes: Vec<Scene>,
    bytes: u128,
    /// The area that covers all frames so far, and the camera that fits it.
    view: Option<(Area, Camera)>,
}

impl Film {
    /// A film with no frames. It fails if the size is out of range.
    pub fn new(options: FilmOptions) -> Result<Self> {
        if let Some(side) = options.size.iter().find(|side| !(8..=MAX_SIDE).contains(side)) {
            let cause = format!("a picture's side is from 8 to {MAX_SIDE} pixels, not {side}");
            return Err(Error::invalid(cause));
        }
        Ok(Self { options, scenes: Vec::new(), bytes: 0, view: None })
    }

    /// Adds a frame of these cells.
    pub fn add_cells(&mut self, cells: &dyn Cells, rule: &Rule) -> Result<()> {
        let (grid, window) = (rule.topology().area(), self.options.window);
        // In 3D, the cells outside the window are hidden. Its depth may be unbounded, so the camera
        // fits the cells inside it and not the window itself.
        let clipped = window.filter(|_| rule.dimensions() == 3).map(|area| Clipped(cells, area));
        let visible = clipped.as_ref().map_or(cells, |clipped| clipped);
        let area = match window {
            _ if rule.dimensions() == 3 => extent(visible, rule)?,
            Some(area) => Area::new(Cell { z: 0, ..area.min() }, Cell { z: 0, ..area.max() }),
            None => extent(cells, rule)?.padded(Cell::new(1, 1)).intersection(grid).unwrap_or(grid),
        };
        let capture = |camera: &_| Scene::of_cells(&Unsampled(visible), rule, camera);
        self.add(area, rule, cells.bytes_held(), capture)
    }

    pub(crate) fn add_agents(&mut self, map: &AgentMap<'_>) -> Result<()> {
        self.add(grid_area(map.grid), &Rule::life(), 0, |camera| Scene::of_agents(map, camera))
    }

    /// Advances `stepper` by `generations`, and adds at most `frames` evenly spaced frames. The
    /// first and the last generation always get one. Returns the generations taken, which are fewer
    /// if `control` stopped it, and the time spent in stepping alone.
    pub fn record(
        &mut self,
        stepper: &mut dyn Stepper,
        rule: &Rule,
        generations: &Count,
        frames: u64,
        control: &Control,
    ) -> Result<(Count, Duration)> {
        let gaps = frames.max(2) - 1;
        let per_frame = (&generations.0 + (gaps - 1)) / gaps;
        let (mut done, mut time) = (Count::ZERO, Duration::ZERO);
        self.add_cells(stepper, rule)?;
        while done < *generations && !control.should_stop() {
            let next = Count((&generations.0 - &done.0).min(per_frame.clone()));
            let start = Instant::now();
            let taken = stepper.advance(&next, &control.counting_from(done.to_f64()));
            done += &taken.map_err(|error| error.after_earlier_calls(&done))?;
            time += start.elapsed();
            self.add_cells(stepper, rule).map_err(|error| error.after_generations(done.clone()))?;
        }
        Ok((done, time))
    }

    /// Draws and writes the frames. It fails if there are none.
    pub fn write(&self, format: PictureFormat, output: impl Write) -> Result<()> {
        let (Some((_, camera)), Some(last)) = (&self.view, self.scenes.last()) else {
            return Err(Error::invalid("a picture needs at least one frame"));
        };
        let (size, mut output) = (camera.size(), BufWriter::new(output));
        match format {
            PictureFormat::Png => {
                write_png(size, palette::all(), &last.draw(camera).pixels, &mut output)?;
            }
            PictureFormat::Gif => {
                let frames = self.scenes.iter().map(|scene| scene.draw(camera));
                write_gif(size, frames, self.options.interval, &mut output)?;
            }
        }
        Ok(output.flush()?)
    }

    /// Like [`Self::write`], but saves the picture to `path` atomically.
    pub fn save(&self, format: PictureFormat, path: &Path) -> Result<()> {
        files::save(path, |file| self.write(format, file))
    }

    fn add(
        &mut self,
        area: Area,
        rule: &Rule,
        bytes_held: u64,
        capture: impl FnOnce(&Camera) -> Result<Scene>,
    ) -> Result<()> {
        /// Covers a count, a colour, and the pixels of two frames and of their difference.
        const BYTES_PER_PIXEL: u128 = 12;
        let area = self.view.as_ref().map_or(area, |(so_far, _)| so_far.hull(area));
        let mut camera = Camera::new(rule, self.options.size);
        let taken = camera.fit(area, LARGEST_CELL * if camera.is_flat() { 1 } else { 2 });
        let drawing = (taken[0] * taken[1]) as u128 * BYTES_PER_PIXEL;
        let room = self.options.memory.less(bytes_held).check(self.bytes + drawing, "the picture");
        room.map_err(|error| error.with_hint(crate::Hint::SmallerPicture))?;
        camera.resize(taken);

        let mut scene = capture(&camera)?;
        if let Some(earlier) = self.scenes.last().filter(|_| self.options.marks_changes) {
            scene.mark_changes(earlier);
        }
        self.bytes += (scene.bytes() + size_of::<Scene>()) as u128;
        self.scenes.push(scene);
        self.view = Some((area, camera));
        Ok(())
    }
}

/// Cells whose density is never an estimate.
struct Unsampled<'a>(&'a dyn Cells);

impl Cells for Unsampled<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.0.blocks(area, visit)
    }

    /// The inner method is tried first, because a quadtree that is too large to list can still
    /// count its cells exactly.
    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        match self.0.density(area, scale)? {
            density if density.is_exact() => return Ok(density),
            estimate => drop(estimate),
        }
        Density::count(self.0, area, scale)
    }
}

/// Writes an indexed PNG, in which each of `pixels` is an index into `colours`.
pub fn write_png(
    [width, height]: [usize; 2],
    colours: impl Iterator<Item = Rgb>,
    pixels: &[u8],
    output: impl Write,
) -> Result<()> {
    let mut encoder = png::Encoder::new(output, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter(colours.flatten()));
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    })
}

/// Writes an animation that loops. Every frame must have the given `size`.
fn write_gif(
    size: [usize; 2],
    frames: impl Iterator<Item = Canvas>,
    interval: Duration,
    output: impl Write,
) -> Result<()> {
    /// In hundredths of a second. Browsers take anything shorter to mean a tenth.
    const MIN_DELAY: u16 = 2;
    let failed = |error| match error {
        gif::EncodingError::Io(error) => Error::from(error),
        other => io::Error::other(other).into(),
    };
    let ([width, height], colours) = (size.map(|side| side as u16), palette::all().flatten());
    let mut encoder =
        gif::Encoder::new(output, width, height, &Vec::from_iter(colours)).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let delay = ((interval.as_secs_f64() * 100.0).round() as u16).max(MIN_DELAY);
    let mut shown = vec![palette::UNCHANGED; size[0] * size[1]];
    for Canvas { pixels, .. } in frames {
        let frame = gif::Frame { delay, ..difference(&shown, &pixels, size[0]) };
        encoder.write_frame(&frame).map_err(failed)?;
        shown = pixels;
    }
    encoder.into_inner().map(drop).map_err(failed)
}

/// The smallest rectangle of pixels that turns the frame `shown` into `next`. Pixels in it that do
/// not change are transparent.
fn difference(shown: &[u8], next: &[u8], width: usize) -> gif::Frame<'static> {
    let changed = (0..next.len()).filter(|&index| shown[index] != next[index]);
    let cells = changed.map(|index| Cell::new((index % width) as i64, (index / width) as i64));
    let area = cells.map(Area::from).reduce(Area::hull).unwrap_or(Cell::default().into());
    let indices = area.cells().map(|Cell { x, y, .. }| y as usize * width + x as usize);
    let pixels =
        indices.map(|at| if shown[at] == next[at] { palette::UNCHANGED } else { next[at] });
    gif::Frame {
        left: area.min().x as u16,
        top: area.min().y as u16,
        width: area.size()[0] as u16,
        height: area.size()[1] as u16,
        buffer: pixels.collect(),
        transparent: Some(palette::UNCHANGED),
        dispose: gif::DisposalMethod::Keep,
        ..gif::Frame::default()
    }
}
