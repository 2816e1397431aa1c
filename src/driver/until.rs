//! How far a run is to go before its caller gets it back.

#[derive(Clone, Copy)]
pub(crate) struct Until {
    /// The last round to run.
    pub(crate) round: u64,
    pub(crate) awaited: Awaited,
}

/// What ends the wait before that round. Each ends it no later than those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Awaited {
    Nothing,
    Leader,
    /// Any round in which a process takes a step.
    Step,
}

impl Until {
    pub(crate) const END: Self = Self::round(u64::MAX);

    pub(crate) const fn round(round: u64) -> Self {
        Self { round, awaited: Awaited::Nothing }
    }
}
