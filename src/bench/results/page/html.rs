//! A page as one HTML file.

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use super::{Block, TITLE};
use crate::{Error, Result};

pub fn page(blocks: &[Block]) -> Result<String> {
    // The extension of the name is what turns on escaping.
    let context = context! { title => TITLE, blocks => Value::from(Serde(blocks)) };
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), context);
    page.map(|page| page + "\n")
        .map_err(|error| Error::invalid(format!("the page cannot be made: {error}")))
}
