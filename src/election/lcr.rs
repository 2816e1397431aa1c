use std::convert::Infallible;

use crate::protocol::{Context, Goal, Id, Message, Output, Port, Protocol, Ring};

/// LeLann, Chang and Roberts: from 2n - 1 to n(n + 1)/2 probes on a one-way ring.
///
/// Everyone sends a `probe` with its id to the right, forwards a larger id and swallows a
/// smaller one. The process that gets its own id back has won, and sends an `announce` lap.
#[derive(Clone, Debug, Hash)]
pub struct Lcr {
    id: Id,
}

#[derive(Clone, Debug, Hash)]
#[non_exhaustive]
pub enum LcrMessage {
    Probe { origin: Id },
    Announce { leader: Id },
}
use LcrMessage::{Announce, Probe};

impl Lcr {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id }
    }
}

impl Protocol for Lcr {
    const NAME: &'static str = "lcr";
    const GOAL: Goal = Goal::HighestLeader;
    type Topology = Ring;
    type Message = LcrMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.send(Port::Right, Probe { origin: self.id });
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, message: LcrMessage) {
        match message {
            Probe { origin } if origin < self.id => cx.note("swallowed"),
            Probe { origin } if origin > self.id => {
                cx.note("forwarded");
                cx.send(Port::Right, message);
            }
            Announce { leader } if leader == self.id => cx.note("came round"),
            // Our own probe, or the winner's announcement.
            Probe { origin: leader } | Announce { leader } => {
                cx.output(Output::Leader(leader));
                cx.send(Port::Right, Announce { leader });
            }
        }
    }
}

impl Message for LcrMessage {
    fn kind(&self) -> &'static str {
        match self {
            Probe { .. } => "probe",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Probe { origin } | Announce { leader: origin }) = *self;
        Some(origin)
    }
}
