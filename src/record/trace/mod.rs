//! Runs kept as JSON Lines. `docs/traces.md` describes the format.

mod corrections;
mod format;
mod lines;
mod reader;
mod record;
mod replay;
mod respelling;

use std::fmt;
use std::io::{self, Read};

pub(crate) use format::{Footer, Header};
pub(crate) use lines::{Line, Lines};
pub(crate) use reader::Reader;
pub(crate) use record::{record, write, write_held};

/// A recorded run, open for reading: replay it, or draw it.
///
/// It is read as a stream, so each use takes a `Trace` of its own. Every release opens the traces
/// of all earlier ones.
///
/// ```
/// use ringleader::{Engine, Scenario, Trace, election::Hs};
///
/// let mut recording = Vec::new();
/// let report = Scenario::new([3, 7, 1]).engine(Engine::Free).record(Hs::new, &mut recording)?;
/// assert_eq!(Trace::open(&recording[..])?.replay(Hs::new)?, report);
///
/// let mut page = Vec::new();
/// Trace::open(&recording[..])?.write_html(&mut page)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Trace<'a> {
    pub(crate) header: Header,
    pub(crate) lines: Lines<'a>,
}

impl<'a> Trace<'a> {
    /// Reads the header of what [`Scenario::record`](crate::Scenario::record) wrote.
    ///
    /// # Errors
    ///
    /// If it is no trace, or one from a later release.
    pub fn open(reader: impl Read + 'a) -> Result<Self, TraceError> {
        Lines::open(Box::new(reader)).map(|(header, lines)| Self { header, lines })
    }

    /// The [`NAME`](crate::Protocol::NAME) of the protocol that was recorded.
    pub fn algorithm(&self) -> &str {
        &self.header.algorithm
    }
}

impl fmt::Debug for Trace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("algorithm", &self.algorithm()).finish_non_exhaustive()
    }
}

/// Why a [`Trace`] could not be replayed or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// It is cut off, has been changed, or is no trace at all.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// Counted from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },

    /// A later release wrote it.
    #[error(
        "line 1: the trace has format version {version}, and this release reads up to {}; \
         upgrade ringleader",
        format::VERSION
    )]
    #[non_exhaustive]
    Newer {
        /// The trace's format version.
        version: u64,
    },

    /// The protocol no longer does what was recorded.
    #[error("line {line}: the replay differs\n  recorded: {recorded}\n  now:      {replayed}")]
    #[non_exhaustive]
    Diverged {
        /// The line of the first event that differs.
        line: u64,
        /// What the trace says.
        recorded: String,
        /// What the code did.
        replayed: String,
    },

    /// The run is too large to draw.
    #[error("too large to draw: {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// Which limit it passes, and what to do.
        reason: String,
    },

    /// The reader failed.
    #[error("could not read the trace: {source}")]
    #[non_exhaustive]
    Read {
        /// What it said.
        source: io::Error,
    },

    /// The writer of a picture failed.
    #[error("could not write the picture: {source}")]
    #[non_exhaustive]
    Write {
        /// What it said.
        source: io::Error,
    },
}
