use std::fmt;

use serde::{Deserialize, Serialize};

use super::lease::{Lease, LeaseMessage, Leasing, Timer};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Protocol,
};

/// A [`Lease`] with fencing numbers, which Chubby calls sequencers (Burrows, 2006).
///
/// Each new holder of the lease gets a higher number. Every R rounds a leader sends the store a
/// `write` with its number, and the store refuses one below the highest that it has seen. Two
/// processes may still believe that they lead, but the older one can no longer overwrite the work
/// of the newer. It takes the options of [`Lease`].
///
/// ```
/// use ringleader::{Scenario, Verdict, election::FencedLease};
///
/// let report = Scenario::new(1..=3).pause(1, 20..80).run(FencedLease::new)?;
/// assert_eq!(report.verdict(), Verdict::Ok);
/// assert!(report.overlap_rounds() > Some(0));
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct FencedLease {
    lease: Lease,
    /// At the store, in stable storage: the highest number in any write.
    highest: u64,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FencedMessage {
    Lease(LeaseMessage),
    Write { number: u64 },
}
use FencedMessage::Write;

impl FencedLease {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { lease: Lease::new(id), highest: 0 }
    }
}

impl Leasing for FencedLease {}

impl Protocol for FencedLease {
    const NAME: &'static str = "fenced-lease";
    const GOAL: Goal = Goal::FencedWrites;
    const FEATURES: Features = Lease::FEATURES;
    type Topology = Complete;
    type Message = FencedMessage;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.lease.on_start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: FencedMessage) {
        match message {
            FencedMessage::Lease(message) => self.lease.on_message(cx, from, message),
            Write { number } if number < self.highest => cx.mark(Mark::Refused),
            Write { number } => {
                self.highest = number;
                cx.output(Output::Accept(number));
            }
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        if let (Timer::Retry, Some(number)) = (timer, self.lease.number()) {
            cx.send(cx.highest(), Write { number });
        }
        self.lease.on_timeout(cx, timer);
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { lease: self.lease.stable()?, highest: self.highest })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let mut values = self.lease.show();
        values.extend(self.lease.number().map(|number| ("number", number.to_string())));
        values.extend(self.lease.is_store().then(|| ("highest number", self.highest.to_string())));
        values
    }

    fn validate(ids: &[Id]) -> Result<(), String> {
        Lease::validate(ids)
    }
}

impl From<LeaseMessage> for FencedMessage {
    fn from(message: LeaseMessage) -> Self {
        Self::Lease(message)
    }
}

impl fmt::Debug for FencedMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lease(message) => message.fmt(f),
            Write { number } => write!(f, "Write (number {number})"),
        }
    }
}

impl Message for FencedMessage {
    fn kind(&self) -> &'static str {
        match self {
            Self::Lease(message) => message.kind(),
            Write { .. } => "write",
        }
    }
}

impl FencedLease {
    pub(crate) const ABOUT: About = About {
        summary: "A lease whose store refuses the writes of an older leader",
        assumes: "fencing assumes that the store (the highest id) keeps its numbers over a crash",
        cost: |case| Cost::new("2(n - 1) + 1 for each retry period", 2.0 * case.n() - 1.0),
    };
}
