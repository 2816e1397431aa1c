//! A scenario as plain data. A trace's header stores it, so the names here are a file format.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::protocol::Id;

/// Decides when and where handlers run. Every protocol runs unchanged on all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// One OS thread for each process, crossbeam channels between them, and a barrier that
    /// enforces synchronous rounds.
    #[default]
    Lockstep,
    /// The same threads and channels with no barrier, so the OS decides the order. Whatever is
    /// given in rounds is measured in [ticks](crate::Scenario::tick) of the wall clock.
    Free,
    /// A single thread, for up to 20 million processes. Its events, counts and verdicts are those
    /// of [`Engine::Lockstep`].
    Sim,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Lockstep => "lockstep",
            Self::Free => "free",
            Self::Sim => "sim",
        })
    }
}

/// `None` is an option that was not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) ids: Arc<[Id]>,
    pub(crate) seed: u64,
    pub(crate) initiators: Vec<At>,
    pub(crate) timeout: Option<u64>,
    pub(crate) entries: Option<u64>,
    pub(crate) hold: Option<RangeInclusive<u64>>,
    pub(crate) think: Option<RangeInclusive<u64>>,
    pub(crate) crashes: Vec<At>,
    pub(crate) recoveries: Vec<At>,
    pub(crate) partitions: Vec<Partition>,
    pub(crate) loss: f64,
    pub(crate) duplicate: f64,
    pub(crate) delay: Option<RangeInclusive<u64>>,
    pub(crate) reorder: bool,
    pub(crate) max_rounds: Option<u64>,
    pub(crate) max_messages: Option<u64>,
    pub(crate) tick_nanos: Option<u64>,
}

/// Something that happens to a process in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct At {
    pub(crate) id: Id,
    pub(crate) round: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Partition {
    pub(crate) groups: Vec<Vec<Id>>,
    pub(crate) from: u64,
    /// The round in which it has healed.
    pub(crate) until: Option<u64>,
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.round {
            0 => write!(f, "{}", self.id),
            round => write!(f, "{}@{round}", self.id),
        }
    }
}

impl Partition {
    pub(crate) fn groups_text(&self) -> String {
        self.groups.iter().map(|group| commas(group)).collect::<Vec<_>>().join("/")
    }
}

fn commas<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |value: Option<u64>| value.map(|value| value.to_string());
        let chance = |value: f64| (value != 0.0).then(|| value.to_string());
        let range = |range: &Option<RangeInclusive<u64>>| match range.clone()?.into_inner() {
            (least, most) if least == most => Some(least.to_string()),
            (least, most) => Some(format!("{least}..{most}")),
        };
        let mut flags = vec![
            ("seed", number(Some(self.seed).filter(|&seed| seed != 0))),
            ("initiators", Some(commas(&self.initiators)).filter(|list| !list.is_empty())),
            ("timeout", number(self.timeout)),
            ("entries", number(self.entries)),
            ("hold", range(&self.hold)),
            ("think", range(&self.think)),
            ("max-rounds", number(self.max_rounds)),
            ("max-messages", number(self.max_messages)),
            ("tick", self.tick_nanos.map(|nanos| (nanos as f64 / 1e6).to_string())),
        ];
        flags.extend(self.crashes.iter().map(|at| ("crash", Some(at.to_string()))));
        flags.extend(self.recoveries.iter().map(|at| ("recover", Some(at.to_string()))));
        flags.extend(self.partitions.iter().map(|cut| {
            let until = number(cut.until).unwrap_or_default();
            ("partition", Some(format!("{}@{}..{until}", cut.groups_text(), cut.from)))
        }));
        flags.push(("loss", chance(self.loss)));
        flags.push(("duplicate", chance(self.duplicate)));
        flags.push(("delay", range(&self.delay)));

        write!(f, "--ids {}", commas(&self.ids))?;
        for (flag, value) in flags {
            if let Some(value) = value {
                write!(f, " --{flag} {value}")?;
            }
        }
        f.write_str(if self.reorder { " --reorder" } else { "" })
    }
}
