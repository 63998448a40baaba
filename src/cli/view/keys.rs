//! What each key does, and the page that says so.

use lifebench::games::zombies::Kind;
use ratatui::crossterm::event::KeyCode::{self, *};

use super::world::{Action, Traits};

#[derive(Clone, Copy)]
pub enum Command {
    Quit,
    Help,
    PlayOrPause,
    Step,
    Slower,
    Faster,
    HalveStride,
    DoubleStride,
    Zoom(i32),
    Fit,
    Save,
    /// W, A, S and D: right and down.
    Walk([f64; 2]),
    Arrow([f64; 2]),
    /// Down, or deeper.
    Page(i64),
    Slice,
    Act(Action),
}

pub fn command(key: KeyCode, traits: &Traits) -> Option<Command> {
    let (is_3d, is_pursuit) = (traits.rule.dimensions() == 3, traits.is_pursuit);
    let key = match key {
        Char(letter) if letter != 'B' => Char(letter.to_ascii_lowercase()),
        key => key,
    };
    Some(match key {
        Char('q') => Command::Quit,
        Char('?') | F(1) => Command::Help,
        Char('p') => Command::PlayOrPause,
        Char(' ') | Enter => Command::Step,
        Char('[') => Command::Slower,
        Char(']') => Command::Faster,
        Char('<' | ',') => Command::HalveStride,
        Char('>' | '.') => Command::DoubleStride,
        Char('+' | '=') => Command::Zoom(1),
        Char('-' | '_') => Command::Zoom(-1),
        Char('f') => Command::Fit,
        Char('o') => Command::Save,
        Char('w') => Command::Walk([0.0, -1.0]),
        Char('a') => Command::Walk([-1.0, 0.0]),
        Char('s') => Command::Walk([0.0, 1.0]),
        Char('d') => Command::Walk([1.0, 0.0]),
        Up => Command::Arrow([0.0, -1.0]),
        Left => Command::Arrow([-1.0, 0.0]),
        Down => Command::Arrow([0.0, 1.0]),
        Right => Command::Arrow([1.0, 0.0]),
        PageUp | Char('k') if is_3d => Command::Page(-1),
        PageDown | Char('j') if is_3d => Command::Page(1),
        Char('x') if is_3d => Command::Slice,
        Char('r') => Command::Act(Action::Reset),
        Char('c') => Command::Act(Action::Clear),
        Char('v') => Command::Act(Action::NextOverlay),
        Char('b') if !is_pursuit => Command::Act(Action::SwitchBackend(1)),
        Char('B') if !is_pursuit => Command::Act(Action::SwitchBackend(-1)),
        Char('h') if is_pursuit => Command::Act(Action::Move(Kind::Human)),
        Char('z') if is_pursuit => Command::Act(Action::Move(Kind::Zombie)),
        Char('1') if is_pursuit => Command::Act(Action::Brush(None)),
        Char('2') if is_pursuit => Command::Act(Action::Brush(Some(Kind::Human))),
        Char('3') if is_pursuit => Command::Act(Action::Brush(Some(Kind::Zombie))),
        _ => return None,
    })
}

type Help = &'static [(&'static str, &'static str)];

const TIME: Help = &[
    ("p", "play or pause"),
    ("space, Return", "take one step"),
    ("Esc", "stop stepping"),
    ("[ ]", "slower, faster"),
    ("< >", "halve, double what a step takes"),
];
const PLANE: Help = &[("arrows, WASD, drag", "pan")];
const SPACE: Help = &[
    ("WASD", "move forward, left, back, right"),
    ("arrows, drag", "go round"),
    ("k j, PgUp PgDn", "move up, down; in a slice, change plane"),
    ("x", "show one plane, or all"),
];
const VIEW: Help = &[("+ -, wheel", "zoom in, out"), ("f", "fit")];
const LIFE: Help = &[
    ("click", "toggle a cell"),
    ("v", "colour births and deaths"),
    ("b B", "next, previous backend"),
];
const PURSUIT: Help = &[
    ("h", "humans flee"),
    ("z", "zombies stalk"),
    ("1 2 3", "a click adds an obstacle, human, zombie"),
    ("v", "distances to zombies, to humans, none"),
];
const REST: Help =
    &[("r", "reset"), ("c", "clear"), ("o", "save to a file"), ("?", "this list"), ("q", "quit")];

pub fn help(traits: &Traits) -> Vec<String> {
    let moving = if traits.rule.dimensions() == 3 { SPACE } else { PLANE };
    let lines = [TIME, moving, VIEW, if traits.is_pursuit { PURSUIT } else { LIFE }, REST].concat();
    lines.iter().map(|(keys, effect)| format!("{keys:18}  {effect}")).collect()
}
