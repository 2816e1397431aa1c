//! What a report says of a store's operations.

use super::{Call, Durations, Report};

impl Report {
    /// With [`Goal::Linearizable`](crate::Goal::Linearizable), every operation in the order of the calls.
    pub fn history(&self) -> &[Call] {
        &self.outcome.history
    }

    /// The times from call to return of the operations that succeeded, if any did.
    pub fn latency(&self) -> Option<Durations> {
        let mut latency = None;
        for call in self.history().iter().filter(|it| it.answer.is_some()) {
            Durations::include(&mut latency, call.returned? - call.called);
        }
        latency
    }

    /// How many operations had this [outcome](Call::outcome).
    pub(crate) fn operations(&self, outcome: &str) -> u64 {
        self.history().iter().filter(|it| it.outcome() == outcome).count() as u64
    }

    /// All the run's messages, for each operation that succeeded.
    pub(crate) fn messages_per_operation(&self) -> Option<f64> {
        let succeeded = self.operations("ok");
        (succeeded > 0).then(|| self.messages() as f64 / succeeded as f64)
    }
}
