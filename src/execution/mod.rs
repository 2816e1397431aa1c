//! A whole system, taken one step at a time by whoever chooses the steps: a person, a trace that
//! is replayed, or a check that tells a failure.

mod moves;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::error::Error;
use crate::event::{Event, Stop};
use crate::node::{Driver, Input, Monitor, Node, Totals, Turn};
use crate::plan::Plan;
use crate::protocol::{Code, Index, Packet, States};
use crate::report::Report;
pub use moves::Move;

/// A system in which you choose what happens next: which message arrives or is lost, which timer
/// runs out, and who crashes. There is no clock, so whatever can happen may.
///
/// [`Scenario::execution`](crate::Scenario::execution) makes one. Here the bully algorithm gets two
/// leaders, because a timer runs out while its messages are still on their way:
///
/// ```
/// use ringleader::{Move, Scenario, Verdict, election::Bully};
///
/// // 2 has started an election, and asked 3 to answer.
/// let mut system = Scenario::new(1..=3).initiator(2, 0).execution(Bully::new)?;
/// let question = Move::Deliver { from: 2, to: 3, nth: 0 };
/// assert!(system.moves().contains(&question));
///
/// // 2 gives up waiting, and takes over. Only then does 3 hear of the election.
/// system.take(Move::Timeout { id: 2, nth: 0 })?;
/// system.take(question)?;
///
/// // 3 has nobody above it to answer, so it takes over too.
/// system.take(Move::Timeout { id: 3, nth: 0 })?;
/// assert_eq!(system.report().verdict(), Verdict::MultipleLeaders);
/// # Ok::<(), ringleader::Error>(())
/// ```
pub struct Execution<'a> {
    pub(crate) plan: Arc<Plan>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) states: Box<dyn States + 'a>,
    /// By sender and number: the copies of each message, with the round in which each is due, the
    /// latest first.
    pub(crate) in_flight: BTreeMap<(Index, u64), Vec<(u64, Packet)>>,
    pub(crate) monitor: Monitor<'static>,
    driver: Driver,
    /// The time of the latest step.
    pub(crate) now: u64,
    /// All that has happened, unless someone has taken it out.
    pub(crate) events: Vec<Event>,
}

impl<'a> Execution<'a> {
    /// Before anyone has started.
    pub(crate) fn new(code: &(dyn Code + 'a), monitor: Monitor<'static>) -> Self {
        let plan = Arc::clone(&monitor.plan);
        let (nodes, states) = (Node::all(&plan), code.states(plan.world.ids.len()));
        let (in_flight, now, events) = Default::default();
        let driver = Driver::new(Vec::new(), true);
        Self { plan, nodes, states, in_flight, monitor, driver, now, events }
    }

    /// Gives a process one input. Without `choices`, its random choices come from the seed.
    pub(crate) fn give(&mut self, index: Index, now: u64, input: Input, choices: Option<&[u64]>) {
        self.drive(index, now, choices, |turn| turn.step(input));
    }

    /// Has a process take the steps that `act` says, and has them judged.
    pub(crate) fn drive(
        &mut self,
        index: Index,
        now: u64,
        choices: Option<&[u64]>,
        act: impl FnOnce(&mut Turn<'_>),
    ) {
        let driver = &mut self.driver;
        driver.give_choices(choices);
        let (node, state) = (&mut self.nodes[index as usize], self.states.get(index as usize));
        act(&mut driver.turn(&self.plan, node, state, now));

        for (due, packet) in driver.outbox.drain(..) {
            let copies = self.in_flight.entry((packet.from, packet.number)).or_default();
            // A copy that someone chose to make may arrive whenever its original may.
            let due = copies.last().filter(|_| self.plan.engine.is_none()).map_or(due, |it| it.0);
            copies.insert(copies.partition_point(|&(other, _)| other > due), (due, packet));
        }
        self.events.extend(driver.batch.events.drain(..).map(|(_, event)| event));
        self.monitor.absorb(&mut driver.batch);
        self.monitor.settle(now);
        self.now = now;
    }

    /// Each sender's in the order in which they were sent.
    pub(crate) fn packets(&self) -> impl Iterator<Item = &Packet> {
        self.in_flight.values().flatten().map(|(_, packet)| packet)
    }

    /// Takes the copy of a message that is due first out of the network, with the round in which it is due.
    pub(crate) fn take_packet(&mut self, from: Index, number: u64) -> Option<(u64, Packet)> {
        let copies = self.in_flight.get_mut(&(from, number))?;
        let first = copies.pop();
        if copies.is_empty() {
            self.in_flight.remove(&(from, number));
        }
        first
    }

    /// The report of a run that ends here. `was_inspected` says whether its invariants were looked at.
    pub(crate) fn conclude(&self, stop: Stop, was_inspected: bool, elapsed: Duration) -> Report {
        let mut counts = self.driver.counts().clone();
        counts.in_flight += self.packets().count() as u64;
        let totals =
            Totals { counts, traffic: self.nodes.iter().map(|node| node.traffic).collect() };
        self.monitor.report(totals, stop, was_inspected.then_some(&*self.states), elapsed)
    }

    /// Hands every event so far to a recorder.
    pub(crate) fn tell(&self, recorder: crate::node::Recorder<'_>) -> Result<(), Error> {
        self.events.iter().try_for_each(recorder).map_err(|source| Error::Write { source })
    }
}

impl fmt::Debug for Execution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Execution({}, after step {})", self.plan.algorithm, self.now)
    }
}
