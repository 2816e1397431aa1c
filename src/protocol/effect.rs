//! What a handler may know and ask for, whatever its protocol's types or language.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{Id, Index, Mark, Message, Output, Payload, Route, TimerName, World};
use crate::random::{Purpose, Random};

/// Later random choices of one step come from the seed. Otherwise a handler that chooses again
/// until it likes the number would never return.
pub(crate) const MAX_DICTATED_CHOICES: usize = 64;

/// Something that a handler has asked for. The driver carries it out once the handler has returned.
///
/// With a whole word for its tag, a message lies aligned in it, and so is quick to copy.
#[repr(u64)]
pub(crate) enum Effect {
    Send(Route, Payload),
    SetTimer(TimerName, u64, TimerKind),
    CancelTimer(TimerName),
    Output(Output),
    Note(Box<str>),
    Mark(Mark),
    Choice(Choice),
}

/// A random choice, and what it gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) least: u64,
    pub(crate) most: u64,
    pub(crate) value: u64,
}

/// Only a check tells the two apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TimerKind {
    /// Guards against silence, and is meant to outlast any message.
    Timeout,
    /// Stands for work, which may take any time.
    Work,
}

/// What a [`Context`](super::Context) is made of.
pub(crate) struct AnyContext<'a> {
    pub(crate) world: &'a World,
    pub(crate) index: Index,
    /// The true time. The process's own clock may differ.
    pub(crate) round: u64,
    pub(crate) has_recovered: bool,
    /// Whether notes and marks are kept.
    pub(crate) is_watched: bool,
    /// How many random choices the process made before this step.
    pub(crate) earlier_choices: u64,
    /// What this step's random choices are to give, if a check or a replay dictates that. Any
    /// beyond these give the least of their range.
    pub(crate) dictated: Option<&'a [u64]>,
    pub(crate) choices: usize,
    pub(crate) effects: &'a mut VecDeque<Effect>,
}

impl AnyContext<'_> {
    #[inline]
    pub(crate) fn id(&self) -> Id {
        self.world.id(self.index)
    }

    /// The time on the process's own clock.
    pub(crate) fn now(&self) -> u64 {
        self.world.clocks.read(self.index, self.round)
    }

    /// Only for a protocol that knows a spanning tree.
    pub(crate) fn parent(&self) -> Option<Id> {
        (self.index != 0).then(|| self.world.id(self.world.parents[self.index as usize]))
    }

    #[inline]
    pub(crate) fn push(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    #[inline]
    pub(crate) fn send(&mut self, route: Route, message: impl Message) {
        self.push(Effect::Send(route, Payload::new(message)));
    }

    #[cold]
    pub(crate) fn note(&mut self, note: &dyn Display) {
        self.push(Effect::Note(note.to_string().into()));
    }

    /// The range must not be empty.
    pub(crate) fn choose(&mut self, range: RangeInclusive<u64>) -> u64 {
        let (nth, least, most) = (self.choices, *range.start(), *range.end());
        let value = match self.dictated.filter(|_| nth < MAX_DICTATED_CHOICES) {
            Some(given) => given.get(nth).map_or(least, |&value| value.clamp(least, most)),
            None if least == most => least,
            None => {
                self.world.random_choice.get_or_init(|| ());
                let key = [self.id(), self.earlier_choices + nth as u64, 0];
                Random::new(self.world.seed, Purpose::Handler, key).within(&range)
            }
        };
        self.choices += 1;
        self.push(Effect::Choice(Choice { least, most, value }));
        value
    }
}
