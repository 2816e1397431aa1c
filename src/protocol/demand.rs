//! The work that a store is given.

use std::ops::Range;

use super::Index;

/// What the clients of a store ask of it in one run, and when they may expect answers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demand {
    pub(crate) clients: u32,
    /// The most that each client makes.
    pub(crate) operations: u64,
    pub(crate) keys: u64,
    pub(crate) has_cas: bool,
    /// Whether a program that holds the run is one more client.
    pub(crate) has_holder: bool,
    /// The rounds in which operations are called, in ascending order.
    pub(crate) busy: Vec<Range<u64>>,
    /// How many rounds a client waits for an answer.
    pub(crate) patience: u64,
    /// The rounds whose operations must be answered: the faults are over, and there is time left.
    pub(crate) calm: Range<u64>,
    /// The pairs of processes that a fault parts for good, one way or both, in ascending order.
    pub(crate) parted: Vec<(Index, Index)>,
}

impl Demand {
    /// Any other protocol has the default, with no keys.
    pub(crate) fn is_of_store(&self) -> bool {
        self.keys > 0
    }

    pub(crate) fn is_busy_in(&self, round: u64) -> bool {
        let spell = self.busy.get(self.busy.partition_point(|it| it.end <= round));
        spell.is_some_and(|it| it.start <= round)
    }

    /// No fewer than the clients will make, as each takes a round.
    pub(crate) fn expected_operations(&self) -> u64 {
        let rounds = self.busy.iter().map(|it| it.end - it.start).fold(0, u64::saturating_add);
        self.operations.min(rounds).saturating_mul(self.clients.into())
    }
}
