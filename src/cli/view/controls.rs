//! What keys and the mouse do to the camera, the pace and the world.

use std::time::Duration;

use lifebench::{Area, Neighbourhood};
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::app::App;
use super::keys::{self, Command};
use super::prompt::{Answer, Prompt};
use super::remote::{Order, Pace, Task};
use super::world::Action;
use crate::exit::Exit;

/// In milliseconds, from slow to fast.
const INTERVALS: [u64; 13] = [5000, 2000, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0];
/// A key pans by this part of the screen, or walks this part of the way to the focus.
const KEY_STEP: f64 = 0.125;
/// In radians.
const TURN_PER_KEY: f64 = std::f64::consts::PI / 16.0;
const TURN_PER_PIXEL: f64 = 0.03;
/// In pixels. A smaller cell shares its character with another, so it cannot be clicked.
const CLICKABLE: usize = 2;

/// The left button is down.
#[derive(Clone, Copy)]
pub struct Drag {
    last: [f64; 2],
    has_moved: bool,
}

impl App {
    /// Cells start small, to leave a pattern room to grow.
    pub(super) fn open_on(&mut self, extent: Area) {
        let largest = match self.traits.rule.neighbourhood() {
            Neighbourhood::Hexagonal => 6,
            _ if self.traits.is_pursuit || !self.camera.is_flat() => 8,
            _ => CLICKABLE,
        };
        self.camera.fit(extent, largest);
        if self.traits.is_blank && self.camera.is_flat() && self.camera.magnification() == [1, 1] {
            self.camera.zoom(1, self.centre());
            self.message = "click to draw, then p plays; arrows reach the rest of the board".into();
        }
    }

    pub(super) fn fit(&mut self, extent: Area) {
        self.camera.fit(extent, 12);
    }

    /// Returns whether the screen may have changed.
    pub(super) fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Key(key) if !key.is_release() => self.press(key),
            Event::Mouse(mouse) if mouse.kind != MouseEventKind::Moved => self.point(mouse),
            Event::Resize(..) => {}
            _ => return false,
        }
        true
    }

    fn press(&mut self, KeyEvent { code, modifiers, .. }: KeyEvent) {
        self.message.clear();
        // AltGr comes as Control and Alt, and some keyboards need it for brackets.
        if modifiers.contains(KeyModifiers::CONTROL) && !modifiers.contains(KeyModifiers::ALT) {
            self.exit = self.exit.or((code == KeyCode::Char('c')).then_some(Exit::Interrupted));
        } else if let Some(prompt) = &mut self.prompt {
            match prompt.press(code) {
                Answer::Pending => return,
                Answer::Cancelled => {}
                Answer::Named(path) => {
                    self.unfinished_saves += 1;
                    self.worker.order(Order::Do(Task::Save(path)));
                }
            }
            self.prompt = None;
        } else {
            let showed_help = std::mem::take(&mut self.shows_help);
            match keys::command(code, &self.traits) {
                Some(Command::Help) if showed_help => {}
                Some(command) => self.obey(command),
                None if code == KeyCode::Esc && !showed_help => self.halt(),
                None => {}
            }
        }
    }

    fn obey(&mut self, command: Command) {
        let (pace, is_flat) = (self.pace, self.camera.is_flat());
        match command {
            Command::Quit => self.exit = Some(Exit::Done),
            Command::Help => self.shows_help = true,
            Command::PlayOrPause => self.set_pace(Pace { is_playing: !pace.is_playing, ..pace }),
            Command::Step => {
                self.pause();
                self.worker.order(Order::Do(Task::Step(pace.stride)));
            }
            Command::Faster | Command::Slower => {
                let all = INTERVALS.map(Duration::from_millis).into_iter();
                let next = match matches!(command, Command::Faster) {
                    true => all.filter(|&interval| interval < pace.interval).max(),
                    false => all.filter(|&interval| interval > pace.interval).min(),
                };
                self.set_pace(Pace { interval: next.unwrap_or(pace.interval), ..pace });
            }
            Command::HalveStride => {
                self.set_pace(Pace { stride: (pace.stride / 2).max(1), ..pace })
            }
            Command::DoubleStride => {
                self.set_pace(Pace { stride: (pace.stride * 2).min(Pace::LONGEST_STRIDE), ..pace });
            }
            Command::Zoom(steps) => self.camera.zoom(steps, self.centre()),
            Command::Fit => self.worker.order(Order::Do(Task::Measure)),
            Command::Save => {
                self.pause();
                self.prompt = Some(Prompt::new(self.traits.file_name));
            }
            Command::Walk(way) | Command::Arrow(way) if is_flat => {
                let size = self.camera.size().map(|side| side as f64);
                self.camera.pan([0, 1].map(|i| way[i] * 2.0 * (size[i] * KEY_STEP / 2.0).ceil()));
            }
            Command::Walk([right, back]) => {
                self.camera.walk([right * KEY_STEP, 0.0, -back * KEY_STEP])
            }
            Command::Arrow(way) => self.camera.turn(way.map(|way| -way * TURN_PER_KEY)),
            Command::Page(way) => match self.camera.slice() {
                Some(plane) => self.camera.set_slice(Some(plane.saturating_add(way))),
                None => self.camera.walk([0.0, way as f64 * KEY_STEP, 0.0]),
            },
            Command::Slice => self.camera.set_slice((!is_flat).then(|| self.camera.focus().z)),
            Command::Act(action) => {
                if matches!(action, Action::Reset | Action::Clear) {
                    self.halt();
                }
                self.worker.order(Order::Do(Task::Act(action)));
            }
        }
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let point = [f64::from(column) + 0.5, 2.0 * f64::from(row) + 0.5];
        match (kind, self.drag) {
            (MouseEventKind::ScrollUp, _) => self.camera.zoom(1, point),
            (MouseEventKind::ScrollDown, _) => self.camera.zoom(-1, point),
            (MouseEventKind::Down(MouseButton::Left), _) => {
                let is_on_picture = point[1] < self.camera.size()[1] as f64;
                let is_covered = std::mem::take(&mut self.shows_help) || self.prompt.is_some();
                let drag = Drag { last: point, has_moved: false };
                self.drag = (is_on_picture && !is_covered).then_some(drag);
                self.message.clear();
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(Drag { last, .. })) if last != point => {
                let moved = [0, 1].map(|axis| point[axis] - last[axis]);
                match self.camera.is_flat() {
                    true => self.camera.pan(moved.map(|pixels| -pixels)),
                    false => self.camera.turn(moved.map(|pixels| pixels * TURN_PER_PIXEL)),
                }
                self.drag = Some(Drag { last: point, has_moved: true });
            }
            (MouseEventKind::Up(_), Some(Drag { has_moved, .. })) => {
                self.drag = None;
                if !has_moved {
                    self.click(point);
                }
            }
            _ => {}
        }
    }

    fn click(&mut self, point: [f64; 2]) {
        if !self.camera.is_flat() {
            self.message = "x shows one plane, in which cells can be clicked".into();
        } else if self.camera.magnification()[0] < CLICKABLE as u64 {
            self.camera.zoom(1, point);
            self.message = "zoomed in, because a character held more than one cell".into();
        } else if let Some(cell) = self.camera.cell_at(point) {
            self.worker.order(Order::Do(Task::Act(Action::Click(cell))));
        }
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        self.worker.order(Order::SetPace(pace));
    }

    fn pause(&mut self) {
        if self.pace.is_playing {
            self.set_pace(Pace { is_playing: false, ..self.pace });
        }
    }

    fn halt(&mut self) {
        self.pause();
        self.worker.order(Order::Halt);
    }

    fn centre(&self) -> [f64; 2] {
        self.camera.size().map(|side| side as f64 / 2.0)
    }
}
