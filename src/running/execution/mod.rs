//! A whole system, taken one step at a time by whoever chooses the steps: a person, a trace that
//! is replayed, or a check that tells a failure.

mod moves;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::base::error::Error;
use crate::driver::{Driver, Input, Monitor, Node, Totals};
use crate::model::event::{Event, EventKind, Stop};
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::Scripted;
use crate::protocol::{Code, DropCause, DuePacket, Index, MessageId, Packet, States};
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
    /// The copies of each message, with the round in which each is due, the
    /// latest first.
    pub(crate) in_flight: BTreeMap<MessageId, Vec<DuePacket>>,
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
        let driver = Driver::new(true);
        Self { plan, nodes, states, in_flight, monitor, driver, now, events }
    }

    /// Gives a process one input, and has the step judged. Without `choices`, its random choices come
    /// from the seed. `None` if the input's message is not in flight.
    pub(crate) fn give(
        &mut self,
        index: Index,
        now: u64,
        input: Input<MessageId>,
        choices: Option<&[u64]>,
    ) -> Option<()> {
        let input = match input {
            Input::Copy(_) => input.find(|id| Some(self.first_copy(id)?.1.clone()))?,
            _ => input.find(|id| self.take_packet(id))?,
        };
        let (node, state) = (&mut self.nodes[index as usize], self.states.get(index as usize));
        let driver = &mut self.driver;
        driver.give_choices(choices);
        driver.step(&self.plan, (node, state), now, input);

        for (due, packet) in driver.outbox.drain(..) {
            let copies = self.in_flight.entry(packet.id()).or_default();
            // A copy that someone chose to make may arrive whenever its original may.
            let due = copies.last().filter(|_| self.plan.engine.is_none()).map_or(due, |it| it.0);
            copies.insert(copies.partition_point(|&(other, _)| other > due), (due, packet));
        }
        self.events.extend(driver.batch.events.drain(..).map(|(_, event)| event));
        self.monitor.absorb(&mut driver.batch);
        self.monitor.settle(now);
        self.now = now;
        Some(())
    }

    /// Each sender's in the order in which they were sent.
    pub(crate) fn packets(&self) -> impl Iterator<Item = &Packet> {
        self.in_flight.values().flatten().map(|(_, packet)| packet)
    }

    /// The copy of a message that is due first, which is the one that arrives next.
    pub(crate) fn first_copy(&self, message: MessageId) -> Option<&DuePacket> {
        self.in_flight.get(&message)?.last()
    }

    fn take_packet(&mut self, message: MessageId) -> Option<Packet> {
        let copies = self.in_flight.get_mut(&message)?;
        let (_, first) = copies.pop()?;
        if copies.is_empty() {
            self.in_flight.remove(&message);
        }
        Some(first)
    }

    /// The input with which a recorded step begins, and whose it is. `None` if there is no such
    /// process or timer.
    pub(crate) fn input_of(&self, event: &Event) -> Option<(Index, Input<MessageId>)> {
        let (world, index) = (&self.plan.world, self.plan.world.index(event.process)?);
        let input = match event.kind {
            EventKind::Start => Input::Scripted(Scripted::Start),
            EventKind::Crash => Input::Scripted(Scripted::Crash),
            EventKind::Recover => Input::Scripted(Scripted::Recover),
            EventKind::Pause => Input::Scripted(Scripted::Pause),
            EventKind::Resume => Input::Scripted(Scripted::Resume),
            EventKind::Timeout { ref timer } => {
                let mut timers = self.nodes[index as usize].timers().iter();
                Input::Timeout(timers.position(|it| format!("{:?}", it.name) == *timer)? as u32)
            }
            EventKind::Deliver { from, number, .. }
            | EventKind::Drop { from, number, cause: DropCause::Crash, .. } => {
                Input::Receive((world.index(from)?, number))
            }
            EventKind::Drop { from, number, .. } => Input::Lose((world.index(from)?, number)),
            EventKind::Request { request } => Input::Request(request),
            EventKind::Copy { number, .. } => Input::Copy((index, number)),
            _ => return None,
        };
        Some((index, input))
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
    pub(crate) fn tell(&self, recorder: crate::driver::Recorder<'_>) -> Result<(), Error> {
        self.events.iter().try_for_each(recorder).map_err(|source| Error::Write { source })
    }
}

impl fmt::Debug for Execution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Execution({}, after step {})", self.plan.algorithm, self.now)
    }
}
