//! A census as an HTML page, with a picture of each object.

use super::{CensusReport, CensusRow};
use crate::common::text::{counted, joined};
use crate::render::html::{cells_svg, escaped, page};
use crate::{Area, Format, ReadOptions, read};

impl CensusReport {
    /// One HTML file that loads nothing else. It has a row and a picture for each object.
    pub fn html(&self) -> String {
        let about = format!(
            "{} in {} of B3/S23, with the root {} and the symmetry {}. The soups have the numbers {}.",
            counted(self.object_count(), "object"),
            counted(self.soups.len(), "soup"),
            self.root,
            self.symmetry,
            self.soups
        );
        let body = format!("<p>{}</p>\n{}", escaped(&about), self.html_table());
        page("A census of soups", &body)
    }

    /// The table of [`Self::html`] alone.
    #[doc(hidden)]
    pub fn html_table(&self) -> String {
        let row = |row: &CensusRow| {
            let name = row.name.map_or_else(String::new, |name| format!("<b>{name}</b><br>"));
            format!(
                "<tr><td>{}</td><td style=\"text-align: left; white-space: normal; min-width: 9rem\">{name}{}</td>\
                 <td>{}</td><td>{:.2e}</td><td>{}</td></tr>",
                picture(&row.apgcode).unwrap_or_default(),
                escaped(&row.apgcode),
                row.count,
                row.frequency,
                escaped(&self.first_seed(row))
            )
        };
        format!(
            "<div class=\"wide\" tabindex=\"0\"><table>\n<thead><tr><th>picture</th><th style=\"text-align: left\">object</th>\
             <th>count</th><th>frequency</th><th>first seed</th></tr></thead>\n<tbody>\n{}\n</tbody></table></div>",
            joined(self.objects.iter().map(row), "\n")
        )
    }
}

/// It is `None` for a code that holds no cells.
fn picture(apgcode: &str) -> Option<String> {
    let options = ReadOptions { format: Some(Format::Apgcode), ..ReadOptions::default() };
    let cells = read(apgcode.as_bytes(), &options).ok()?.universe.cells;
    Some(cells_svg(&cells.snapshot(Area::EVERYWHERE, options.memory).ok()?, apgcode))
}
