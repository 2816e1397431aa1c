//! What lasts from one step to the next: the counts, and what the monitor has yet to be told.

use tracing::Span;

use super::{Batch, Input, Node, SpanMaker, Turn, log, spans};
use crate::model::event::Event;
use crate::model::plan::Plan;
use crate::protocol::{Choice, Counts, DuePacket, Effects, Mail, State};

/// Steps nodes, one [`Turn`] at a time. Threads that run at the same time have one each.
#[derive(Default)]
pub(crate) struct Driver {
    /// Whether events go into the batch, and not only to the log.
    pub(super) keeps_events: bool,
    /// Those of the step under way.
    pub(super) step_events: Vec<Event>,
    pub(super) step_span: Option<Span>,
    pub(crate) spans: SpanMaker,
    pub(super) effects: Effects,
    /// The random choices that have been made since they were [given](Self::give_choices).
    pub(crate) choices_made: Vec<Choice>,
    /// The packets that have been sent, unless they went straight into the [mail](Self::mail).
    pub(crate) outbox: Vec<DuePacket>,
    pub(crate) batch: Batch,
    /// How many more steps and messages there may be before the limits are looked at.
    pub(super) work_until_limit_check: i64,
}

impl Driver {
    pub(crate) fn new(keeps_events: bool) -> Self {
        let is_watched = keeps_events || log::wants_steps() || spans::are_wanted();
        let effects = Effects { is_watched, ..Effects::default() };
        Self { keeps_events, effects, ..Self::default() }
    }

    pub(crate) fn counts(&self) -> &Counts {
        &self.effects.counts
    }

    /// What a round has sent directly. All of it takes the usual delay.
    #[inline]
    pub(crate) fn mail(&mut self) -> &mut Mail {
        &mut self.effects.mail
    }

    /// For an engine that takes packets one by one.
    pub(crate) fn move_mail_to_outbox(&mut self, due: u64) {
        for packets in self.effects.mail.iter_mut() {
            self.outbox.extend(packets.drain(..).map(|packet| (due, packet)));
        }
    }

    /// Says what each step's random choices give from now on. With `None` they come from the seed.
    pub(crate) fn give_choices(&mut self, values: Option<&[u64]>) {
        self.effects.given_choices = values.map(<[u64]>::to_vec);
        self.choices_made.clear();
    }

    /// Gives one process one input in the round `now`.
    pub(crate) fn step(&mut self, plan: &Plan, (node, state): Process<'_>, now: u64, input: Input) {
        self.effects.round = now;
        self.turn(plan, (node, state)).step(input);
    }

    #[inline]
    pub(super) fn turn<'t>(&'t mut self, plan: &'t Plan, (node, state): Process<'t>) -> Turn<'t> {
        Turn { plan, driver: self, node, state }
    }
}

/// The two halves of a process: ours, and the protocol's.
pub(crate) type Process<'a> = (&'a mut Node, &'a mut dyn State);
