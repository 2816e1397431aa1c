//! The faults that a scenario schedules, as one list. Traces store it, so the names are a format.
//!
//! One that strikes a process takes effect through `script`, one that strikes links through
//! `network`, and one that strikes a clock through `Clocks`.
//! Everything else, such as shrinking and printing, goes by the methods here.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::protocol::Id;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Fault {
    Crash(At),
    Recover(At),
    Partition(Partition),
    Cut { from: Id, to: Id, one_way: bool, rounds: Span },
    Pause { id: Id, rounds: Span },
    Drift { id: Id, rate: f64, rounds: Span },
    Jump { id: Id, by: i64, round: u64 },
    LinkDelay { link: Link, delay: RangeInclusive<u64>, rounds: Span },
    LinkLoss { link: Link, probability: f64, rounds: Span },
}

/// In place of an id in a fault: whoever leads when the fault begins.
///
/// If nobody leads then, the fault waits for the next leader, and lasts as long as it would have. In
/// [`recover`](super::Scenario::recover) it means the process that the latest such crash has struck.
/// A run in which the fault never strikes is [`Inconclusive`](crate::Verdict::Inconclusive) at best.
///
/// ```
/// use ringleader::{LEADER, Scenario, election::Raft};
///
/// let report = Scenario::new(1..=5).crash(LEADER, 100).recover(LEADER, 200).run(Raft::new)?;
/// assert_eq!((report.leader_changes(), report.outages().len()), (Some(1), 1));
/// # Ok::<(), ringleader::Error>(())
/// ```
pub const LEADER: Id = u64::MAX - 0x1EAD;

/// What became of a fault on the leader. Traces store it, so the names are a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Aimed {
    pub(crate) asked: Fault,
    /// `None` if nobody led, or if it could not strike the one who did.
    pub(crate) struck: Option<Fault>,
}

/// The messages that a [`link_delay`](super::Scenario::link_delay) or a
/// [`link_loss`](super::Scenario::link_loss) strikes. `Display` gives the command line's spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Link {
    /// `A-B`: those between two processes, both ways.
    Between(Id, Id),
    /// `A>B`: those from the first to the second.
    OneWay(Id, Id),
    /// `A-*`: all that a process sends or receives.
    AllOf(Id),
    /// `A>*`: all that it sends.
    AllFrom(Id),
    /// `*>A`: all that it receives.
    AllTo(Id),
}

impl Link {
    pub(super) fn carries(self, from: Id, to: Id) -> bool {
        match self {
            Self::Between(a, b) => (a, b) == (from, to) || (a, b) == (to, from),
            Self::OneWay(a, b) => (a, b) == (from, to),
            Self::AllOf(id) => id == from || id == to,
            Self::AllFrom(id) => id == from,
            Self::AllTo(id) => id == to,
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Between(a, b) => write!(f, "{a}-{b}"),
            Self::OneWay(a, b) => write!(f, "{a}>{b}"),
            Self::AllOf(id) => write!(f, "{id}-*"),
            Self::AllFrom(id) => write!(f, "{id}>*"),
            Self::AllTo(id) => write!(f, "*>{id}"),
        }
    }
}

/// Something that happens to a process in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct At {
    pub(crate) id: Id,
    pub(crate) round: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Partition {
    pub(crate) groups: Vec<Vec<Id>>,
    pub(crate) from: u64,
    pub(crate) until: Option<u64>,
}

/// The rounds for which a fault lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Span {
    pub(crate) from: u64,
    /// The round in which it has healed.
    pub(crate) until: Option<u64>,
}

impl Fault {
    /// Its flag on the command line, and that flag's value.
    pub(crate) fn flag(&self) -> (&'static str, String) {
        let (flag, value) = self.flag_with_ids();
        (flag, value.replace(&LEADER.to_string(), "leader"))
    }

    fn flag_with_ids(&self) -> (&'static str, String) {
        match self {
            Self::Crash(at) => ("crash", at.to_string()),
            Self::Recover(at) => ("recover", at.to_string()),
            Self::Partition(it) => ("partition", format!("{}@{}", it.groups_text(), it.rounds())),
            Self::Cut { from, to, one_way, rounds } => {
                (if *one_way { "one-way-cut" } else { "cut" }, format!("{from}-{to}@{rounds}"))
            }
            Self::Pause { id, rounds } => ("pause", format!("{id}@{rounds}")),
            Self::Drift { id, rate, rounds } => ("drift", format!("{id}={rate}@{rounds}")),
            Self::Jump { id, by, round } => ("jump", format!("{id}={by:+}@{round}")),
            Self::LinkDelay { link, delay, rounds } => {
                ("link-delay", format!("{link}={}..{}@{rounds}", delay.start(), delay.end()))
            }
            Self::LinkLoss { link, probability, rounds } => {
                ("link-loss", format!("{link}={probability}@{rounds}"))
            }
        }
    }

    /// The same fault under other names. `None` if a process that it needs has none.
    pub(crate) fn renamed(&self, name: &dyn Fn(Id) -> Option<Id>) -> Option<Self> {
        let mut fault = self.clone();
        match &mut fault {
            Self::Crash(At { id, .. })
            | Self::Recover(At { id, .. })
            | Self::Pause { id, .. }
            | Self::Drift { id, .. }
            | Self::Jump { id, .. } => {
                *id = name(*id)?;
            }
            Self::Cut { from, to, .. } => (*from, *to) = (name(*from)?, name(*to)?),
            Self::LinkDelay { link, .. } | Self::LinkLoss { link, .. } => match link {
                Link::Between(a, b) | Link::OneWay(a, b) => (*a, *b) = (name(*a)?, name(*b)?),
                Link::AllOf(id) | Link::AllFrom(id) | Link::AllTo(id) => *id = name(*id)?,
            },
            Self::Partition(Partition { groups, .. }) => {
                groups.iter_mut().for_each(|ids| *ids = ids.drain(..).filter_map(name).collect());
                groups.retain(|group| !group.is_empty());
            }
        }
        Some(fault)
    }

    /// Whether [`LEADER`] stands for one of its processes.
    pub(crate) fn is_on_leader(&self) -> bool {
        match self {
            Self::Crash(at) | Self::Recover(at) => at.id == LEADER,
            Self::Pause { id, .. } | Self::Drift { id, .. } | Self::Jump { id, .. } => {
                *id == LEADER
            }
            Self::Cut { from, to, .. } => *from == LEADER || *to == LEADER,
            Self::LinkDelay { link, .. } | Self::LinkLoss { link, .. } => match *link {
                Link::Between(a, b) | Link::OneWay(a, b) => a == LEADER || b == LEADER,
                Link::AllOf(id) | Link::AllFrom(id) | Link::AllTo(id) => id == LEADER,
            },
            Self::Partition(it) => it.groups.iter().any(|group| group.contains(&LEADER)),
        }
    }

    /// The only fault that means anything without a clock.
    pub(crate) fn is_initial_crash(&self) -> bool {
        matches!(self, Self::Crash(at) if at.round == 0)
    }

    /// The round in which it begins.
    pub(crate) fn begins(&self) -> u64 {
        self.moments()[0]
    }

    /// The first and the last round that it names. They differ only if it heals.
    pub(crate) fn moments(&self) -> [u64; 2] {
        let Span { from, until } = match *self {
            Self::Crash(at) | Self::Recover(at) => Span::new(at.round..),
            Self::Jump { round, .. } => Span::new(round..),
            Self::Partition(ref partition) => partition.rounds(),
            Self::Cut { rounds, .. }
            | Self::Drift { rounds, .. }
            | Self::LinkDelay { rounds, .. }
            | Self::LinkLoss { rounds, .. }
            | Self::Pause { rounds, .. } => rounds,
        };
        [from, until.unwrap_or(from)]
    }

    /// The round in which it has healed, if it is of a kind that lasts.
    pub(crate) fn end(&mut self) -> Option<&mut Option<u64>> {
        self.first_and_last().1
    }

    /// Moves each round that it names.
    pub(crate) fn reschedule(&mut self, new_round: &dyn Fn(u64) -> u64) {
        let (first, last) = self.first_and_last();
        *first = new_round(*first);
        if let Some(Some(last)) = last {
            *last = new_round(*last);
        }
    }

    fn first_and_last(&mut self) -> (&mut u64, Option<&mut Option<u64>>) {
        match self {
            Self::Crash(at) | Self::Recover(at) => (&mut at.round, None),
            Self::Jump { round, .. } => (round, None),
            Self::Partition(Partition { from, until, .. })
            | Self::Cut { rounds: Span { from, until }, .. }
            | Self::Drift { rounds: Span { from, until }, .. }
            | Self::LinkDelay { rounds: Span { from, until }, .. }
            | Self::LinkLoss { rounds: Span { from, until }, .. }
            | Self::Pause { rounds: Span { from, until }, .. } => (from, Some(until)),
        }
    }
}

impl Partition {
    pub(crate) fn rounds(&self) -> Span {
        Span { from: self.from, until: self.until }
    }

    pub(crate) fn groups_text(&self) -> String {
        self.groups.iter().map(|group| commas(group)).collect::<Vec<_>>().join("/")
    }
}

impl Span {
    pub(crate) fn new(rounds: impl RangeBounds<u64>) -> Self {
        let from = match rounds.start_bound() {
            Bound::Included(&round) => round,
            Bound::Excluded(&round) => round.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let until = match rounds.end_bound() {
            Bound::Included(&round) => round.checked_add(1),
            Bound::Excluded(&round) => Some(round),
            Bound::Unbounded => None,
        };
        Self { from, until }
    }

    pub(crate) fn range(self) -> Range<u64> {
        self.from..self.until.unwrap_or(u64::MAX)
    }
}

pub(super) fn commas<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.round {
            0 => write!(f, "{}", self.id),
            round => write!(f, "{}@{round}", self.id),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..", self.from)?;
        self.until.map_or(Ok(()), |until| write!(f, "{until}"))
    }
}
