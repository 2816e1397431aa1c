//! Graph files: the formats that name themselves, and plain text.

mod formats;
mod labels;
mod plain;
mod reading;
#[cfg(test)]
mod tests;

use super::layout::Layout;
use super::network::Network;
use super::text::{self, USUAL_GROWTH};
use crate::error::Error;

use formats::Format;
pub use plain::is_header;

/// Reads a connected graph. Without a layout, the contents decide.
pub fn read(text: &str, layout: Option<Layout>, no_link: Option<f64>) -> Result<Network, Error> {
    let format = match layout {
        Some(Layout::Dot) => Some(Format::Dot),
        Some(Layout::Gml) => Some(Format::Gml),
        // A list of links may well begin like Mermaid's `graph TD`.
        _ => Format::of(text).filter(|it| layout.is_none() || !matches!(it, Format::Unread(_))),
    };
    text::require_room(text.len(), format.map_or(USUAL_GROWTH, |it| it.growth(text)))?;
    let mut reading = match format {
        Some(format) => format.read(text, no_link)?,
        None => plain::read(text, layout, no_link).map_err(Error::invalid)?,
    };
    if no_link.is_some() && !reading.is_matrix {
        reading.note("`no_link` has no effect, because the file is not read as a matrix");
    }
    reading.finish().map_err(Error::invalid)
}

/// Whether a file that is no ring might be meant as a graph. A large one is not read to find out.
pub fn resembles(text: &str) -> bool {
    Format::of(text).is_some()
        || text.len() > 1 << 20
        || plain::read(text, None, None).is_ok_and(|reading| reading.links() > 1)
}
