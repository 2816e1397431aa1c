//! A message on its way.

use serde::{Deserialize, Serialize};

use super::{Index, Payload, Port, Route};

/// Every packet reaches its receiver's node, which delivers or drops it.
#[derive(Clone)]
pub(crate) struct Packet {
    pub(crate) from: Index,
    pub(crate) to: Index,
    /// Where it arrives.
    pub(crate) port: Port,
    /// Set if the network has already decided to drop it.
    pub(crate) dropped: Option<DropCause>,
    /// How many messages the sender had sent before.
    pub(crate) number: u64,
    pub(crate) message: Payload,
}

/// A message as traces know it: by its sender, and its number. Its copies have the same one.
pub(crate) type MessageId = (Index, u64);

impl Packet {
    /// The way that it came, as its receiver sees it.
    #[inline]
    pub(crate) fn route(&self) -> Route {
        Route { peer: self.from, port: self.port }
    }

    pub(crate) fn id(&self) -> MessageId {
        (self.from, self.number)
    }
}

/// A packet and the round in which it is due.
pub(crate) type DuePacket = (u64, Packet);

/// Packets by the port at which they arrive, in the order in which they were sent. It is boxed,
/// because on `sim` it changes hands three times a round.
pub(crate) type Mail = Box<[Vec<Packet>; 2]>;

/// The names are in traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DropCause {
    Loss,
    Partition,
    Crash,
    Cut,
}

impl DropCause {
    /// Completes "the message ...".
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Loss => "was lost",
            Self::Partition => "was cut off by a partition",
            Self::Crash => "reached a crashed process",
            Self::Cut => "met a cut link",
        }
    }
}
