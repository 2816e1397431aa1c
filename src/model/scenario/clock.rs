//! What runs the processes, and what time means there.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Decides when and where handlers run. Every protocol runs unchanged on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// One OS thread for each process, crossbeam channels between them, and a barrier that
    /// enforces synchronous rounds.
    #[default]
    Lockstep,
    /// The same threads and channels with no barrier, so the OS decides the order. Whatever is
    /// given in rounds is measured in [ticks](crate::Scenario::tick) of the wall clock.
    Free,
    /// A single thread, for up to 20 million processes. Its events, counts and verdicts are those
    /// of [`Engine::Lockstep`].
    Sim,
    /// [`Engine::Lockstep`] spread over the ranks of an MPI job, with the `mpi` feature. Messages
    /// must cross machines, so it is started by a `Cluster`, and not by [`run`](crate::Scenario::run).
    Mpi,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a "round" counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Synchronous rounds, within which everything is simultaneous.
    Rounds,
    /// The wall clock, which each thread reads for itself.
    Ticks,
    /// The steps of a schedule that a check chose.
    Steps,
}

impl Clock {
    /// Without an engine, a check chose the schedule.
    pub(crate) fn of(engine: Option<Engine>) -> Self {
        match engine {
            Some(Engine::Lockstep | Engine::Sim | Engine::Mpi) => Self::Rounds,
            Some(Engine::Free) => Self::Ticks,
            None => Self::Steps,
        }
    }

    /// Whether all that happens at one time is simultaneous.
    pub(crate) fn has_rounds(self) -> bool {
        self == Self::Rounds
    }

    pub(crate) fn unit(self) -> &'static str {
        match self {
            Self::Rounds => "round",
            Self::Ticks => "tick",
            Self::Steps => "step",
        }
    }
}
