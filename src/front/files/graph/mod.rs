//! Graph files: the formats that name themselves, and plain text.

mod entries;
mod formats;
mod labels;
mod plain;
mod reading;
#[cfg(test)]
mod tests;
mod weights;

use super::text::{self, USUAL_GROWTH};
use super::{Network, Reader};
use crate::base::error::Error;

pub use plain::is_header;

/// Reads a connected graph. Without a layout, the contents decide.
pub fn read(text: &str, options: &Reader) -> Result<Network, Error> {
    let reading = formats::read(text, options).unwrap_or_else(|| {
        text::require_room(text.len(), USUAL_GROWTH)?;
        plain::read(text, options).map_err(Error::invalid)
    });
    reading?.finish().map_err(Error::invalid)
}

/// Whether a file that is no ring might be meant as a graph. A large one is not read to find out.
pub fn resembles(text: &str) -> bool {
    text.len() > 1 << 20
        || formats::read(text, &Reader::new()).is_some()
        || plain::read(text, &Reader::new()).is_ok_and(|reading| reading.links() > 1)
}
