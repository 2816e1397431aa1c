use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Mark, Message, Order, Output, Port, Protocol, Ring,
};

/// LeLann, Chang and Roberts: from 2n - 1 to n(n + 1)/2 probes on a one-way ring.
///
/// Everyone sends a `probe` with its id to the right, forwards a larger id and swallows a
/// smaller one. The process that gets its own id back has won, and sends an `announce` lap.
#[derive(Clone, Debug, Hash)]
pub struct Lcr {
    id: Id,
    /// Of its own id and those that it has forwarded.
    best: Id,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LcrMessage {
    Probe { origin: Id },
    Announce { leader: Id },
}
use LcrMessage::{Announce, Probe};

impl Lcr {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, best: id }
    }
}

impl Protocol for Lcr {
    const NAME: &'static str = "lcr";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.ranked().wakeable().always_ends();
    type Topology = Ring;
    type Message = LcrMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.send(Port::Right, Probe { origin: self.id });
    }

    /// A sleeper sends on the better of the id that woke it and its own.
    fn wake(&mut self, cx: &mut Context<'_, Self>, from: Port, message: LcrMessage) {
        cx.mark(Mark::Candidate);
        self.receive(cx, from, message);
        if self.best == self.id {
            self.start(cx);
        } else {
            cx.mark(Mark::Beaten { id: self.id, by: self.best });
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, message: LcrMessage) {
        match message {
            Probe { origin } if cx.rank(origin) < cx.rank(self.id) => cx.mark(Mark::Swallowed),
            Probe { origin } if origin != self.id => {
                self.best = std::cmp::max_by_key(self.best, origin, |&id| cx.rank(id));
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

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("best seen", self.best.to_string())]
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

impl Lcr {
    pub(crate) const ABOUT: About = About {
        summary: "LeLann-Chang-Roberts: probes go one way, and larger ids swallow them",
        assumes: "LCR assumes no failures: no process crashes and no message is lost",
        cost: |case| match (case.n(), case.order()) {
            (n, Some(Order::Ascending)) => Cost::new("3n - 1", 3.0 * n - 1.0),
            (n, Some(Order::Random)) => {
                let harmonic: f64 = (1..=n as u64).map(|k| 1.0 / k as f64).sum();
                Cost::new("n H(n) + n on average", n * harmonic + n)
            }
            (n, _) => Cost::new("<= n(n + 1)/2 + n", n * (n + 1.0) / 2.0 + n),
        },
    };
}
