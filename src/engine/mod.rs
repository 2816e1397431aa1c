//! Scheduling and transport. Engines know no algorithm.

mod barrier;
mod bell;
mod border;
mod budget;
mod calendar;
mod free;
mod lockstep;
mod mailbox;
mod sim;
mod sync;
mod threads;

#[cfg(feature = "mpi")]
pub(crate) use {
    border::{Border, RoundTally},
    budget::{require_threads, reserve},
    lockstep::run_arc,
    mailbox::Channels,
};

use std::sync::Arc;
use std::time::Instant;

use crate::error::Error;
use crate::memory;
use crate::node::{Monitor, Node, Recorder};
use crate::plan::Plan;
use crate::protocol::{Code, Id, Invariant, Protocol, Typed};
use crate::report::{Process, Report, Traffic};
use crate::scenario::{Engine, Scenario};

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

pub(crate) fn execute(
    plan: &Arc<Plan>,
    code: &dyn Code,
    recorder: Option<Recorder<'_>>,
) -> Result<Report, Error> {
    let (began, processes) = (Instant::now(), plan.world.ids.len());
    let engine = plan.engine.unwrap_or(Engine::Sim);
    let _reservation = match engine {
        Engine::Lockstep | Engine::Free => Some(budget::reserve(processes, plan.stack_bytes)?),
        Engine::Sim => None,
        Engine::Mpi => {
            return Err(Error::invalid(
                "the mpi engine is started by a Cluster, with the mpi feature",
            ));
        }
    };
    // At the end, the report's processes take the place of the nodes.
    let record_bytes = size_of::<Node>().max(size_of::<Process>());
    memory::require_each(processes, record_bytes + code.state_bytes() + size_of::<Traffic>())?;
    let (mut monitor, mut states) =
        (Monitor::new(Arc::clone(plan), recorder), code.states(processes));
    let totals = match engine {
        Engine::Lockstep => lockstep::run(plan, &*states, &mut monitor)?,
        Engine::Free => free::run(plan, &*states, &mut monitor)?,
        _ => sim::run(plan, &mut *states, &mut monitor),
    };
    memory::require((processes * size_of::<Process>()) as u64, "the report")?;
    let report = monitor.close(totals, Some(&*states), began.elapsed());
    code.breakdown().map_or(report, |reason| Err(Error::invalid(reason)))
}
