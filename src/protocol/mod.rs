//! What an algorithm is: a state machine with three handlers.

mod abilities;
mod about;
mod clocks;
mod code;
mod context;
mod counts;
mod demand;
mod effect;
mod features;
mod goal;
mod invariant;
mod links;
mod mark;
mod names;
mod order;
mod packet;
mod parameter;
mod payload;
mod record;
mod request;
pub(crate) mod shown;
mod topology;
mod typed;
mod world;

use std::fmt::Debug;

pub(crate) use abilities::Abilities;
#[cfg(feature = "mpi")]
pub(crate) use abilities::Codec;
#[cfg(feature = "check")]
pub(crate) use abilities::Hashing;
pub(crate) use about::About;
pub use about::{Case, Cost};
pub(crate) use clocks::Clocks;
pub(crate) use code::{BY_INDEX, Code, Description, SlotOf, State, States};
pub use context::Context;
pub(crate) use counts::{Counts, Dropped, Traffic};
pub(crate) use demand::Demand;
#[cfg(feature = "check")]
pub(crate) use effect::MAX_DICTATED_CHOICES;
pub(crate) use effect::{Actor, AnyContext, Choice, Effect, Effects, TimerKind};
pub use features::Features;
pub use goal::{Goal, Output};
pub(crate) use invariant::{Breach, panic_text};
pub use invariant::{Invariant, Snapshot};
pub(crate) use links::{Adjacency, Forest, Index, LinkKind, Links};
pub use mark::Mark;
pub(crate) use names::{MOST_LISTED, Names};
pub use order::Order;
pub(crate) use packet::{DropCause, DuePacket, Mail, MessageId, Packet};
pub(crate) use parameter::Argument;
pub use parameter::Parameter;
pub(crate) use payload::{Opened, Payload, TimerName};
pub(crate) use record::Record;
pub use request::{Answer, Operation, Request};
pub use topology::{Complete, Graph, Port, Ring, Topology};
pub(crate) use topology::{Route, Wiring};
pub(crate) use typed::{Slot, Slots, Typed};
pub(crate) use world::{Workload, World};

pub use crate::base::Id;

/// One process of a distributed algorithm, as a pure state machine.
///
/// Handlers change `self` and ask the [`Context`] for effects. They should read no shared state, no
/// clock but [`Context::now`], and no random numbers but those of [`Context::draw`]. Then the same code runs on every
/// [`Engine`](crate::Engine), replays from a trace and can be checked exhaustively. The
/// [crate's page](crate#a-protocol-of-your-own) has a whole example.
///
/// Within a round a process first starts, then takes its clients' requests, then receives, then times out. A handler that panics
/// ends the run with [`Verdict::Panicked`](crate::Verdict::Panicked).
pub trait Protocol: Sized + Send {
    /// The name in reports and traces.
    const NAME: &'static str;

    /// What the verdict judges.
    const GOAL: Goal;

    /// If `true`, only the [initiators](crate::Scenario::initiator) start, and the others wait
    /// for a message. By default every process starts in round 0.
    const INITIATED: bool = false;

    /// What else it knows, takes and promises. By default, nothing.
    const FEATURES: Features = Features::NONE;

    /// Who can talk to whom: [`Ring`], [`Complete`] or [`Graph`].
    type Topology: Topology;

    /// What processes send each other.
    type Message: Message;

    /// The names of timers, or [`Infallible`](std::convert::Infallible) if there are none.
    ///
    /// Name a timer by what it waits for. A counter would give a check endless states.
    type Timer: Clone + Debug + Eq + Send + 'static;

    /// The process wakes up by itself: at the beginning, and again after it recovers.
    fn start(&mut self, cx: &mut Context<'_, Self>);

    /// A message arrives. `from` is a [`Port`] on a ring and otherwise an [`Id`].
    fn receive(
        &mut self,
        cx: &mut Context<'_, Self>,
        from: <Self::Topology as Topology>::Address,
        message: Self::Message,
    );

    /// A timer runs out. The default panics, since it is meant for protocols that set none.
    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Self::Timer) {
        let _ = cx;
        panic!("the timer {timer:?} ran out, and {} has no `timeout` handler", Self::NAME);
    }

    /// A client hands an operation to a [store](Goal::Linearizable). The process should
    /// [`respond`](Context::respond) or [`refuse`](Context::refuse), in this step or a later one. The
    /// default panics, since it is meant for protocols that are no stores.
    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        let _ = cx;
        panic!(
            "a client asks to {}, and {} has no `request` handler",
            request.operation,
            Self::NAME
        );
    }

    /// A message reaches a [wakeable](Features::wakeable) process that has not started. By default
    /// it starts, and then receives the message.
    fn wake(
        &mut self,
        cx: &mut Context<'_, Self>,
        from: <Self::Topology as Topology>::Address,
        message: Self::Message,
    ) {
        self.start(cx);
        self.receive(cx, from, message);
    }

    /// What survives a crash, as the state in which the process will [`start`](Self::start) again:
    /// say `Some(Self { vote: self.vote, ..Self::new(self.id) })`. By default nothing does.
    ///
    /// A crash falls between two steps, so what a handler stores is safe before its messages leave.
    fn stable(&self) -> Option<Self> {
        None
    }

    /// The state as a few named values, for traces and the page. It is called only while a trace
    /// is recorded, and replay does not compare it. For a protocol that sets no
    /// [marks](Context::mark), the page reads the values `"beaten by"` and `"stands for"` as marks.
    ///
    /// If it panics, the process shows the panic's message, and the run goes on.
    fn show(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What must hold of the processes' states, at every moment or at the end.
    fn invariants() -> Vec<Invariant<Self>> {
        Vec::new()
    }

    /// A few named values that sum up a run, for its [report](crate::Report::results). It is called
    /// once, when the run has ended.
    fn results(end: &Snapshot<'_, Self>) -> Vec<(&'static str, String)> {
        let _ = end;
        Vec::new()
    }

    /// Refuses ids that the protocol cannot work with, before anything runs.
    ///
    /// # Errors
    ///
    /// The reason, which becomes an [`Error::Invalid`](crate::Error::Invalid).
    fn validate(ids: &[Id]) -> Result<(), String> {
        let _ = ids;
        Ok(())
    }
}

/// How reports, logs and pictures describe a message.
///
/// A trace stores the `Debug` text of messages and timers, and replay compares it. So it must be
/// the same in every run, which that of a `HashSet` or `HashMap` is not.
pub trait Message: Clone + Debug + Send + 'static {
    /// The name under which it is counted, such as `"probe"`.
    fn kind(&self) -> &'static str;

    /// The process on whose behalf it travels, so that it can be followed over many hops.
    fn origin(&self) -> Option<Id> {
        None
    }

    /// The phase that it is counted under in [`Report::phases`](crate::Report::phases).
    fn phase(&self) -> Option<u32> {
        None
    }
}
