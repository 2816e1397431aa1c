//! What a handler may ask for.

use std::fmt::{self, Display};

use super::{Complete, Id, Output, Protocol, Route, Seat, Topology, Wiring, World};

/// A handler's only way to act. Its effects happen, in order, once the handler has returned.
pub struct Context<'a, P: Protocol> {
    pub(crate) world: &'a World,
    pub(crate) seat: Seat,
    pub(crate) recovered: bool,
    pub(crate) wants_notes: bool,
    /// Most handlers send one message and do no more. Kept apart from the other effects, which it
    /// precedes, it can stay in registers.
    pub(crate) first_send: Option<(Route, P::Message)>,
    pub(crate) effects: &'a mut Vec<Effect<P>>,
}

pub(crate) enum Effect<P: Protocol> {
    Send(Route, P::Message),
    SetTimer(P::Timer, u64, TimerKind),
    CancelTimer(P::Timer),
    Output(Output),
    Note(Box<str>),
}

/// Only a check tells the two apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TimerKind {
    /// Guards against silence, and is meant to outlast any message.
    Timeout,
    /// Stands for work, which may take any time.
    Work,
}

impl<P: Protocol> Context<'_, P> {
    /// This process's id.
    pub fn id(&self) -> Id {
        self.world.id(self.seat)
    }

    /// Sends a message: to a [`Port`](super::Port) on a ring, to an [`Id`] on a complete graph.
    ///
    /// # Panics
    ///
    /// If no process has that id.
    #[inline]
    #[track_caller]
    pub fn send(&mut self, to: <P::Topology as Topology>::Address, message: P::Message) {
        let route = P::Topology::route(self.world, self.seat, to);
        if self.first_send.is_none() && self.effects.is_empty() {
            self.first_send = Some((route, message));
        } else {
            self.effects.push(Effect::Send(route, message));
        }
    }

    /// Has [`Protocol::timeout`] called in `rounds` rounds; with 0, at the end of this one.
    /// Setting a timer that is already running starts it again.
    pub fn set_timer(&mut self, timer: P::Timer, rounds: u64) {
        self.effects.push(Effect::SetTimer(timer, rounds, TimerKind::Timeout));
    }

    /// Stops a timer, if it is running.
    pub fn cancel_timer(&mut self, timer: P::Timer) {
        self.effects.push(Effect::CancelTimer(timer));
    }

    /// How many rounds to wait for an answer: the run's [`timeout`](crate::Scenario::timeout). By
    /// default that covers one link there and back, not a lap of a ring.
    pub fn timeout_rounds(&self) -> u64 {
        self.world.timeout_rounds
    }

    /// Tells the outside world something.
    #[inline]
    pub fn output(&mut self, output: Output) {
        self.effects.push(Effect::Output(output));
    }

    /// Says what the handler decided, for logs and traces. It is formatted only if one is kept.
    ///
    /// Pictures understand four notes. `"candidate"` and `"defeated"` mark this process,
    /// `"bounced"` marks the message, and `"swallowed"` marks it and defeats its
    /// [origin](super::Message::origin).
    #[inline]
    pub fn note(&mut self, note: impl Display) {
        if self.wants_notes {
            Self::keep_note(self.effects, &note);
        }
    }

    #[cold]
    fn keep_note(effects: &mut Vec<Effect<P>>, note: &dyn Display) {
        effects.push(Effect::Note(note.to_string().into()));
    }
}

impl<'a, P: Protocol<Topology = Complete>> Context<'a, P> {
    /// Every id in ring order, this process's and those of crashed ones included.
    pub fn members(&self) -> &'a [Id] {
        &self.world.ids
    }

    /// The member listed after `id`. The first comes after the last.
    ///
    /// # Panics
    ///
    /// If no process has that id.
    #[track_caller]
    pub fn right_of(&self, id: Id) -> Id {
        self.world.id(self.world.right_of(self.world.seat_of_member(id)))
    }

    /// Sends a copy of the message to every other member.
    pub fn broadcast(&mut self, message: P::Message) {
        let me = self.id();
        for &member in self.members().iter().filter(|&&member| member != me) {
            self.send(member, message.clone());
        }
    }
}

impl<P: Protocol> fmt::Debug for Context<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("id", &self.id()).finish_non_exhaustive()
    }
}
