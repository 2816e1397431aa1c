//! A scenario as plain data. A trace's header stores it, so the names here are a file format.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fault::{Aimed, At, Fault, LEADER, Partition, commas};
use super::shape::Shape;
use crate::protocol::{Argument, Id, LinkKind, Names};

/// Which end of the ids an election favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Wins {
    /// The highest live id.
    Highest,
    /// The lowest live id.
    Lowest,
}

impl fmt::Display for Wins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `None` is an option that was not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) ids: Arc<[Id]>,
    pub(crate) seed: u64,
    pub(crate) initiators: Vec<At>,
    pub(crate) timeout: Option<u64>,
    pub(crate) entries: Option<u64>,
    pub(crate) hold: Option<RangeInclusive<u64>>,
    pub(crate) think: Option<RangeInclusive<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) clients: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) operations: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) keys: Option<u64>,
    pub(crate) loss: f64,
    pub(crate) duplicate: f64,
    pub(crate) delay: Option<RangeInclusive<u64>>,
    pub(crate) reorder: bool,
    pub(crate) max_rounds: Option<u64>,
    pub(crate) max_messages: Option<u64>,
    pub(crate) tick_nanos: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) round_nanos: Option<u64>,
    pub(crate) shape: Option<Shape>,
    pub(crate) links: Option<Arc<[(Id, Id)]>>,
    /// One for each of the `links`.
    pub(crate) weights: Option<Arc<[f64]>>,
    /// Why a file's weights could not be read. It stops only a protocol that needs them.
    #[serde(skip)]
    pub(crate) weight_error: Option<Arc<str>>,
    pub(crate) names: Names,
    pub(crate) wins: Option<Wins>,
    pub(crate) diameter: Option<u64>,
    pub(crate) run_for: Option<u64>,
    pub(crate) max_in_flight: Option<u64>,
    pub(crate) amnesia: bool,
    /// Whether a timed check chooses the delays and the random values, in place of the seed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) timed: bool,
    /// Whether a check chooses each length of `hold` and `think`, in place of the seed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) draws_lengths: bool,
    /// In the trace of a check's failure: the check's own flags, for a picture's heading.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) bounds: String,
    pub(crate) options: BTreeMap<String, Argument>,
    pub(crate) faults: Vec<Fault>,
    /// The faults on the leader that a run has settled. Those that struck are among the `faults` too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) aimed: Vec<Aimed>,
    /// Format 1 gave these three kinds a list each. They are empty except in a trace's header.
    pub(crate) crashes: Vec<At>,
    pub(crate) recoveries: Vec<At>,
    pub(crate) partitions: Vec<Partition>,
}

impl Settings {
    /// As a header has them.
    pub(crate) fn stored(&self) -> Self {
        let mut stored = Self { faults: Vec::new(), ..self.clone() };
        for fault in self.faults.iter().cloned() {
            match fault {
                Fault::Crash(at) => stored.crashes.push(at),
                Fault::Recover(at) => stored.recoveries.push(at),
                Fault::Partition(partition) => stored.partitions.push(partition),
                other => stored.faults.push(other),
            }
        }
        stored
    }

    /// Undoes [`stored`](Self::stored), which leaves the faults in the order of their kinds.
    pub(crate) fn loaded(mut self) -> Self {
        let mut faults = Vec::from_iter(self.crashes.drain(..).map(Fault::Crash));
        faults.extend(self.recoveries.drain(..).map(Fault::Recover));
        faults.extend(self.partitions.drain(..).map(Fault::Partition));
        faults.append(&mut self.faults);
        Self { faults, ..self }
    }

    /// Whether a protocol of this topology is on a graph, and not just on its ring or among its members.
    pub(crate) fn is_graph_for(&self, topology: LinkKind) -> bool {
        topology == LinkKind::Graph || self.shape.is_some() || self.links.is_some()
    }

    /// The weight of the link at this place among the `links`.
    pub(crate) fn weight(&self, place: usize) -> Option<f64> {
        self.weights.as_ref()?.get(place).copied()
    }

    /// The same scenario with other ids. A process that gets none is left out, with all that
    /// mentions it.
    pub(crate) fn renumbered(&self, new_id: &dyn Fn(Id) -> Option<Id>) -> Self {
        let link = |&(a, b): &(Id, Id)| Some((new_id(a)?, new_id(b)?));
        let links = self.links.as_deref().unwrap_or_default();
        let weights = |all: &Arc<[f64]>| {
            links.iter().zip(&**all).filter_map(|(it, &weight)| link(it).map(|_| weight)).collect()
        };
        let initiator = |at: &At| Some(At { id: new_id(at.id)?, ..*at });
        let names = self.names.0.iter().filter_map(|(&id, name)| Some((new_id(id)?, name.clone())));
        let in_fault = |id| if id == LEADER { Some(id) } else { new_id(id) };
        Self {
            ids: self.ids.iter().filter_map(|&id| new_id(id)).collect(),
            links: self.links.as_ref().map(|links| links.iter().filter_map(link).collect()),
            weights: self.weights.as_ref().map(weights),
            names: names_from(names.collect()),
            initiators: self.initiators.iter().filter_map(initiator).collect(),
            faults: self.faults.iter().filter_map(|fault| fault.renamed(&in_fault)).collect(),
            ..self.clone()
        }
    }

    #[cfg(feature = "check")]
    pub(crate) fn crashes_or_pauses(&self, process: Id) -> bool {
        self.faults.iter().any(|fault| {
            matches!(*fault, Fault::Crash(At { id, .. }) | Fault::Pause { id, .. } if id == process)
        })
    }

    pub(crate) fn has_recovery(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault, Fault::Recover(_)))
    }

    /// The round after which nothing more is scheduled.
    pub(crate) fn last_scheduled(&self) -> u64 {
        let ends = self.faults.iter().map(|fault| fault.moments()[1]);
        ends.chain(self.initiators.iter().map(|at| at.round)).max().unwrap_or(0)
    }
}

/// A map sorts what it collects, and that sort is compiled anew for each type of iterator.
pub(super) fn names_from(names: Vec<(Id, String)>) -> Names {
    Names(Arc::new(BTreeMap::from_iter(names)))
}

/// As flags for the command line.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let chance = |value: f64| (value != 0.0).then(|| value.to_string());
        let switch = |is_on: bool| is_on.then(String::new);
        let range = |range: &Option<RangeInclusive<u64>>| match range.clone()?.into_inner() {
            (least, most) if least == most => Some(least.to_string()),
            (least, most) => Some(format!("{least}..{most}")),
        };
        let links = self.links.as_deref().filter(|links| !links.is_empty()).map(|links| {
            let link = |(place, (a, b)): (usize, &(Id, Id))| match self.weight(place) {
                Some(weight) => format!("{a}-{b}:{weight}"),
                None => format!("{a}-{b}"),
            };
            commas(&Vec::from_iter(links.iter().enumerate().map(link)))
        });
        let mut flags = vec![
            ("shape", text(self.shape)),
            ("links", links),
            ("seed", text(Some(self.seed).filter(|&seed| seed != 0))),
            ("wins", text(self.wins)),
            ("diameter", text(self.diameter)),
            ("initiators", Some(commas(&self.initiators)).filter(|list| !list.is_empty())),
            ("round", self.pace().time(1)),
            ("timeout", text(self.timeout)),
            ("entries", text(self.entries)),
            ("hold", range(&self.hold)),
            ("think", range(&self.think)),
            ("clients", text(self.clients)),
            ("operations", text(self.operations)),
            ("keys", text(self.keys)),
            ("run-for", text(self.run_for)),
            ("max-rounds", text(self.max_rounds)),
            ("max-messages", text(self.max_messages)),
            ("max-in-flight", text(self.max_in_flight)),
            ("tick", text(self.tick_nanos.map(|nanos| nanos as f64 / 1e6))),
        ];
        flags.extend(self.options.iter().map(|(name, &argument)| match argument {
            Argument::Switch(is_on) => (&**name, switch(is_on)),
            Argument::Number(number) => (&**name, text(Some(number))),
        }));
        let faults = self.stored().loaded().faults;
        flags.extend(faults.iter().map(Fault::flag).map(|(flag, value)| (flag, Some(value))));
        flags.extend([
            ("amnesia", switch(self.amnesia)),
            ("loss", chance(self.loss)),
            ("duplicate", chance(self.duplicate)),
            ("delay", range(&self.delay)),
            ("reorder", switch(self.reorder)),
        ]);

        write!(f, "--ids {}", commas(&self.ids))?;
        flags.into_iter().try_for_each(|(flag, value)| match value.as_deref() {
            None => Ok(()),
            Some("") => write!(f, " --{flag}"),
            Some(value) => write!(f, " --{flag} {value}"),
        })
    }
}
