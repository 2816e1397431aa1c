//! A report as data: what `Report` serialises to, and `--json` prints. Scripts depend on these names.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::model::judge::Spec;
use crate::model::report::{self, Report};
use crate::protocol::{Goal, Id};

/// It has the fields of the program's `--json`, apart from the `notes` on an algorithm.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields::of(self).serialize(serializer)
    }
}

#[derive(Serialize)]
pub(crate) struct Fields<'a> {
    algorithm: &'a str,
    goal: Goal,
    engine: String,
    nodes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranks: Option<usize>,
    seed: u64,
    verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<String>,
    pub(crate) explanation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) notes: Option<Vec<String>>,
    /// The fields of the goal.
    #[serde(flatten)]
    outcome: BTreeMap<&'a str, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    results: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    names: &'a BTreeMap<Id, String>,
    rounds: Option<u64>,
    messages: u64,
    dropped: u64,
    duplicated: u64,
    in_flight: u64,
    sent: BTreeMap<&'a str, u64>,
    delivered: BTreeMap<&'a str, u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    phases: Vec<Phase>,
    elapsed_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) story: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
struct Phase {
    phase: u32,
    candidates: u64,
    messages: u64,
}

impl<'a> Fields<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let by_kind = |count: fn(&Report, &str) -> u64| {
            report
                .kinds()
                .map(|kind| (kind, count(report, kind)))
                .filter(|&(_, count)| count > 0)
                .collect()
        };
        let phase = |it: &report::Phase| Phase {
            phase: it.number(),
            candidates: it.candidates(),
            messages: it.messages(),
        };
        Self {
            algorithm: report.algorithm(),
            goal: report.goal(),
            engine: report.engine_name(),
            nodes: report.processes().len(),
            seed: report.seed(),
            verdict: report.verdict().to_string(),
            links: report.links(),
            ranks: report.ranks(),
            limit: report.limit().map(|limit| limit.to_string()),
            explanation: report.explanation().into(),
            notes: None,
            outcome: (Spec::of(report.goal()).fields)(report).into_iter().collect(),
            results: report.results().iter().map(|(name, value)| (&**name, &**value)).collect(),
            names: &report.names.0,
            rounds: report.rounds(),
            messages: report.messages(),
            dropped: report.dropped(),
            duplicated: report.duplicated(),
            in_flight: report.in_flight(),
            sent: by_kind(Report::sent),
            delivered: by_kind(Report::delivered),
            phases: report.phases().iter().map(phase).collect(),
            elapsed_seconds: report.elapsed().as_secs_f64(),
            story: None,
        }
    }
}
