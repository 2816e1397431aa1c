//! Passing a message round a ring past crashed members, for both ring re-elections.
//!
//! Each hop is answered by an `ack`. Without one in time, the sender tries the next member.

use std::fmt::{self, Debug};

use serde::{Deserialize, Serialize};

use crate::protocol::{Complete, Context, Id, Message, Protocol};

#[derive(Clone, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hop<L> {
    Lap(L),
    Ack(L),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wait<L> {
    /// For this member to acknowledge this message.
    Ack(Id, L),
    /// For the election to end. A message dies with a member that acknowledged it and crashed
    /// before it had found a live successor, and only this timer notices.
    Outcome,
}

/// A protocol whose messages `L` go round the ring.
pub(super) trait Relayed<L>:
    Protocol<Topology = Complete, Message = Hop<L>, Timer = Wait<L>>
{
}

impl<L, P: Protocol<Topology = Complete, Message = Hop<L>, Timer = Wait<L>>> Relayed<L> for P {}

/// Sends `lap` to the member after `member`.
pub(super) fn pass_beyond<L: Clone>(cx: &mut Context<'_, impl Relayed<L>>, member: Id, lap: L) {
    let next = cx.right_of(member);
    cx.send(next, Hop::Lap(lap.clone()));
    cx.set_timer(Wait::Ack(next, lap), cx.timeout_rounds());
}

/// Sends or takes the `ack`, and returns what there is to act on.
pub(super) fn accept<L: Clone>(
    cx: &mut Context<'_, impl Relayed<L>>,
    from: Id,
    hop: Hop<L>,
) -> Option<L> {
    match hop {
        Hop::Lap(lap) => {
            cx.send(from, Hop::Ack(lap.clone()));
            Some(lap)
        }
        Hop::Ack(lap) => {
            cx.cancel_timer(Wait::Ack(from, lap));
            None
        }
    }
}

/// Waits as long as `laps` laps can take if every hop times out.
pub(super) fn await_outcome<L>(cx: &mut Context<'_, impl Relayed<L>>, laps: u64) {
    let hops = laps * (cx.members().len() as u64 + 1);
    cx.set_timer(Wait::Outcome, cx.timeout_rounds().saturating_mul(hops));
}

impl<L: Debug> Debug for Hop<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lap(lap) => lap.fmt(f),
            Self::Ack(_) => f.write_str("Ack"),
        }
    }
}

impl<L: Message> Message for Hop<L> {
    fn kind(&self) -> &'static str {
        match self {
            Self::Lap(lap) => lap.kind(),
            Self::Ack(_) => "ack",
        }
    }

    fn origin(&self) -> Option<Id> {
        if let Self::Lap(lap) = self { lap.origin() } else { None }
    }
}
