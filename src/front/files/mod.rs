//! Reading a network from a file. This module needs the cargo feature `files`.
//!
//! ```
//! use ringleader::{Scenario, files};
//!
//! let network = files::read_graph("tests/graph-files/pajek.net")?;
//! assert_eq!(network.ids(), [1, 2, 3]);
//! assert_eq!(network.names()[&3], "south");
//! let scenario = Scenario::from(network).crash(3, 0);
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! A file's contents decide how it is read, and its name plays no part. A graph may be in DOT, GML,
//! GraphML, node-link JSON, Matrix Market, Pajek or DIMACS, or be plain text with a list of links,
//! a matrix or rows of neighbours. The manual's page on files describes each.

mod graph;
mod layout;
mod network;
mod records;
mod ring;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::error::Error;

pub use layout::Layout;
pub use network::Network;

/// Reads a connected graph from the file at `path`.
///
/// # Errors
///
/// [`Error::Invalid`] names the cause if the file cannot be opened, has a mistake, or can be read
/// in two ways. A file that is too large for the machine gives [`Error::OutOfMemory`].
pub fn read_graph(path: impl AsRef<Path>) -> Result<Network, Error> {
    with_file(path.as_ref(), |file| Reader::new().graph(file))
}

/// Reads the ids of a ring, in ring order, from the file at `path`.
///
/// # Errors
///
/// The same as those of [`read_graph`].
pub fn read_ring(path: impl AsRef<Path>) -> Result<Network, Error> {
    with_file(path.as_ref(), |file| Reader::new().ring(file))
}

fn with_file(
    path: &Path,
    read: impl FnOnce(File) -> Result<Network, Error>,
) -> Result<Network, Error> {
    let file = File::open(path).map_err(|error| Error::invalid(error.to_string()));
    file.and_then(read).map_err(|error| match error {
        Error::Invalid { reason } => Error::invalid(format!("{}: {reason}", path.display())),
        other => other,
    })
}

/// Reads from any source, and takes the options that settle an ambiguous file.
///
/// ```
/// use ringleader::files::Reader;
///
/// let matrix = "0 5 999 \n 5 0 2 \n 999 2 0";
/// let network = Reader::new().no_link(999.0).graph(matrix.as_bytes())?;
/// assert_eq!(network.weighted_links(), [(1, 2, 5.0), (2, 3, 2.0)]);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    layout: Option<Layout>,
    no_link: Option<f64>,
    as_weight: Option<f64>,
    weights: Option<String>,
    decimal_comma: Option<bool>,
    count_line: Option<bool>,
    id_lines: Option<bool>,
}

impl Reader {
    /// A reader that decides everything from the file's contents.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says how a graph file is laid out.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// Says that this number, in a weight's place, means that there is no link.
    pub fn no_link(self, number: f64) -> Self {
        Self { no_link: Some(number), ..self }
    }

    /// Says that this number in a matrix is a weight, though it looks like a mark for no link.
    pub fn as_weight(self, number: f64) -> Self {
        Self { as_weight: Some(number), ..self }
    }

    /// Names the attribute or column that holds the weights. With `"none"`, every link weighs 1.
    pub fn weights(self, name: &str) -> Self {
        Self { weights: Some(name.into()), ..self }
    }

    /// Says whether a comma in a weight is a decimal comma, or parts the thousands.
    pub fn decimal_comma(self, is_decimal: bool) -> Self {
        Self { decimal_comma: Some(is_decimal), ..self }
    }

    /// Says whether the first number in the file is a count, or is an id.
    pub fn count_line(self, is_count: bool) -> Self {
        Self { count_line: Some(is_count), ..self }
    }

    /// Says whether a graph file lists its processes above the links.
    pub fn id_lines(self, has_ids: bool) -> Self {
        Self { id_lines: Some(has_ids), ..self }
    }

    /// Reads a graph, as [`read_graph`] does.
    pub fn graph(&self, source: impl Read) -> Result<Network, Error> {
        graph::read(&text::decode(source)?, self).map_err(text::blame_the_encoding)
    }

    /// Reads a ring, as [`read_ring`] does.
    pub fn ring(&self, source: impl Read) -> Result<Network, Error> {
        ring::read(&text::decode(source)?, self.count_line).map_err(text::blame_the_encoding)
    }
}
