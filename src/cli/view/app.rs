//! The viewer's main thread: its event loop, the keys and the mouse, and the status lines.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lifebench::Area;
use lifebench::render::{Camera, Scene};
use ratatui::Frame;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Paragraph, Widget};
use rayon::ThreadPool;

use super::model::{Action, KeyHelp, Model, ModelInfo};
use super::screen::{
    ColourSupport, brief, picture_size, rounded, short_time, show_help, text_rows, write_upwards,
};
use super::terminal::Terminal;
use super::worker::{MAX_STRIDE, Pace, Request, Status, Task, Update, WorkerHandle};
use crate::exit::Exit;
use crate::job::Job;
use crate::output::{self, coordinates};

/// How often the loop checks for a signal or a closed terminal.
const TICK: Duration = Duration::from_millis(50);
/// If a busy worker sends no frame for this long, the screen says `working`.
const BUSY_DELAY: Duration = Duration::from_millis(400);
/// The worker blocks when this many updates are unread, as happens on a slow terminal.
const BACKLOG: usize = 64;
/// A key pans by this fraction of the screen, or walks this fraction of the distance to the focus.
const KEY_STEP: f64 = 0.125;
/// How far a key, or a drag of one pixel, turns the camera, in radians.
const TURN_PER_KEY: f64 = std::f64::consts::PI / 16.0;
const TURN_PER_PIXEL: f64 = 0.03;
/// The narrowest cell that can be clicked, in pixels. A smaller one shares its character with
/// another.
const MIN_CLICKABLE_SIZE: usize = 2;
/// The widest that a cell may be after `f`, in pixels.
const FITTED_CELL_SIZE: usize = 12;
const SEPARATOR: &str = " · ";

/// The intervals that `[` and `]` choose from, in milliseconds.
const INTERVALS: [u64; 13] = [5000, 2000, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0];

const TIME_KEYS: KeyHelp = &[
    ["p", "play or pause"],
    ["space, Return", "take one step"],
    ["Esc", "stop stepping"],
    ["[ ]", "slower, faster"],
    ["< >", "halve, double what a step takes"],
];
const PLANE_KEYS: KeyHelp = &[["arrows, WASD, drag", "pan"]];
const SPACE_KEYS: KeyHelp = &[
    ["WASD", "move forward, left, back, right"],
    ["arrows, drag", "go round"],
    ["k j, PgUp PgDn", "move up, down; in a slice, change plane"],
    ["x", "show one plane, or all"],
];
const VIEW_KEYS: KeyHelp = &[["+ -, wheel", "zoom in, out"], ["f", "fit"]];
const OTHER_KEYS: KeyHelp =
    &[["r", "reset"], ["c", "clear"], ["o", "save to a file"], ["?", "this list"], ["q", "quit"]];

pub struct App {
    info: ModelInfo,
    worker: WorkerHandle,
    pace: Pace,
    camera: Camera,
    colours: ColourSupport,
    scene: Option<Scene>,
    status: Status,
    /// A message that is shown until the next key or click.
    message: String,
    prompt: Option<SavePrompt>,
    drag: Option<Drag>,
    shows_help: bool,
    shows_working: bool,
    unfinished_saves: usize,
    exit: Option<Exit>,
    last_frame: Instant,
}

impl App {
    pub fn run(model: Box<dyn Model>, pace: Pace, pool: ThreadPool, job: &Job) -> Result<Exit> {
        let (info, extent) = (model.info(), job.waiting("measuring", || model.extent())?);
        let (sender, updates) = mpsc::sync_channel(BACKLOG);
        let mut app = Self {
            camera: Camera::new(&info.rule, [0; 2]),
            message: info.greeting.clone(),
            info,
            worker: WorkerHandle::start(model, pace, pool, sender.clone()),
            pace,
            colours: ColourSupport::detect(),
            scene: None,
            status: Status::default(),
            prompt: None,
            drag: None,
            shows_help: false,
            shows_working: false,
            unfinished_saves: 0,
            exit: None,
            last_frame: Instant::now(),
        };
        let exit = job.signals.holding_terminal(|| {
            let mut terminal = Terminal::open(sender)?;
            app.camera.resize(picture_size(terminal.size()?));
            app.open_on(extent);
            let exit = app.event_loop(&mut terminal, &updates, job);
            exit.or_else(|error| terminal.has_hung_up().then_some(Exit::Interrupted).ok_or(error))
        })?;
        if !matches!(exit, Ok(Exit::Done)) {
            // The user has left, so a queued save must not wait behind a long step.
            app.worker.send(Request::CancelSteps);
        }
        app.finish_saving(&updates)?;
        exit
    }

    fn event_loop(
        &mut self,
        terminal: &mut Terminal,
        updates: &Receiver<Update>,
        job: &Job,
    ) -> Result<Exit> {
        let (mut asked_for, mut has_changed) = (None, true);
        loop {
            let is_interrupted = job.is_interrupted() || terminal.has_hung_up();
            if let Some(exit) = self.exit.or(is_interrupted.then_some(Exit::Interrupted)) {
                return Ok(exit);
            }
            if has_changed {
                self.camera.resize(picture_size(terminal.size()?));
                if asked_for.as_ref() != Some(&self.camera) {
                    self.worker.send(Request::SetCamera(with_margin(&self.camera)));
                    asked_for = Some(self.camera.clone());
                }
                terminal.draw(|frame| self.draw(frame))?;
            }
            has_changed = false;
            let first = updates.recv_timeout(TICK).ok();
            for update in first.into_iter().chain(updates.try_iter().take(BACKLOG)) {
                has_changed |= self.receive(update)?;
                // From here on, `finish_saving` reports a failed save, after the screen is
                // restored.
                if self.exit.is_some() {
                    break;
                }
            }
            if !self.worker.is_busy() {
                self.last_frame = Instant::now();
            }
            let shows_working = self.last_frame.elapsed() > BUSY_DELAY;
            has_changed |=
                std::mem::replace(&mut self.shows_working, shows_working) != shows_working;
        }
    }

    /// Returns whether the screen may have changed.
    fn receive(&mut self, update: Update) -> Result<bool> {
        let describe = |outcome: Result<String>| {
            outcome.unwrap_or_else(|error| crate::hints::describe(&error))
        };
        match update {
            Update::Input(event) => return Ok(self.handle(event.context("the terminal")?)),
            Update::Frame(scene, status) => {
                (self.scene, self.status, self.last_frame) = (Some(scene), status, Instant::now());
            }
            Update::Status(status) => self.status = status,
            Update::Extent(extent) => _ = self.camera.fit(extent, FITTED_CELL_SIZE),
            Update::Message(outcome) => self.message = describe(outcome),
            Update::Saved(outcome) => {
                self.unfinished_saves -= 1;
                self.message = describe(outcome);
            }
            Update::StepFailed(error) => {
                (self.pace.is_playing, self.message) = (false, describe(Err(error)))
            }
            Update::Panicked => pass_on_panic(),
        }
        Ok(true)
    }

    /// Waits for the saves that are under way. Exiting in the middle of one would lose the file.
    fn finish_saving(&mut self, updates: &Receiver<Update>) -> Result<()> {
        while self.unfinished_saves > 0 {
            match updates.recv()? {
                Update::Saved(outcome) => {
                    self.unfinished_saves -= 1;
                    output::note(outcome?);
                }
                Update::Panicked => pass_on_panic(),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Unwinds the main thread after the worker has panicked. The panic's message is already printed.
fn pass_on_panic() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

/// The camera that the worker captures scenes with. It sees half as much again as the screen, so a
/// pan has something to show before the next scene comes.
fn with_margin(camera: &Camera) -> Camera {
    let mut wider = camera.clone();
    wider.resize(camera.size().map(|side| side + side / 2));
    wider
}

/// The state of the mouse while its left button is down.
#[derive(Clone, Copy)]
struct Drag {
    last: [f64; 2],
    has_moved: bool,
}

// Keys and the mouse.
impl App {
    fn open_on(&mut self, extent: Area) {
        self.camera.fit(extent, self.info.initial_cell_size);
        if self.info.is_blank && self.camera.is_flat() && self.camera.magnification() == [1, 1] {
            self.camera.zoom(1, self.centre());
            self.message = "click to draw, then p plays; arrows reach the rest of the board".into();
        }
    }

    /// Returns whether the screen may have changed.
    fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Key(key) if !key.is_release() => self.handle_key(key),
            Event::Mouse(mouse) if mouse.kind != MouseEventKind::Moved => self.handle_mouse(mouse),
            Event::Resize(..) => {}
            _ => return false,
        }
        true
    }

    fn handle_key(&mut self, KeyEvent { code, modifiers, .. }: KeyEvent) {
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
                    self.worker.send(Request::Queue(Task::Save(path)));
                }
            }
            self.prompt = None;
        } else {
            let showed_help = std::mem::take(&mut self.shows_help);
            match code {
                KeyCode::Char('?') | KeyCode::F(1) => self.shows_help = !showed_help,
                KeyCode::Esc if !showed_help => self.cancel_steps(),
                // `B` is the only key whose case matters.
                KeyCode::Char(key) if key != 'B' => {
                    self.run_key(KeyCode::Char(key.to_ascii_lowercase()));
                }
                key => self.run_key(key),
            }
        }
    }

    fn run_key(&mut self, key: KeyCode) {
        use KeyCode::{Char, Down, Enter, Left, PageDown, PageUp, Right, Up};
        let (pace, is_3d) = (self.pace, self.info.rule.dimensions() == 3);
        let intervals = INTERVALS.map(Duration::from_millis).into_iter();
        match key {
            Char('q') => self.exit = Some(Exit::Done),
            Char('p') => self.set_pace(Pace { is_playing: !pace.is_playing, ..pace }),
            Char(' ') | Enter => {
                self.pause();
                self.worker.send(Request::Queue(Task::Step(pace.stride)));
            }
            Char('[') => {
                let longer = intervals.filter(|&interval| interval > pace.interval).min();
                self.set_pace(Pace { interval: longer.unwrap_or(pace.interval), ..pace });
            }
            Char(']') => {
                let shorter = intervals.filter(|&interval| interval < pace.interval).max();
                self.set_pace(Pace { interval: shorter.unwrap_or(pace.interval), ..pace });
            }
            Char('<' | ',') => self.set_pace(Pace { stride: (pace.stride / 2).max(1), ..pace }),
            Char('>' | '.') => {
                self.set_pace(Pace { stride: (pace.stride * 2).min(MAX_STRIDE), ..pace });
            }
            Char('+' | '=') => self.camera.zoom(1, self.centre()),
            Char('-' | '_') => self.camera.zoom(-1, self.centre()),
            Char('f') => self.worker.send(Request::Queue(Task::FindExtent)),
            Char('o') => {
                self.pause();
                self.prompt = Some(SavePrompt::new(self.info.file_name));
            }
            Char('w') | Up => self.move_camera([0.0, -1.0], key == Up),
            Char('a') | Left => self.move_camera([-1.0, 0.0], key == Left),
            Char('s') | Down => self.move_camera([0.0, 1.0], key == Down),
            Char('d') | Right => self.move_camera([1.0, 0.0], key == Right),
            Char('k') | PageUp if is_3d => self.move_down(-1),
            Char('j') | PageDown if is_3d => self.move_down(1),
            Char('x') if is_3d => {
                self.camera.set_slice((!self.camera.is_flat()).then(|| self.camera.focus().z));
            }
            Char('r') => self.act(Action::Reset),
            Char('c') => self.act(Action::Clear),
            Char(key) if self.info.keys.contains(key) => self.act(Action::Key(key)),
            _ => {}
        }
    }

    /// Pans over a plane in `direction`, which is right and down. Among cubes, an arrow key orbits
    /// and a letter walks.
    fn move_camera(&mut self, direction: [f64; 2], is_arrow: bool) {
        if self.camera.is_flat() {
            // An even number of pixels is a whole number of characters.
            let step = self.camera.size().map(|side| 2.0 * (side as f64 * KEY_STEP / 2.0).ceil());
            self.camera.pan([0, 1].map(|axis| direction[axis] * step[axis]));
        } else if is_arrow {
            self.camera.turn(direction.map(|sign| -sign * TURN_PER_KEY));
        } else {
            self.camera.walk([direction[0] * KEY_STEP, 0.0, -direction[1] * KEY_STEP]);
        }
    }

    /// Moves down among cubes, or on to the next plane in a slice. A negative `steps` goes back.
    fn move_down(&mut self, steps: i64) {
        match self.camera.slice() {
            Some(plane) => self.camera.set_slice(Some(plane.saturating_add(steps))),
            None => self.camera.walk([0.0, steps as f64 * KEY_STEP, 0.0]),
        }
    }

    fn act(&mut self, action: Action) {
        if matches!(action, Action::Reset | Action::Clear) {
            self.cancel_steps();
        }
        self.worker.send(Request::Queue(Task::Act(action)));
    }

    fn handle_mouse(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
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
        } else if self.camera.magnification()[0] < MIN_CLICKABLE_SIZE as u64 {
            self.camera.zoom(1, point);
            self.message = "zoomed in, because a character held more than one cell".into();
        } else if let Some(cell) = self.camera.cell_at(point) {
            self.act(Action::Click(cell));
        }
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        self.worker.send(Request::SetPace(pace));
    }

    fn pause(&mut self) {
        if self.pace.is_playing {
            self.set_pace(Pace { is_playing: false, ..self.pace });
        }
    }

    fn cancel_steps(&mut self) {
        self.pause();
        self.worker.send(Request::CancelSteps);
    }

    fn centre(&self) -> [f64; 2] {
        self.camera.size().map(|side| side as f64 / 2.0)
    }
}

// Drawing.
impl App {
    fn draw(&self, frame: &mut Frame<'_>) {
        let (area, buffer) = (frame.area(), frame.buffer_mut());
        if area.is_empty() {
            return;
        }
        if let Some(scene) = &self.scene {
            self.colours.paint(&scene.draw(&self.camera), buffer);
        }
        let last = Rect { y: area.height - 1, height: 1, ..area };
        let bar = Rect { y: area.height - text_rows(area.height), ..last };
        let reversed = Style::new().add_modifier(Modifier::REVERSED);
        Paragraph::new(self.status_line()).style(reversed).render(bar, buffer);

        let notice = self.prompt.as_ref().map_or(self.message.clone(), |prompt| prompt.line());
        if !notice.is_empty() {
            write_upwards(&notice, last, buffer);
        } else if bar != last {
            Paragraph::new(self.settings_line()).render(last, buffer);
        }
        if self.shows_help {
            let moving = if self.info.rule.dimensions() == 3 { SPACE_KEYS } else { PLANE_KEYS };
            let rows = [TIME_KEYS, moving, VIEW_KEYS, self.info.key_help, OTHER_KEYS];
            show_help(&rows.concat(), area, buffer);
        }
    }

    fn status_line(&self) -> String {
        let [_, unit] = self.info.unit;
        let rate = match self.status.rate.map(|rate| rate.per_second) {
            _ if !self.pace.is_playing => "paused".to_owned(),
            _ if self.info.steps_itself => "following".to_owned(),
            None | Some(0.0) => "playing".to_owned(),
            Some(rate) => format!("{} {unit}/s", rounded(rate)),
        };
        format!(" {}", [&self.status.items[..], &[rate]].concat().join(SEPARATOR))
    }

    fn settings_line(&self) -> String {
        let ([unit, _], stride) = (self.info.unit, self.pace.stride);
        let stride = match stride.ilog2() {
            power @ 14.. if stride.is_power_of_two() => format!("2^{power}"),
            _ => brief(&stride),
        };
        let pace = match self.pace.interval.as_secs_f64() {
            0.0 => format!("{stride} {unit} at full speed"),
            seconds => format!("{stride} {unit} every {seconds} s"),
        };
        let [pixels, cells] = self.camera.magnification();
        let cells =
            if cells < 1 << 14 { cells.to_string() } else { format!("2^{}", cells.ilog2()) };
        let focus = self.camera.focus().to_array();
        let parts = [
            Some("? keys".to_owned()),
            self.shows_working.then(|| "working".to_owned()),
            (!self.info.steps_itself).then_some(pace),
            self.camera.is_flat().then(|| format!("zoom {pixels}:{cells}")),
            self.camera.slice().map(|plane| format!("plane z = {plane}")),
            (self.status.rate.filter(|_| !self.info.steps_itself))
                .map(|rate| format!("{} a {unit}", short_time(rate.seconds_each))),
            Some(format!("at {}", coordinates(&focus, self.info.rule.dimensions()).join(","))),
        ];
        format!(" {}", Vec::from_iter(parts.into_iter().flatten()).join(SEPARATOR))
    }
}

/// The prompt that asks for the name of a file to save.
struct SavePrompt {
    default: &'static str,
    typed: String,
    /// The file exists, and the user has been asked once.
    has_warned: bool,
}

enum Answer {
    Pending,
    Cancelled,
    Named(PathBuf),
}

impl SavePrompt {
    fn new(default: &'static str) -> Self {
        Self { default, typed: String::new(), has_warned: false }
    }

    fn press(&mut self, key: KeyCode) -> Answer {
        let has_warned = std::mem::take(&mut self.has_warned);
        match key {
            KeyCode::Esc => return Answer::Cancelled,
            KeyCode::Enter if has_warned || !self.path().exists() => {
                return Answer::Named(self.path());
            }
            KeyCode::Enter => self.has_warned = true,
            KeyCode::Backspace => drop(self.typed.pop()),
            KeyCode::Char(letter) => self.typed.push(letter),
            _ => {}
        }
        Answer::Pending
    }

    fn line(&self) -> String {
        match self.has_warned {
            true => format!("{} exists; Return replaces it, Esc cancels", self.path().display()),
            false => format!("save as [{}]: {}▏", self.default, self.typed),
        }
    }

    /// The path that was typed, or the default. A leading `~/` is expanded here, as no shell does
    /// it.
    fn path(&self) -> PathBuf {
        let name = Some(self.typed.trim()).filter(|name| !name.is_empty()).unwrap_or(self.default);
        let at_home = name.strip_prefix("~/").zip(std::env::home_dir());
        at_home.map_or_else(|| name.into(), |(name, home)| home.join(name))
    }
}
