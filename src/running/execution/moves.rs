//! What can happen next in an execution, and making it happen.

use std::sync::Arc;
use std::time::Duration;

use super::Execution;
use crate::base::error::{Error, require};
use crate::driver::{Input, Monitor};
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{Fault, Scenario, Scripted};
use crate::protocol::{Code, Id, Index, MessageId, Packet};

/// One thing that can happen next in an [`Execution`].
///
/// A message is the `nth` of those that are in flight from one process to another, counted from 0
/// in the order in which they were sent. To deliver any but the first is to reorder the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of all variants are explained above")]
pub enum Move {
    /// A message arrives. If its receiver is down, it is dropped.
    Deliver { from: Id, to: Id, nth: usize },
    /// A message is lost.
    Lose { from: Id, to: Id, nth: usize },
    /// The network makes a copy of a message.
    Duplicate { from: Id, to: Id, nth: usize },
    /// One of a process's timers runs out. They are counted from 0, the soonest first.
    Timeout { id: Id, nth: usize },
    /// An [initiator](Scenario::initiator) of a later round than 0 starts.
    Start { id: Id },
    /// A process crashes.
    Crash { id: Id },
    /// A crashed process comes back, and starts.
    Recover { id: Id },
    /// A store's client hands its next operation to a process. Clients are counted from 1.
    Request { client: u32, id: Id },
    /// A client that is still waiting for an answer does so.
    GiveUp { client: u32, id: Id },
}

impl Move {
    /// Whether it need never happen. A system in which only such moves are left has terminated.
    pub fn is_optional(self) -> bool {
        !matches!(
            self,
            Self::Deliver { .. } | Self::Timeout { .. } | Self::Start { .. } | Self::Request { .. }
        )
    }
}

impl<'a> Execution<'a> {
    /// `choices` may dictate the random choices of each process's start.
    pub(crate) fn begin<'c>(
        code: &(dyn Code + 'a),
        scenario: &Scenario,
        choices: &dyn Fn(Index) -> Option<&'c [u64]>,
    ) -> Result<Self, Error> {
        let settings = &scenario.settings;
        let is_calm = settings.loss + settings.duplicate == 0.0 && settings.delay.is_none();
        require(
            is_calm && settings.faults.iter().all(Fault::is_initial_crash),
            "when steps are chosen by hand, so are the faults; give none but a crash in round 0",
        )?;
        require(
            settings.run_for.or(settings.max_rounds).or(settings.max_in_flight).is_none(),
            "whoever chooses the steps also ends the run; give no `run_for`, `max_rounds` or `max_in_flight`",
        )?;
        let mut plan = Plan::new(code, scenario, None)?;
        require(
            !plan.features.reads_clock,
            &format!(
                "{} reads its clock, and steps that are chosen by hand have none",
                plan.algorithm
            ),
        )?;
        plan.network.make_perfect();
        let mut execution = Self::new(code, Monitor::new(Arc::new(plan), None));
        for index in 0..execution.plan.world.size() {
            execution.give(index, 0, Input::Boot, choices(index));
        }
        execution.monitor.inspect(&*execution.states);
        Ok(execution)
    }

    /// All that can happen next, faults included. There is nothing once something has gone wrong
    /// for good, such as two leaders at once.
    pub fn moves(&self) -> Vec<Move> {
        if self.monitor.stop().is_some() || self.monitor.judge.has_broken_safety() {
            return Vec::new();
        }
        let (world, mut moves) = (&self.plan.world, Vec::new());
        let mut links =
            Vec::from_iter(self.packets().map(|it| (world.id(it.from), world.id(it.to))));
        links.sort_unstable();
        for link in links.chunk_by(PartialEq::eq) {
            for (nth, &(from, to)) in link.iter().enumerate() {
                moves.push(Move::Deliver { from, to, nth });
                moves.extend([Move::Lose { from, to, nth }, Move::Duplicate { from, to, nth }]);
            }
        }
        for (node, &id) in self.nodes.iter().zip(&*world.ids) {
            moves.extend((0..node.timers().len()).map(|nth| Move::Timeout { id, nth }));
            if node.is_down() {
                moves.push(Move::Recover { id });
            } else {
                moves.extend(node.script().next().map(|_| Move::Start { id }));
                moves.push(Move::Crash { id });
            }
        }
        let clients = self.monitor.judge.store().into_iter().flat_map(|store| &store.clients);
        for client in clients.filter(|client| client.has_more(world)) {
            let live = self.nodes.iter().filter(|node| !node.is_down());
            moves.extend(live.map(|node| match (client.number, world.id(node.index())) {
                (number, id) if client.is_waiting() => Move::GiveUp { client: number, id },
                (number, id) => Move::Request { client: number, id },
            }));
        }
        moves
    }

    /// Makes one move. Any random choices in it come from the scenario's seed.
    ///
    /// # Errors
    ///
    /// If it is not among the [`moves`](Self::moves).
    pub fn take(&mut self, next: Move) -> Result<(), Error> {
        self.take_choosing(next, None)
    }

    /// Like [`take`](Self::take), and the step's random choices give these values, in order. A value
    /// outside its range gives the nearest one inside, and a choice without a value gives the least.
    ///
    /// # Errors
    ///
    /// As for `take`.
    pub fn take_with(&mut self, next: Move, choices: &[u64]) -> Result<(), Error> {
        self.take_choosing(next, Some(choices))
    }

    fn take_choosing(&mut self, next: Move, choices: Option<&[u64]>) -> Result<(), Error> {
        let impossible = || Error::invalid(format!("{next:?} cannot happen next"));
        let found = self.moves().contains(&next).then(|| self.input(next));
        let (index, input) = found.flatten().ok_or_else(impossible)?;
        self.give(index, self.now + 1, input, choices).ok_or_else(impossible)?;
        self.monitor.inspect(&*self.states);
        Ok(())
    }

    /// The message that a move is about.
    pub(crate) fn packet(&self, from: Id, to: Id, nth: usize) -> Option<&Packet> {
        let link = (self.plan.world.index(from)?, self.plan.world.index(to)?);
        self.packets().filter(|packet| (packet.from, packet.to) == link).nth(nth)
    }

    /// Who takes the move's step, and on what.
    pub(crate) fn input(&self, next: Move) -> Option<(Index, Input<MessageId>)> {
        let message = |from, to, nth| self.packet(from, to, nth).map(Packet::id);
        let (id, input) = match next {
            Move::Deliver { from, to, nth } => (to, Input::Receive(message(from, to, nth)?)),
            Move::Lose { from, to, nth } => (to, Input::Lose(message(from, to, nth)?)),
            Move::Duplicate { from, to, nth } => (from, Input::Copy(message(from, to, nth)?)),
            Move::Timeout { id, nth } => (id, Input::Timeout(nth as u32)),
            Move::Start { id } => (id, Input::Script),
            Move::Crash { id } => (id, Input::Scripted(Scripted::Crash)),
            Move::Recover { id } => (id, Input::Restart { is_start_due: false }),
            Move::Request { client, id } | Move::GiveUp { client, id } => {
                let client = self.monitor.judge.store()?.clients.get(client as usize - 1)?;
                (id, Input::Request(client.request(&self.plan.world)))
            }
        };
        Some((self.plan.world.index(id)?, input))
    }

    /// The move that gives a process this input, if one of the [`moves`](Self::moves) does.
    #[cfg(feature = "check")]
    pub(crate) fn move_of(&self, index: Index, input: Input<MessageId>) -> Option<Move> {
        // A trace has a restart as two steps, and does not say that a start was scripted.
        let input = match input {
            Input::Scripted(Scripted::Start) => Input::Script,
            Input::Scripted(Scripted::Recover) => Input::Restart { is_start_due: false },
            other => other,
        };
        let id = self.plan.world.id(index);
        let is_its_own = |next: &Move| match *next {
            Move::Deliver { to, .. } | Move::Lose { to, .. } => to == id,
            Move::Duplicate { from, .. } => from == id,
            _ => true,
        };
        self.moves()
            .into_iter()
            .filter(is_its_own)
            .find(|&next| self.input(next) == Some((index, input)))
    }

    /// The run so far. While nothing has gone wrong and the system has not terminated, its verdict
    /// is [`Limit`](crate::Verdict::Limit), with [`Limit::Unfinished`](crate::Limit::Unfinished).
    pub fn report(&self) -> Report {
        let stop = self.monitor.stop().unwrap_or_else(|| {
            if self.monitor.judge.has_broken_safety() {
                Stop::Violation
            } else if self.moves().into_iter().all(Move::is_optional) {
                self.monitor.at_end(Stop::Finished, &*self.states)
            } else {
                Stop::Unfinished
            }
        });
        self.conclude(stop, true, Duration::ZERO)
    }
}
