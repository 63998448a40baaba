//! Looking up a backend, a kernel or a format by the name that a user has typed.

use super::error::{Error, Result};
use super::text::{joined, quoted};

/// The one of `choices` whose name is `text`, in either case. The error lists all the names.
pub(crate) fn find_by_name<'a, T: Copy>(
    choices: impl IntoIterator<Item = T> + Clone,
    name: impl Fn(T) -> &'a str,
    text: &str,
) -> Result<T> {
    let found = choices.clone().into_iter().find(|&it| name(it).eq_ignore_ascii_case(text));
    found.ok_or_else(|| {
        let names = joined(choices.into_iter().map(name), ", ");
        Error::invalid(format!("{} is not one of {names}", quoted(text)))
    })
}
