//! What lasts from one step to the next: the counts, and what the monitor has yet to be told.

use tracing::Span;

use super::{Batch, Node, SpanMaker, Turn, log, spans};
use crate::model::event::Event;
use crate::model::plan::Plan;
use crate::protocol::{Choice, Counts, DuePacket, Effects, Mail, Packet, State};

/// Steps nodes, one [`Turn`] at a time. Threads that run at the same time have one each.
pub(crate) struct Driver<O = Vec<DuePacket>> {
    pub(super) keeps_events: bool,
    /// Events are made for a trace or for the log, and otherwise cost nothing.
    pub(super) makes_events: bool,
    /// Those of the step under way.
    pub(super) step_events: Vec<Event>,
    pub(super) step_span: Option<Span>,
    pub(crate) spans: SpanMaker,
    pub(super) effects: Effects,
    /// The random choices that have been made since they were [given](Self::give_choices).
    pub(crate) choices_made: Vec<Choice>,
    pub(crate) outbox: O,
    pub(crate) batch: Batch,
    /// How many more steps and messages there may be before the limits are looked at.
    pub(super) work_until_limit_check: i64,
}

/// Where a driver puts the packets that are sent.
pub(crate) trait Outbox {
    fn post(&mut self, due: u64, packet: Packet);

    /// Takes all of these, which are due in one round.
    fn post_all(&mut self, due: u64, mail: &mut Mail) {
        mail.iter_mut().flat_map(|packets| packets.drain(..)).for_each(|it| self.post(due, it));
    }
}

impl Outbox for Vec<DuePacket> {
    fn post(&mut self, due: u64, packet: Packet) {
        self.push((due, packet));
    }
}

impl<O: Outbox> Driver<O> {
    pub(crate) fn new(outbox: O, keeps_events: bool) -> Self {
        let makes_events = keeps_events || log::wants_steps() || spans::are_wanted();
        let (step_events, step_span, spans, effects, choices_made, batch, work_until_limit_check) =
            Default::default();
        Self {
            keeps_events,
            makes_events,
            step_events,
            step_span,
            spans,
            effects,
            choices_made,
            outbox,
            batch,
            work_until_limit_check,
        }
    }

    pub(crate) fn counts(&self) -> &Counts {
        &self.effects.counts
    }

    /// Says what each step's random choices give from now on. With `None` they come from the seed.
    pub(crate) fn give_choices(&mut self, values: Option<&[u64]>) {
        self.effects.given_choices = values.map(<[u64]>::to_vec);
        self.choices_made.clear();
    }

    /// Takes up one process in the round `now`.
    #[inline]
    pub(crate) fn turn<'t>(
        &'t mut self,
        plan: &'t Plan,
        node: &'t mut Node,
        state: &'t mut dyn State,
        now: u64,
    ) -> Turn<'t, O> {
        Turn { plan, driver: self, node, state, now }
    }
}
