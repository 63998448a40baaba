//! The palette that all scenes share. It has fewer than 256 colours, so it fits in a GIF.

/// An index into the palette. Where several cells share a pixel, the highest index wins.
pub type Colour = u8;
pub type Rgb = [u8; 3];

pub const BACKGROUND: Colour = 0;
/// A dead or free cell that is large enough to have a line round it.
pub const EMPTY: Colour = 1;
/// Beyond the edge of a grid.
pub const OUTSIDE: Colour = 2;
pub const DIED: Colour = 3;
/// Never drawn. In a GIF it lets the frame before show through.
pub const UNCHANGED: Colour = 4;
pub const OBSTACLE: Colour = 64;
pub const HUMAN: Colour = 65;
pub const ZOMBIE: Colour = 66;
pub const BOTH: Colour = 67;

/// Shades for a distance field, from far to near.
pub const FIELD: Ramp = Ramp(32, [[18, 24, 48], [28, 62, 120], [70, 140, 205]]);
pub const LIVE: Ramp = Ramp(96, [[30, 58, 110], [70, 150, 225], [215, 238, 255]]);
pub const BORN: Ramp = Ramp(128, [[18, 70, 36], [45, 160, 75], [110, 240, 130]]);

const SHADES: u8 = 32;

/// A run of 32 colours from dark to bright: the index of the first, and three stops to blend.
#[derive(Clone, Copy)]
pub struct Ramp(Colour, [Rgb; 3]);

impl Ramp {
    /// The colour for `brightness`, which is from 0 to 1.
    pub fn at(self, brightness: f64) -> Colour {
        self.0 + (brightness.clamp(0.0, 1.0) * f64::from(SHADES - 1)).round() as u8
    }

    fn step_of(self, colour: Colour) -> Option<usize> {
        colour.checked_sub(self.0).filter(|&step| step < SHADES).map(usize::from)
    }

    fn rgb(self, colour: Colour) -> Option<Rgb> {
        self.step_of(colour).map(|step| shade(&self.1, step, SHADES.into()))
    }
}

pub fn is_live(colour: Colour) -> bool {
    colour >= LIVE.0
}

pub fn all() -> impl Iterator<Item = Rgb> {
    (0..BORN.0 + SHADES).map(rgb)
}

pub fn rgb(colour: Colour) -> Rgb {
    let shaded = || [LIVE, BORN, FIELD].into_iter().find_map(|ramp| ramp.rgb(colour));
    match colour {
        EMPTY => [28, 30, 36],
        OUTSIDE => [58, 58, 62],
        DIED => [135, 42, 48],
        OBSTACLE => [150, 146, 138],
        HUMAN => [60, 215, 90],
        ZOMBIE => [240, 55, 50],
        BOTH => [190, 80, 240],
        _ => shaded().unwrap_or([14, 16, 20]),
    }
}

pub fn symbol(colour: Colour) -> char {
    let pick = |ramp: Ramp, symbols: [char; 4]| {
        ramp.step_of(colour).map(|step| symbols[step * symbols.len() / usize::from(SHADES)])
    };
    match colour {
        OUTSIDE => '·',
        DIED => '×',
        OBSTACLE => '█',
        HUMAN => 'H',
        ZOMBIE => 'Z',
        BOTH => 'B',
        _ => (pick(LIVE, ['░', '▒', '▓', '█']))
            .or(pick(BORN, ['+'; 4]))
            .or(pick(FIELD, ['.', ':', '=', '*']))
            .unwrap_or(' '),
    }
}

/// Shade number `index` of `count` shades that run evenly through `stops`.
pub fn shade(stops: &[Rgb], index: usize, count: usize) -> Rgb {
    let place = (index * (stops.len() - 1)) as f64 / (count - 1) as f64;
    let (from, to) = (stops[place.floor() as usize], stops[place.ceil() as usize]);
    let blend =
        |from: u8, to: u8| f64::from(from) + (f64::from(to) - f64::from(from)) * place.fract();
    [0, 1, 2].map(|channel| blend(from[channel], to[channel]).round() as u8)
}
