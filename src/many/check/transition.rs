//! One move of a check: which process takes it, and what it does.

use super::local::RunningTimer;
use crate::protocol::{Index, TimerKind};

/// A move: something that can happen next, and the process that it happens to.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub(super) index: Index,
    pub(super) action: Action,
}

/// A message is known by its place in the process's inbox.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Deliver(usize),
    Lose(usize),
    Duplicate(usize),
    /// The message does not arrive in this round.
    Delay(usize),
    /// The message arrives at a paused process.
    Hold(usize),
    Timeout {
        place: u32,
        kind: TimerKind,
    },
    /// The process follows the next line of its script.
    Script,
    /// A client hands it the request with this number.
    Request(u32),
    CrashForGood,
    CrashForNow,
    Recover {
        is_start_due: bool,
    },
    /// This many rounds pass for everyone, so the index means nothing.
    Wait(u64),
}

impl Action {
    pub(super) fn timeout(RunningTimer { place, kind, .. }: RunningTimer) -> Self {
        Self::Timeout { place, kind }
    }

    /// A fault need never happen, so termination must not depend on one.
    #[inline]
    pub(super) fn is_fault(self) -> bool {
        matches!(self, Self::Lose(_) | Self::Duplicate(_) | Self::CrashForGood | Self::CrashForNow)
    }
}
