//! What a handler may ask for.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::{
    Answer, AnyContext, Complete, Effect, Graph, Id, Mark, Output, Parameter, Protocol, Record,
    Request, TimerKind, TimerName, Topology, Wiring,
};

/// A handler's only way to act. Its effects happen, in order, once the handler has returned.
pub struct Context<'a, P: Protocol> {
    pub(crate) any: AnyContext<'a>,
    protocol: PhantomData<fn(P) -> P>,
}

impl<'a, P: Protocol> Context<'a, P> {
    #[inline]
    pub(super) fn new(any: AnyContext<'a>) -> Self {
        Self { any, protocol: PhantomData }
    }

    /// This process's id.
    #[inline]
    pub fn id(&self) -> Id {
        self.any.id()
    }

    /// Whether it is this process's turn to take the initiative: the scenario names it as an
    /// [initiator](crate::Scenario::initiator) or names none, or it has recovered from a crash. This is
    /// for a protocol that [starts everyone](super::Features::starts_everyone).
    pub fn is_initiator(&self) -> bool {
        self.any.has_recovered() || self.any.world.is_initiator(self.id())
    }

    /// Sends a message: to a [`Port`](super::Port) on a ring, and otherwise to an [`Id`].
    ///
    /// # Panics
    ///
    /// If no process has that id or, on a graph, no neighbour.
    #[inline(always)]
    #[track_caller]
    pub fn send(&mut self, to: <P::Topology as Topology>::Address, message: P::Message) {
        let route = P::Topology::route(self.any.world, self.any.index(), to);
        self.any.send(route, message);
    }

    /// Has [`Protocol::timeout`] called in `rounds` rounds; with 0, at the end of this one.
    /// The rounds are those of the process's own clock. Setting a timer that is already running starts it again.
    #[inline]
    pub fn set_timer(&mut self, timer: P::Timer, rounds: u64) {
        self.any.push(Effect::SetTimer(TimerName::new(timer), rounds, TimerKind::Timeout));
    }

    /// Stops a timer, if it is running.
    #[inline]
    pub fn cancel_timer(&mut self, timer: P::Timer) {
        self.any.push(Effect::CancelTimer(TimerName::new(timer)));
    }

    /// How many rounds to wait for an answer: the run's [`timeout`](crate::Scenario::timeout). By
    /// default that covers one link there and back, not a lap of a ring.
    #[inline]
    pub fn timeout_rounds(&self) -> u64 {
        self.any.world.timeout_rounds
    }

    /// Makes a random choice: a number from `range`, each as likely as any other.
    ///
    /// It depends only on the seed, this process and how many choices it has made, crashes or not. So
    /// the engines agree, and a trace replays. A check tries every number in the range.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[inline]
    #[track_caller]
    pub fn draw(&mut self, range: RangeInclusive<u64>) -> u64 {
        assert!(!range.is_empty(), "nothing can be drawn from {range:?}");
        self.any.choose(range)
    }

    /// The time on this process's own clock, in rounds. The clock starts at 0, goes on through
    /// crashes and pauses, and may [drift](crate::Scenario::drift) or [jump](crate::Scenario::jump).
    /// The protocol must declare that it [reads its clock](super::Features::reads_clock).
    pub fn now(&self) -> u64 {
        const { assert!(P::FEATURES.reads_clock, "declare `Features::reads_clock` to ask for it") };
        self.any.now()
    }

    /// An id's standing in an election: the higher rank [`wins`](crate::Scenario::wins).
    #[inline]
    pub fn rank(&self, id: Id) -> u64 {
        self.any.world.standing(id)
    }

    /// How many processes there are. Unless the protocol declares that it
    /// [knows](super::Features::knows_size), a call does not build:
    ///
    /// ```compile_fail,E0080
    /// # use ringleader::{Context, election::Hs};
    /// let ask: fn(&Context<'_, Hs>) -> usize = |cx| cx.size();
    /// # std::hint::black_box(ask);
    /// ```
    pub fn size(&self) -> usize {
        const { assert!(P::FEATURES.knows_size, "declare `Features::knows_size` to ask for it") };
        self.any.world.ids.len()
    }

    /// The most hops between two processes, or what the scenario gives as its
    /// [`diameter`](crate::Scenario::diameter). The protocol must declare that it
    /// [knows](super::Features::knows_diameter).
    pub fn diameter(&self) -> u64 {
        const { assert!(P::FEATURES.knows_diameter, "declare `Features::knows_diameter` to ask for it") };
        self.any.world.diameter.unwrap_or_default()
    }

    /// Whether the scenario has [enabled](crate::Scenario::enable) this switch.
    ///
    /// # Panics
    ///
    /// If it is no switch among the protocol's [`parameters`](super::Features::parameters).
    #[inline(always)]
    #[track_caller]
    pub fn is_enabled(&self, switch: Parameter) -> bool {
        self.any.world.is_enabled(&P::FEATURES, switch)
    }

    /// What the scenario has [set](crate::Scenario::parameter) this number to, if anything.
    ///
    /// # Panics
    ///
    /// If it is no number among the protocol's [`parameters`](super::Features::parameters).
    #[inline(always)]
    #[track_caller]
    pub fn parameter(&self, number: Parameter) -> Option<u64> {
        self.any.world.parameter(&P::FEATURES, number)
    }

    /// Tells the outside world something.
    #[inline]
    pub fn output(&mut self, output: Output) {
        self.any.push(Effect::Output(output));
    }

    /// Puts on record something that the process has done, such as `("deliver", 7)`. Invariants read
    /// the [records](super::Snapshot::records), also those of a process that has since crashed.
    /// The process itself cannot.
    ///
    /// # Panics
    ///
    /// If the value cannot be written as JSON, as a map whose keys are pairs cannot.
    #[track_caller]
    pub fn record(&mut self, value: impl Serialize) {
        match serde_json::to_value(value) {
            Ok(value) => self.any.push(Effect::Record(Record::new(value))),
            Err(error) => panic!("a record must be JSON: {error}"),
        }
    }

    /// Answers a [request](Protocol::request) that this process was handed. A client hears only the
    /// first answer, and only while it is still waiting.
    pub fn respond(&mut self, request: Request, answer: Answer) {
        self.output(Output::Respond(request.id, answer));
    }

    /// Tells the client that its request has had no effect, and never will.
    pub fn refuse(&mut self, request: Request) {
        self.output(Output::Refuse(request.id));
    }

    /// Says what the handler decided, for logs and traces. It is formatted only if one is kept.
    #[inline]
    pub fn note(&mut self, note: impl Display) {
        if self.any.is_watched() {
            self.any.note(note);
        }
    }

    /// Tells the pictures something about this process, or about the message that it has just got.
    #[inline]
    pub fn mark(&mut self, mark: Mark) {
        if self.any.is_watched() {
            self.any.push(Effect::Mark(mark));
        }
    }
}

impl<'a, P: Protocol<Topology = Complete>> Context<'a, P> {
    /// Every id in ring order, this process's and those of crashed ones included.
    #[inline]
    pub fn members(&self) -> &'a [Id] {
        &self.any.world.ids
    }

    /// The member listed after `id`. The first comes after the last.
    ///
    /// # Panics
    ///
    /// If no process has that id.
    #[track_caller]
    pub fn right_of(&self, id: Id) -> Id {
        self.any.world.id(self.any.world.right_of(self.any.world.index_of_member(id)))
    }

    /// The highest id among the members.
    pub fn highest(&self) -> Id {
        self.any.world.highest
    }
}

impl<'a, P: Protocol<Topology = Graph>> Context<'a, P> {
    /// The ids of the processes that this one is linked to, in ascending order.
    pub fn neighbours(&self) -> &'a [Id] {
        self.any.world.graph().neighbour_ids(self.any.index())
    }

    /// The weight of the link to a neighbour, which is the same at both ends. The protocol must
    /// declare that it [knows the weights](super::Features::knows_weights).
    ///
    /// # Panics
    ///
    /// If it has no such neighbour.
    #[track_caller]
    pub fn weight(&self, neighbour: Id) -> f64 {
        const { assert!(P::FEATURES.knows_weights, "declare `Features::knows_weights` to ask for it") };
        self.any.world.weight(
            self.any.index(),
            Graph::route(self.any.world, self.any.index(), neighbour).peer,
        )
    }

    /// The neighbour towards the first id listed, in the breadth-first tree from there; `None` at
    /// that root. The protocol must declare that it [knows](super::Features::knows_tree).
    pub fn parent(&self) -> Option<Id> {
        const { assert!(P::FEATURES.knows_tree, "declare `Features::knows_tree` to ask for it") };
        self.any.parent()
    }
}

impl<P: Protocol<Topology: Topology<Address = Id>>> Context<'_, P> {
    /// Sends a copy of the message to every other member or, on a graph, to every neighbour.
    #[inline]
    pub fn broadcast(&mut self, message: P::Message) {
        let (receivers, me) = (self.any.world.addressees(self.any.index()), self.id());
        for &receiver in receivers.iter().filter(|&&receiver| receiver != me) {
            self.send(receiver, message.clone());
        }
    }
}

impl<P: Protocol> fmt::Debug for Context<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("id", &self.id()).finish_non_exhaustive()
    }
}
