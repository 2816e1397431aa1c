//! What a driver has to tell the monitor.

use crate::model::event::Event;
use crate::model::judge::Observation;
use crate::protocol::Index;

/// What has happened since the monitor was last told.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) observations: Vec<(Index, Observation)>,
    pub(crate) events: Vec<(Index, Event)>,
    pub(crate) panic: Option<(Index, String)>,
    pub(crate) sent: u64,
    pub(crate) timeouts: u64,
    pub(crate) steps: u64,
    /// The packets that have reached their receiver's node, less those that the network has copied.
    pub(crate) arrived: i64,
}

impl Batch {
    /// Of several panics in one round every engine reports the same: the first in ring order.
    pub(super) fn note_panic(&mut self, panic: (Index, String)) {
        self.panic = self.panic.take().into_iter().chain([panic]).min();
    }

    /// Moves all of `other` here.
    #[inline]
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        self.sent += std::mem::take(&mut other.sent);
        self.timeouts += std::mem::take(&mut other.timeouts);
        self.steps += std::mem::take(&mut other.steps);
        self.arrived += std::mem::take(&mut other.arrived);
        if !other.observations.is_empty() || !other.events.is_empty() || other.panic.is_some() {
            self.absorb_lists(other);
        }
    }

    fn absorb_lists(&mut self, other: &mut Self) {
        self.observations.append(&mut other.observations);
        self.events.append(&mut other.events);
        if let Some(panic) = other.panic.take() {
            self.note_panic(panic);
        }
    }
}
