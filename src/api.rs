//! The methods that lead from a scenario to each way of running it.
//!
//! A type's other methods are in its own folder. These call modules that lie above that folder, so
//! they stand here, above them all.

use std::io::Write;
use std::ops::RangeInclusive;

use crate::base::error::Error;
use crate::front::live::Live;
use crate::many::search::{AllOrders, Orders, on_all_cores};
use crate::model::report::Report;
use crate::model::scenario::{Scenario, ids_in_order};
use crate::protocol::{Id, Invariant, Order, Protocol, Typed};
use crate::record::trace;
use crate::running::engine;
use crate::running::execution::Execution;
use crate::running::stepper::Stepper;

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
        engine::run(self, &Typed::new(&new))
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
        engine::run(self, &Typed::new(&new).with(invariants))
    }

    /// Like [`run`](Self::run), and also writes every event to `writer` as JSON Lines, for
    /// [`Trace`](crate::Trace) to read. It streams, and does its own buffering.
    ///
    /// # Errors
    ///
    /// If the run cannot start, or the writer fails.
    pub fn record<P: Protocol>(
        &self,
        new: impl Fn(Id) -> P + Sync,
        mut writer: impl Write + Send,
    ) -> Result<Report, Error> {
        trace::record(self, &Typed::new(&new), &mut writer)
    }

    /// Starts a protocol, and returns a handle on it once round 0 is over. It takes every engine but MPI.
    ///
    /// A protocol that [never terminates](crate::Features::runs_for_timeouts) has no default limit on
    /// its rounds or messages here, since it goes only as far as you have it go.
    ///
    /// # Errors
    ///
    /// If the run cannot start.
    pub fn spawn<P: Protocol + 'static>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
    ) -> Result<Live<P>, Error> {
        Live::spawn(self, Typed::new(new), false)
    }

    /// Like [`spawn`](Self::spawn), and keeps every event in memory for [`Live::finish_recording`].
    ///
    /// # Errors
    ///
    /// As for `spawn`.
    pub fn spawn_recording<P: Protocol + 'static>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'static,
    ) -> Result<Live<P>, Error> {
        Live::spawn(self, Typed::new(new), true)
    }

    /// Runs a protocol once for every arrangement of the ids, on [`Engine::Sim`](crate::Engine::Sim) and on all cores.
    ///
    /// Turning a ring changes nothing, so an election on a [`Ring`](crate::Ring) has (n - 1)!
    /// arrangements. All else has n!, since there it can matter who is listed first. Faults and
    /// initiators name ids, and so they move with their processes. Each arrangement has a seed of
    /// its own, counting up from the scenario's.
    ///
    /// ```
    /// use ringleader::{Scenario, election::Lcr};
    ///
    /// let all = Scenario::new(1..=5).run_all_orders(Lcr::new)?;
    /// assert!(all.is_exact());
    /// assert_eq!((all.count(), all.least(), all.most()), (24, 14, 20));
    /// assert_eq!(all.mean(), 394.0 / 24.0);
    /// assert_eq!(all.most_ids(), [1, 5, 4, 3, 2]);
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`], at once, if there are more than 50,000,000 arrangements, or if the first
    /// suggests more than 10¹⁰ messages and timeouts in all. Also if the scenario has
    /// [`links`](Self::links), or if it cannot be run in some arrangement.
    pub fn run_all_orders<P: Protocol>(
        &self,
        new: impl Fn(Id) -> P + Sync,
    ) -> Result<AllOrders, Error> {
        let code = Typed::new(&new);
        let orders = Orders::new(&code, self)?;
        orders.conclude(on_all_cores(orders.parts(), |part| orders.run_part(part, |_| {}))?)
    }

    /// The system just after round 0's starts, for you to choose each further step.
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run, has a fault other than a crash in round 0, or limits its rounds. Also if the
    /// protocol [reads its clock](crate::Features::reads_clock), since an execution has none.
    pub fn execution<'a, P: Protocol + 'a>(
        &self,
        new: impl Fn(Id) -> P + Send + Sync + 'a,
    ) -> Result<Execution<'a>, Error> {
        Execution::begin(&Typed::new(new), self, &|_| None)
    }

    /// The process `id` alone, for a unit test to give it one input at a time. It knows what it
    /// would in a run, but no time passes and no fault strikes.
    ///
    /// ```
    /// use ringleader::{Message, Output, Port, Scenario, election::Lcr};
    ///
    /// let mut seven = Scenario::new([3, 7, 1]).stepper(7, Lcr::new)?;
    /// let (port, probe) = seven.start().sent()[0].clone();
    /// assert_eq!((port, probe.kind()), (Port::Right, "probe"));
    ///
    /// // Its own probe comes round.
    /// assert_eq!(seven.receive(Port::Left, probe).outputs(), [Output::Leader(7)]);
    /// # Ok::<(), ringleader::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the scenario cannot be run, or has no such process.
    pub fn stepper<'a, P: Protocol>(
        &self,
        id: Id,
        new: impl Fn(Id) -> P + Send + Sync + 'a,
    ) -> Result<Stepper<'a, P>, Error> {
        Stepper::new(self, id, &Typed::new(new))
    }
}

impl Execution<'_> {
    /// Writes the steps so far as a trace, for [`Trace`](crate::Trace) to replay or draw.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn record(&self, mut writer: impl Write + Send) -> Result<(), Error> {
        trace::write(&self.plan, &mut writer, |recorder| {
            self.tell(recorder).map(|()| self.report())
        })
        .map(drop)
    }
}

impl Order {
    /// The ids 1 to `n` in this order. Only [`Order::Random`] uses the seed.
    ///
    /// # Errors
    ///
    /// If `n` is 0, or more than any engine takes.
    pub fn ids(self, n: usize, seed: u64) -> Result<Vec<Id>, Error> {
        ids_in_order(self, n, seed)
    }

    /// `n` ids that the seed picks from this range, in this order. They tell a protocol nothing about
    /// the size of the ring, as the ids 1 to `n` do.
    ///
    /// # Errors
    ///
    /// As for [`ids`](Self::ids), or if the range has fewer than `n` ids.
    pub fn ids_from(
        self,
        range: RangeInclusive<Id>,
        n: usize,
        seed: u64,
    ) -> Result<Vec<Id>, Error> {
        let scenario = Scenario::new(self.ids(n, seed)?).seed(seed).with_ids_from(&range)?;
        Ok(scenario.settings.ids.to_vec())
    }
}
