//! What `check` or `search` found, for people and as JSON.

use serde_json::{Value, json};

use super::summary::{Rows, count, explanation, layout, notes, verdict_rows};
use crate::front::catalog::Entry;
use crate::{Findings, Goal, Verdict};

pub struct Exploration<'a> {
    pub entry: &'a Entry,
    /// As the scenario has turned it.
    pub goal: Goal,
    pub nodes: usize,
    pub links: Option<u64>,
    pub findings: &'a Findings,
    pub seconds: f64,
    pub account: Account,
}

/// The part that is one command's own.
pub struct Account {
    pub command: &'static str,
    /// Such as "5 seeds".
    pub explored: String,
    /// What to say if there is no failure to tell of.
    pub verdict: String,
    /// These follow the verdict.
    pub rows: Rows,
    /// These join the JSON object.
    pub fields: Vec<(&'static str, Value)>,
}

impl Exploration<'_> {
    /// The verdict, and all that follows it.
    fn rows(&self) -> Rows {
        let verdict = match self.findings.failure() {
            Some(failure) => verdict_rows(self.entry, failure.report()),
            None => vec![("verdict", self.account.verdict.clone())],
        };
        [verdict, self.reached(), self.account.rows.clone()].concat()
    }

    fn reached(&self) -> Rows {
        let width =
            self.findings.reached().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let unit = if self.account.command == "check" { "state" } else { "run" };
        let line = |(name, times)| {
            format!("{name:width$}  in {}", count(times, unit, &format!("{unit}s")))
        };
        let labels = std::iter::once("reached").chain(std::iter::repeat(""));
        labels.zip(self.findings.reached().map(line)).collect()
    }

    pub fn summary(self) -> String {
        let Account { command, explored, .. } = &self.account;
        let (name, nodes) = (self.entry.name(), count(self.nodes as u64, "process", "processes"));
        let title = format!("{command} of {name} on {nodes} ({explored}, {:.3} s)", self.seconds);
        layout(&title, &self.rows(), self.findings.failure().map_or("", |it| it.story()))
    }

    /// Scripts depend on these names.
    pub fn json(self) -> String {
        let verdict = &self.account.verdict;
        let explanation = match self.findings.failure() {
            Some(failure) => explanation(failure.report()),
            None => verdict.split_once(": ").map_or(&**verdict, |(_, why)| why).into(),
        };
        let mut fields = vec![
            ("algorithm", json!(self.entry.name())),
            ("goal", json!(self.goal)),
            ("explanation", json!(explanation)),
            ("notes", json!(notes(&self.rows()))),
            ("nodes", json!(self.nodes)),
            ("verdict", json!(self.findings.verdict().to_string())),
            ("elapsed_seconds", json!(self.seconds)),
        ];
        fields.extend(self.account.fields);
        if matches!(self.findings.verdict(), Verdict::Ok | Verdict::Inconclusive) {
            fields.push(("reached", self.findings.reached().collect()));
        }
        fields.extend(self.links.map(|links| ("links", json!(links))));
        fields.extend(self.findings.limit().map(|limit| ("limit", json!(limit.to_string()))));
        if let Some(failure) = self.findings.failure() {
            fields.push(("story", failure.story().lines().map(str::trim).collect()));
        }
        Value::from_iter(fields).to_string()
    }
}
