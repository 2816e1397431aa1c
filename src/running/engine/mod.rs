//! Scheduling and transport. Engines know no algorithm.

mod alarms;
mod barrier;
mod budget;
mod calendar;
mod free;
mod lockstep;
mod mailbox;
mod remote;
mod run;
mod scheduler;
mod signal;
mod sim;
mod sync;
mod threads;

pub(crate) use run::{Run, execute, run};
pub(crate) use threads::Unscoped;
#[cfg(feature = "mpi")]
pub(crate) use {
    budget::{require_threads, reserve},
    mailbox::Channels,
    remote::{OtherRanks, RoundTally},
    run::Rank,
};
