//! The part of a report that depends on the goal.

use super::Call;
use crate::protocol::Id;

/// Each goal fills in what it knows. [`Report`](super::Report) documents the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) leader: Option<Id>,
    pub(crate) peak_leaders: usize,
    pub(crate) elected_round: Option<u64>,
    pub(crate) overlap_rounds: Option<u64>,
    pub(crate) leaderless_rounds: Option<u64>,
    pub(crate) outages: Vec<u64>,
    /// Whether the last of them was not over when the run ended.
    pub(crate) ends_in_outage: bool,
    pub(crate) terms: Option<u64>,
    pub(crate) leader_changes: Option<u64>,
    pub(crate) waits: Option<Durations>,
    pub(crate) handoffs: Option<Durations>,
    pub(crate) decided: Option<u64>,
    pub(crate) history: Vec<Call>,
    /// The links, and their total weight.
    pub(crate) tree: Option<(Vec<(Id, Id)>, f64)>,
}

/// A summary of lengths of time, in rounds, or in ticks on [`Engine::Free`](crate::Engine::Free).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Durations {
    count: u64,
    total: u128,
    longest: u64,
}

impl Durations {
    /// The mean.
    pub fn mean(&self) -> f64 {
        self.total as f64 / self.count as f64
    }

    /// The longest.
    pub fn longest(&self) -> u64 {
        self.longest
    }

    pub(crate) fn include(so_far: &mut Option<Self>, rounds: u64) {
        let summary = so_far.get_or_insert(Self { count: 0, total: 0, longest: 0 });
        summary.count += 1;
        summary.total += u128::from(rounds);
        summary.longest = summary.longest.max(rounds);
    }
}
