//! What came of many runs of a search, added up over cores and ranks.

use super::trial::{Grade, Trial};
use crate::model::scenario::Interruption;

/// The attempts `from`, `from + stride` and so on, below `until`.
#[derive(Clone, Copy)]
pub(crate) struct Attempts {
    pub(crate) from: u64,
    pub(crate) until: u64,
    pub(crate) stride: u64,
}

#[derive(Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tally {
    /// The lowest attempt that fails. If there is one, the counts depend on the number of cores.
    pub(super) first_failure: Option<u64>,
    /// Those that came to their end.
    pub(super) runs: u64,
    pub(super) has_pass: bool,
    pub(super) interruption: Option<Interruption>,
    /// Whether the time ran out in a run that had taken most of it, and that might never have ended.
    pub(super) has_stalled: bool,
    /// In how many runs each of the [`Trial`]'s lists of these names said yes.
    pub(super) reached: Vec<u64>,
    pub(super) struck: Vec<u64>,
    pub(super) claims: Vec<u64>,
}

impl Tally {
    pub(super) fn count(&mut self, trial: &Trial) {
        self.runs += 1;
        self.has_pass |= trial.result == Grade::Passed;
        add(&mut self.reached, &trial.reached);
        add(&mut self.struck, &trial.struck);
        add(&mut self.claims, &trial.claims);
    }

    pub(crate) fn plus(mut self, other: Self) -> Self {
        self.first_failure = self.first_failure.into_iter().chain(other.first_failure).min();
        self.runs += other.runs;
        self.has_pass |= other.has_pass;
        self.interruption = self.interruption.max(other.interruption);
        self.has_stalled |= other.has_stalled;
        add(&mut self.reached, &other.reached);
        add(&mut self.struck, &other.struck);
        add(&mut self.claims, &other.claims);
        self
    }

    /// Whether no further attempt is to be made.
    #[cfg(feature = "mpi")]
    pub(crate) fn is_final(&self) -> bool {
        self.first_failure.is_some() || self.interruption.is_some()
    }
}

fn add<T: Copy + Into<u64>>(sums: &mut Vec<u64>, more: &[T]) {
    sums.resize(sums.len().max(more.len()), 0);
    sums.iter_mut().zip(more).for_each(|(sum, &it)| *sum += it.into());
}
