//! Engines that are programs of their own.

mod exchange;
mod family;
mod pbm;
pub(crate) mod process;

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::Path;
use std::str::FromStr;

use num_bigint::BigUint;

use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::{Count, Rule, Topology};
pub(crate) use exchange::Exchange;
pub(crate) use family::{Family, peak_resident_bytes};

/// A program that steps a pattern file. It parses from a command line.
///
/// The line has `{input}`, `{gens}` and `{output}` in it, and may have `{width}`, `{height}` and
/// `{threads}`. It is split into words as a shell would, and run without one.
///
/// ```
/// use lifebench::check::External;
///
/// let golly: External = "bgolly -q -q -m {gens} -o {output} {input}".parse()?;
/// assert_eq!(golly.name(), "bgolly");
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct External {
    name: String,
    words: Vec<OsString>,
    format: ExternalFormat,
    gens_multiple: NonZeroU64,
    only_rule: Option<Rule>,
}

/// The kind of file that an [`External`] reads and writes. It parses from its extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExternalFormat {
    /// Run-length encoding. Output with no `#CXRLE Pos` is compared without its position.
    #[default]
    Rle,
    /// A whole finite grid as binary PBM.
    Pbm,
    /// Golly's quadtree. Output is compared without its position.
    Macrocell,
}

impl External {
    pub(crate) fn new(name: &str, words: Vec<OsString>, format: ExternalFormat) -> Self {
        Self {
            name: name.to_owned(),
            words,
            format,
            gens_multiple: NonZeroU64::MIN,
            only_rule: None,
        }
    }

    /// The same program under another name. The default is the start of its command line.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same program, with files of another kind.
    #[must_use]
    pub fn with_format(self, format: ExternalFormat) -> Self {
        Self { format, ..self }
    }

    /// Declares that it takes so many generations at a time, and is to be asked for no others.
    #[must_use]
    pub fn with_gens_multiple(self, gens_multiple: NonZeroU64) -> Self {
        Self { gens_multiple, ..self }
    }

    /// For the command: declares that it runs only this rule and kind of edge, at any size.
    #[doc(hidden)]
    #[must_use]
    pub fn with_only_rule(self, rule: Rule) -> Self {
        Self { only_rule: Some(rule), ..self }
    }

    /// For the command: the program and its arguments, any of which may name a file of the user's.
    #[doc(hidden)]
    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    /// The kind of file that it reads and writes.
    pub fn format(&self) -> ExternalFormat {
        self.format
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Numbers each program whose name is taken, by an earlier one or as one of `others`.
    pub(crate) fn named_apart<'a>(
        programs: &[Self],
        others: impl Iterator<Item = &'a str>,
    ) -> Vec<Self> {
        let mut taken = Vec::from_iter(others.map(str::to_owned));
        let rename = |program: &Self| {
            let (mut name, mut number) = (program.name.clone(), 1);
            while taken.contains(&name) {
                number += 1;
                name = format!("{} {number}", program.name);
            }
            taken.push(name.clone());
            program.clone().with_name(name)
        };
        programs.iter().map(rename).collect()
    }

    pub(crate) fn gens_multiple(&self) -> u64 {
        self.gens_multiple.get()
    }

    pub(crate) fn mentions(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.to_string_lossy().contains(placeholder))
    }

    /// Fails unless this run can be put to the program.
    pub(crate) fn accepts(&self, rule: &Rule, start: &Count, generations: &Count) -> Result<()> {
        let kind = |rule: &Rule| {
            let grid = rule.topology();
            let edge = (!grid.is_unbounded()).then(|| (grid.is_finite(), grid.edge()));
            (rule.clone().on(Topology::unbounded(rule.dimensions())), edge)
        };
        let why = if let Some(only) =
            self.only_rule.as_ref().filter(|only| kind(only) != kind(rule))
        {
            format!("it is taken to run only the likes of {only}; see --rule and --any-rule")
        } else if rule.dimensions() == 3 {
            "an external engine's files hold only 2D patterns".to_owned()
        } else if self.format == ExternalFormat::Pbm && !rule.topology().is_finite() {
            format!(
                "PBM holds only a finite grid, such as that of B3/S23:T64,64, and {rule} has none"
            )
        } else if &generations.0 % self.gens_multiple() != BigUint::ZERO {
            format!("{generations} generations are not a multiple of {}", self.gens_multiple)
        } else if rule.phases(start) != rule.phases(&Count::ZERO) {
            format!("{rule} alternates, so an external engine must start at an even generation")
        } else {
            return Ok(());
        };
        Err(Error::unsupported(why))
    }
}

impl FromStr for External {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let words = shell_words::split(line)
            .map_err(|error| Error::invalid(format!("{}: {error}", quoted(line))))?;
        let is_plain = |word: &&String| !word.starts_with('-') && !word.contains(['{', ' ']);
        let start = words.iter().take(1).chain(words.iter().skip(1).take_while(is_plain).take(1));
        let names = start.filter_map(|word| Path::new(word).file_name()?.to_str());
        let name = Vec::from_iter(names).join(" ");
        let program = Self::new(&name, words.iter().map(Into::into).collect(), ExternalFormat::Rle);
        match ["{input}", "{gens}", "{output}"].iter().find(|needed| !program.mentions(needed)) {
            Some(missing) => Err(Error::invalid(format!(
                "{} has no {missing}; an engine looks like `./life {{input}} {{gens}} {{output}}`",
                quoted(line)
            ))),
            None => Ok(program),
        }
    }
}

impl ExternalFormat {
    const ALL: [Self; 3] = [Self::Rle, Self::Pbm, Self::Macrocell];

    fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Pbm => "pbm",
            Self::Macrocell => "mc",
        }
    }
}

impl FromStr for ExternalFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|kind| kind.extension().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::invalid(format!("{} is not rle, pbm or mc", quoted(text))))
    }
}
