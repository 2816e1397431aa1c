//! The part of a state that belongs to no single process.

use std::ops::BitOr;

use super::bounds::Bounds;
use crate::protocol::Index;

/// The faults that a run has had so far, and the time.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Globals {
    /// Which arrangement of the ids this is.
    pub(super) order: u32,
    pub(super) crashes: u32,
    pub(super) restarts: u32,
    pub(super) losses: u32,
    pub(super) duplicates: u32,
    /// Counted only if there is a bound.
    pub(super) timeouts: u32,
    /// The processes that have crashed for good.
    pub(super) gone: ProcessSet,
    /// The processes that have crashed and will come back.
    pub(super) away: ProcessSet,
    /// A round begins with its crashes and recoveries, in the order of the processes. Those below
    /// this index have had their chance in this round.
    pub(super) next_to_crash: Index,
    /// Only a timed check counts the rounds. In the others it is always round 0.
    pub(super) round: u64,
    /// Whether a timed check has chosen a crash too close to the horizon to judge how the run ends.
    pub(super) has_late_crash: bool,
}

impl Globals {
    pub(super) fn crash_for_good(&mut self, index: Index) {
        self.crashes += 1;
        self.gone = self.gone | ProcessSet::only(index);
    }

    pub(super) fn crash_for_now(&mut self, index: Index) {
        self.restarts += 1;
        self.away = self.away | ProcessSet::only(index);
    }

    pub(super) fn may_time_out(&self, bounds: &Bounds) -> bool {
        bounds.timeouts.is_none_or(|most| self.timeouts < most)
    }

    pub(super) fn may_crash(&self, bounds: &Bounds) -> bool {
        self.crashes < bounds.crashes || self.restarts < bounds.restarts
    }

    pub(super) fn may_lose(&self, bounds: &Bounds) -> bool {
        self.losses < bounds.losses
    }

    pub(super) fn may_duplicate(&self, bounds: &Bounds) -> bool {
        self.duplicates < bounds.duplicates
    }

    pub(super) fn may_have_fault(&self, bounds: &Bounds) -> bool {
        self.may_crash(bounds) || self.may_lose(bounds) || self.may_duplicate(bounds)
    }
}

/// A set of processes, by index.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct ProcessSet(u32);

impl ProcessSet {
    #[inline]
    pub(super) fn only(index: Index) -> Self {
        Self(1 << index)
    }

    #[inline]
    pub(super) fn contains(self, index: Index) -> bool {
        self.0 >> index & 1 == 1
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub(super) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline]
    pub(super) fn iter(mut self) -> impl Iterator<Item = Index> {
        std::iter::from_fn(move || {
            let index = (!self.is_empty()).then(|| self.0.trailing_zeros())?;
            self.0 &= self.0 - 1;
            Some(index)
        })
    }
}

impl BitOr for ProcessSet {
    type Output = Self;

    #[inline]
    fn bitor(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }
}

impl FromIterator<Index> for ProcessSet {
    fn from_iter<I: IntoIterator<Item = Index>>(indices: I) -> Self {
        indices.into_iter().map(Self::only).fold(Self::default(), Self::bitor)
    }
}
