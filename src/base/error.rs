//! Why a run could not start.

use std::io;

use super::Id;

/// Why a run could not start, go on, or be recorded.
///
/// An algorithm that goes wrong is no error: it gives a [`Report`](crate::Report) whose
/// [`Verdict`](crate::Verdict) says so.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no processes.
    #[error("no ids: a ring needs at least one process")]
    EmptyRing,

    /// Two processes have the same id.
    #[error("id {id} occurs more than once; ids must be unique")]
    #[non_exhaustive]
    DuplicateId {
        /// The repeated id.
        id: Id,
    },

    /// A fault or an initiator names a process that does not exist.
    #[error("there is no process with id {id}")]
    #[non_exhaustive]
    UnknownId {
        /// The stranger.
        id: Id,
    },

    /// An option makes no sense, or the engine or the protocol cannot honour it.
    #[error("{reason}")]
    #[non_exhaustive]
    Invalid {
        /// Which option, and why.
        reason: String,
    },

    /// There are too many processes for this engine on this machine. Nothing was started.
    #[error("too many processes: the limit is {limit}, {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// How many would fit.
        limit: usize,
        /// What sets the limit, and what to do about it.
        reason: String,
    },

    /// The run was stopped, or not started, because the machine's memory would not hold it.
    #[error("out of memory: {reason}; make the run smaller, or allow more memory")]
    #[non_exhaustive]
    OutOfMemory {
        /// What was about to pass which limit.
        reason: String,
    },

    /// The system refused a thread. Those already started have been joined.
    #[error(
        "could not start the thread of process {id}: {source}; use fewer processes or the sim \
         engine, or raise the system's limit on threads"
    )]
    #[non_exhaustive]
    Spawn {
        /// The process left without a thread.
        id: Id,
        /// What the system said.
        source: io::Error,
    },

    /// The trace could not be written, and the run was stopped.
    #[error("could not write the trace: {source}")]
    #[non_exhaustive]
    Write {
        /// What the writer said.
        source: io::Error,
    },

    /// A [`Live`](crate::Live) ring did not do, or no longer can do, what it was asked for.
    #[error("{reason}")]
    #[non_exhaustive]
    Unmet {
        /// What was asked for, and how the ring stood instead.
        reason: String,
    },

    /// A rank of an MPI job could not go on, for a reason that is not in the input.
    #[error("rank {rank}: {reason}")]
    #[non_exhaustive]
    Rank {
        /// Which one.
        rank: usize,
        /// What stopped it.
        reason: String,
    },
}

impl Error {
    /// Whether the same input might work on another machine.
    pub(crate) fn is_of_machine(&self) -> bool {
        use Error::{OutOfMemory, Rank, Spawn, TooLarge, Write};
        matches!(
            self,
            TooLarge { .. } | OutOfMemory { .. } | Spawn { .. } | Write { .. } | Rank { .. }
        )
    }

    pub(crate) fn not_deterministic(algorithm: &str) -> Self {
        Self::invalid(format!(
            "{algorithm} is not deterministic: the same state and input gave different results. \
             Take random numbers from the context, read no clock and no shared state, iterate \
             over no HashMap, and for a check hash every field that matters"
        ))
    }

    pub(crate) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid { reason: reason.into() }
    }
}

/// Refuses an option unless `holds`.
pub(crate) fn require(holds: bool, reason: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(reason)) }
}

/// The library names its methods in backticks. On the command line and in pictures they are flags.
pub(crate) fn with_flags(text: &str) -> String {
    let is_method = |word: &str| word.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.into(),
        _ if is_method(piece) => format!("--{}", piece.replace('_', "-")),
        _ => format!("`{piece}`"),
    };
    text.split('`').enumerate().map(piece).collect()
}
