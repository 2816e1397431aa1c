//! What the judge can say.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::scenario::Interruption;
use crate::protocol::Id;

/// Whether a run met its [`Goal`](crate::Goal). Elections are judged on the processes alive at the end.
///
/// `Display` gives the name that the command line prints, such as `no-leader`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The goal was met.
    Ok,
    /// No live process holds itself to be the leader.
    NoLeader,
    /// Several live processes do or, where there are terms, one term had two leaders.
    MultipleLeaders,
    /// One does, but another live process names someone else, or nobody. Under agreement, two
    /// values were decided.
    Disagreement,
    /// All agree on a live leader that should have been the highest or the lowest live id, and is not.
    WrongLeader,
    /// Two processes were in the critical section together.
    Overlap,
    /// A live process asked for the critical section and never got in, or did not make all its
    /// entries.
    Starved,
    /// The run was stopped at a limit.
    Limit,
    /// A handler panicked.
    Panicked,
    /// An [invariant](crate::Invariant) failed. The explanation names it.
    Violated,
    /// A live process has not decided.
    Undecided,
    /// A value was decided that nobody had proposed.
    Invalid,
    /// The branches are no minimum spanning tree.
    WrongTree,
    /// A store accepted a write with a lower fencing number than an earlier one.
    StaleWrite,
    /// No order of a store's operations explains their answers.
    NotLinearizable,
    /// A store's process that can reach a majority gave no answer after the faults were over, or all
    /// such processes refused.
    Unanswered,
    /// Nothing failed, but what was to be judged never happened: nobody entered the lock, say.
    Inconclusive,
}

impl Verdict {
    /// Whether something went wrong, or a limit was reached. A check or a search stops at such a run.
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Ok | Self::Inconclusive)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Which limit gave the verdict [`Verdict::Limit`].
///
/// `Display` gives the name that the command line prints, such as `in-flight`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// A run reached [`max_rounds`](crate::Scenario::max_rounds).
    Rounds,
    /// A run passed [`max_messages`](crate::Scenario::max_messages).
    Messages,
    /// A run had too many timers run out.
    Timeouts,
    /// A run passed [`max_in_flight`](crate::Scenario::max_in_flight).
    InFlight,
    /// A check has more states than it may visit.
    States,
    /// A check ran out of memory.
    Memory,
    /// A check went too many steps deep.
    Depth,
    /// A check found a state from which no run terminates.
    Endless,
    /// So many of a store's operations overlap, or are unknown, that its history cannot be judged.
    History,
    /// An [`Execution`](crate::Execution) has moves left to take.
    Unfinished,
    /// The [`time_limit`](crate::Scenario::time_limit) was reached.
    Time,
    /// A [`Canceller`](crate::Canceller), or Ctrl-C, stopped it.
    Cancelled,
}

impl From<Interruption> for Limit {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Time => Self::Time,
            Interruption::Cancelled => Self::Cancelled,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rounds => "rounds",
            Self::Messages => "messages",
            Self::Timeouts => "timeouts",
            Self::InFlight => "in-flight",
            Self::States => "states",
            Self::Memory => "memory",
            Self::Depth => "depth",
            Self::Endless => "endless",
            Self::History => "history",
            Self::Unfinished => "unfinished",
            Self::Time => "time",
            Self::Cancelled => "cancelled",
        })
    }
}

/// What failed, who, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    pub(crate) explanation: String,
    /// The processes that the failure is about, or the first few thousand of them.
    pub(crate) involved: Vec<Id>,
    /// The round in which it went wrong for good. `None` if only the end shows it.
    pub(crate) moment: Option<u64>,
    pub(crate) limit: Option<Limit>,
}

impl Ruling {
    pub(crate) fn new(verdict: Verdict, explanation: impl Into<String>) -> Self {
        let explanation = explanation.into();
        Self { verdict, explanation, involved: Vec::new(), moment: None, limit: None }
    }

    pub(crate) fn limited(limit: Limit, explanation: String) -> Self {
        Self { limit: Some(limit), ..Self::new(Verdict::Limit, explanation) }
    }

    pub(crate) fn about(self, processes: impl IntoIterator<Item = Id>) -> Self {
        Self { involved: processes.into_iter().take(4096).collect(), ..self }
    }

    pub(crate) fn at(self, round: u64) -> Self {
        Self { moment: Some(round), ..self }
    }
}
