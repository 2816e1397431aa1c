//! What lasts from one step to the next: the counts, and what the monitor has yet to be told.

use std::collections::VecDeque;

use super::{Batch, Node, Turn, log};
use crate::plan::Plan;
use crate::protocol::{Choice, DuePacket, Effect, State};
use crate::report::Counts;

/// Steps nodes, one [`Turn`] at a time. Threads that run at the same time have one each.
pub(crate) struct Driver<'a> {
    pub(super) plan: &'a Plan,
    pub(super) keeps_events: bool,
    /// Events are made for a trace or for the log, and otherwise cost nothing.
    pub(super) makes_events: bool,
    /// Empty between steps.
    pub(super) effects: VecDeque<Effect>,
    /// Without one, random choices come from the seed.
    pub(crate) dictation: Option<Dictation>,
    /// What has been sent. Whoever drives takes it from here.
    pub(crate) outbox: Vec<DuePacket>,
    pub(crate) batch: Batch,
    pub(crate) counts: Counts,
}

/// The random choices of one step, as a check or a replay dictates them.
#[derive(Default)]
pub(crate) struct Dictation {
    /// What they are to give, in order. Any beyond these give the least of their range.
    pub(crate) given: Vec<u64>,
    /// Those that the step then made.
    pub(crate) made: Vec<Choice>,
}

impl Dictation {
    pub(crate) fn of(given: &[u64]) -> Self {
        Self { given: given.to_vec(), made: Vec::new() }
    }
}

impl<'a> Driver<'a> {
    pub(crate) fn new(plan: &'a Plan, keeps_events: bool) -> Self {
        let makes_events = keeps_events || log::wants_steps();
        let (effects, dictation, outbox, batch, counts) = Default::default();
        Self { plan, keeps_events, makes_events, effects, dictation, outbox, batch, counts }
    }

    /// Takes up one process in the round `now`.
    #[inline]
    pub(crate) fn turn<'t>(
        &'t mut self,
        node: &'t mut Node,
        state: &'t mut dyn State,
        now: u64,
    ) -> Turn<'t, 'a> {
        Turn { driver: self, node, state, now }
    }
}
