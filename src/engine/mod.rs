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

pub(crate) use run::{Run, execute};
pub(crate) use threads::Unscoped;
#[cfg(feature = "mpi")]
pub(crate) use {
    budget::{require_threads, reserve},
    mailbox::Channels,
    remote::{OtherRanks, RoundTally},
    run::Rank,
};

use std::sync::Arc;

use crate::error::Error;
use crate::plan::Plan;
use crate::protocol::{Code, Id, Invariant, Protocol, Typed};
use crate::report::Report;
use crate::scenario::Scenario;

impl Scenario {
    /// Runs a protocol until nothing is in flight or pending, or until a limit. Every thread has
    /// been joined when it returns.
    ///
    /// `new` makes a process's state from its id: at first, and again when it recovers.
    ///
    /// On Linux 6.17 and later, a run of 256 threads or more enlarges the program's futex hash
    /// table, at 64 bytes a slot and up to four slots a thread. That lasts after the run.
    ///
    /// # Errors
    ///
    /// If the run cannot start, or runs out of memory. An algorithm that fails gives a report, not an error.
    pub fn run<P: Protocol>(&self, new: impl Fn(Id) -> P + Sync) -> Result<Report, Error> {
        self.run_code(&Typed::new(&new))
    }

    /// Like [`run`](Self::run), with invariants beside the protocol's own.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn run_with_invariants<P: Protocol>(
        &self,
        new: impl Fn(Id) -> P + Sync,
        invariants: impl IntoIterator<Item = Invariant<P>>,
    ) -> Result<Report, Error> {
        self.run_code(&Typed::new(&new).with(invariants))
    }

    pub(crate) fn run_code(&self, code: &dyn Code) -> Result<Report, Error> {
        execute(&Arc::new(Plan::new(code, self, Some(self.engine))?), code, None)
    }
}
