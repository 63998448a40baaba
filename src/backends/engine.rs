//! What can be checked and benchmarked: our backends, and anyone else's.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::class::Class;
use super::{Backend, Options};
use crate::common::capabilities::Capabilities;
use crate::{Device, Result, Stepper, Universe};

type Build = dyn Fn(&Universe, &Options) -> Result<Box<dyn Stepper>> + Send + Sync;

/// A named way of making steppers: a [`Backend`], or a stepper of your own.
///
/// ```
/// use lifebench::{ChangeList, Engine, Options, Pattern, Rule, Universe};
///
/// let mine = Engine::new("mine", |start, options| Ok(Box::new(ChangeList::new(start, options)?)));
/// let lone_cell = Universe::new(Pattern::from_iter([(0, 0)]), Rule::life());
/// let mut stepper = mine.build(&lone_cell, &Options::default())?;
/// stepper.step(1)?;
/// assert_eq!(stepper.population()?, 0);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    pub(crate) name: String,
    pub(crate) capabilities: Capabilities,
    /// The backend that it was made from, if it is one of ours.
    pub(crate) backend: Option<Backend>,
    pub(crate) class: Option<Class>,
    pub(crate) build: Arc<Build>,
}

impl Engine {
    /// Names a stepper of your own. It is taken to use one thread, unless you call
    /// [`with_threads`](Self::with_threads).
    ///
    /// `build` makes a stepper that starts from the given universe. To decline a universe, such as
    /// one with a rule that you do not support, return an error of the kind
    /// [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn new(
        name: impl Into<String>,
        build: impl Fn(&Universe, &Options) -> Result<Box<dyn Stepper>> + Send + Sync + 'static,
    ) -> Self {
        let (name, build) = (name.into(), Arc::new(build));
        Self { name, capabilities: Capabilities::PLAIN, backend: None, class: None, build }
    }

    /// Declares that it uses the current rayon pool, so that it is timed at each thread count.
    #[must_use]
    pub fn with_threads(mut self) -> Self {
        self.capabilities.uses_threads = true;
        self
    }

    /// Declares the work that it runs. It is then built for no other, and a random check gives it
    /// cases from all of the class.
    #[must_use]
    pub fn with_class(self, class: Class) -> Self {
        Self { class: Some(class), ..self }
    }

    /// An engine for each backend.
    pub fn all() -> Vec<Self> {
        Backend::all().map(Self::from).collect()
    }

    /// Keeps only the first engine of each name, so that results can tell engines apart by name.
    pub(crate) fn distinct(engines: impl IntoIterator<Item = impl Into<Self>>) -> Vec<Self> {
        let mut names = HashSet::new();
        let engines = engines.into_iter().map(Into::into);
        engines.filter(|engine: &Self| names.insert(engine.name.clone())).collect()
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// See [`Backend::device`].
    pub fn device(&self) -> Option<Device> {
        self.capabilities.find_device?()
    }

    /// A stepper that starts from `universe`.
    pub fn build(&self, universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
        (self.build)(universe, options)
    }
}

impl From<Backend> for Engine {
    fn from(backend: Backend) -> Self {
        Self {
            capabilities: backend.capabilities,
            backend: Some(backend),
            ..Self::new(backend.name(), move |universe, options| backend.build(universe, options))
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Engine({})", self.name)
    }
}
