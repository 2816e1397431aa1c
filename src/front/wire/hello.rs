//! A program's first line, in which it says what it is.

use std::collections::HashSet;
use std::num::NonZero;

use serde::{Deserialize, Serialize};

use super::values::{excerpt, kept};
use crate::front::catalog::Facts;
use crate::protocol::{Description, Features, Goal, LinkKind, Parameter};

const VERSION: u64 = 1;

pub(super) struct Hello {
    pub(super) description: Description,
    pub(super) facts: Facts,
    pub(super) invariants: Vec<Claim>,
    /// The claims that must hold at some moment of a check or a search.
    pub(super) sometimes: Vec<Claim>,
    pub(super) features: Vec<Feature>,
    handles: Vec<Extra>,
}

/// An invariant, which the program judges when it is asked to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Claim {
    pub(super) name: String,
    #[serde(default)]
    pub(super) at_end: bool,
    #[serde(default)]
    sometimes: bool,
}

/// The events that a program gets only if it has asked for them.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Extra {
    Wake,
    Crash,
    Results,
    Validate,
    Cost,
    Key,
    Shared,
    /// No event, but a further field of each request for a handler.
    Answers,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
pub(super) struct FirstLine {
    ringleader: u64,
    name: String,
    goal: Goal,
    topology: LinkKind,
    #[serde(default)]
    features: Vec<Feature>,
    #[serde(default)]
    options: Vec<OptionLine>,
    #[serde(default)]
    invariants: Vec<Claim>,
    #[serde(default)]
    handles: Vec<Extra>,
    assumes: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Feature {
    Initiated,
    KnowsSize,
    KnowsDiameter,
    KnowsTree,
    KnowsWeights,
    ReadsClock,
    Wakeable,
    StartsEveryone,
    Ranked,
    NoTimeouts,
    /// As a Rust protocol whose `Timer` is `Infallible`.
    NoTimers,
    AlwaysEnds,
    Servers(u32),
    ServersFrom(String),
    TimeoutRoundTrips(NonZero<u64>),
    RunsForTimeouts(u64),
    Operations(Vec<OperationName>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum OperationName {
    Read,
    Write,
    Cas,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OptionLine {
    name: String,
    #[serde(default)]
    help: String,
    #[serde(default)]
    switch: bool,
    placeholder: Option<String>,
    #[serde(default)]
    least: u64,
    most: Option<u64>,
    /// Its default, if it is a length of time.
    length: Option<u64>,
}

impl Hello {
    /// The error completes "the program ...".
    pub(super) fn new(line: FirstLine) -> Result<Self, String> {
        if line.ringleader != VERSION {
            let theirs = line.ringleader;
            return Err(format!("speaks version {theirs} of the wire, and this is {VERSION}"));
        }
        let mut names = HashSet::new();
        if let Some(claim) = line.invariants.iter().find(|claim| !names.insert(&claim.name)) {
            let name = excerpt(claim.name.as_bytes());
            return Err(format!("has two invariants called {name}; give each a name of its own"));
        }
        if let Some(claim) = line.invariants.iter().find(|claim| claim.at_end && claim.sometimes) {
            let name = excerpt(claim.name.as_bytes());
            return Err(format!(
                "gives the invariant {name} both at_end and sometimes; choose one"
            ));
        }
        let (mut parameters, mut lengths) = (Vec::new(), Vec::new());
        for option in &line.options {
            let parameter = option.parameter()?;
            parameters.push(parameter);
            lengths.extend(option.length.map(|default| (parameter, default)));
        }
        // A description holds its lists for good, as it does those of a protocol in Rust.
        let features = Features::NONE.parameters(parameters.leak()).lengths(lengths.leak());
        let description = Description {
            name: kept(&line.name)?,
            goal: line.goal,
            is_initiated: line.features.contains(&Feature::Initiated),
            topology: line.topology,
            features: line.features.iter().try_fold(features, |all, one| one.add_to(all))?,
            has_invariants: !line.invariants.iter().all(|claim| claim.sometimes),
        };
        let assumptions = line.assumes.as_deref().map(kept).transpose()?;
        let facts = Facts { assumptions, ..Facts::default() };
        let FirstLine { invariants, features, handles, .. } = line;
        let (sometimes, invariants) = invariants.into_iter().partition(|claim| claim.sometimes);
        Ok(Self { description, facts, invariants, sometimes, features, handles })
    }

    pub(super) fn may_set_timers(&self) -> bool {
        !self.features.contains(&Feature::NoTimers)
    }

    pub(super) fn handles(&self, event: Extra) -> bool {
        self.handles.contains(&event)
    }
}

impl Feature {
    /// Whether it gives a program nothing that it would not have anyway.
    pub(super) fn is_only_a_promise(&self) -> bool {
        matches!(self, Self::NoTimeouts | Self::NoTimers | Self::AlwaysEnds)
    }

    fn add_to(&self, features: Features) -> Result<Features, String> {
        Ok(match *self {
            Self::Initiated => features,
            Self::KnowsSize => features.knows_size(),
            Self::KnowsDiameter => features.knows_diameter(),
            Self::KnowsTree => features.knows_tree(),
            Self::KnowsWeights => features.knows_weights(),
            Self::ReadsClock => features.reads_clock(),
            Self::Wakeable => features.wakeable(),
            Self::StartsEveryone => features.starts_everyone(),
            Self::Ranked => features.ranked(),
            Self::NoTimeouts | Self::NoTimers => features.no_timeouts(),
            Self::AlwaysEnds => features.always_ends(),
            Self::Servers(servers) => features.servers(servers),
            Self::ServersFrom(ref name) => {
                let is_it = |it: &&Parameter| it.name == name && it.number.is_some();
                let option = features.parameters.iter().find(is_it).ok_or_else(|| {
                    format!("takes its servers from {name:?}, which is no option with a number")
                })?;
                features.servers_from(*option)
            }
            Self::TimeoutRoundTrips(round_trips) => features.timeout_round_trips(round_trips.get()),
            Self::Operations(ref names) => {
                use OperationName::{Cas, Read, Write};
                match [Read, Write, Cas].map(|name| names.contains(&name)) {
                    [true, true, true] => features,
                    [true, true, false] => features.no_cas(),
                    _ => return Err("must have \"read\" and \"write\" among its operations".into()),
                }
            }
            Self::RunsForTimeouts(timeouts) => features.runs_for_timeouts(timeouts),
        })
    }
}

impl OptionLine {
    fn parameter(&self) -> Result<Parameter, String> {
        let (name, help) = (kept(&self.name)?, kept(&self.help)?);
        let range = self.least..=self.most.unwrap_or(u64::MAX);
        if self.switch && (self.length.is_some() || range != (0..=u64::MAX)) {
            return Err(format!("gives the switch {name} a range or a length"));
        } else if range.is_empty() {
            return Err(format!("gives the option {name} a range that runs backwards"));
        }
        let placeholder = kept(self.placeholder.as_deref().unwrap_or("N"))?;
        Ok(match self.switch {
            true => Parameter::switch(name, help),
            false => Parameter::number(name, placeholder, range, help),
        })
    }
}
