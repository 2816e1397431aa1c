//! What `compare` measured.

use std::borrow::Cow;
use std::fmt::{self, Display};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::outages::Outages;
use super::statistics::Statistics;
use crate::cli::input::numbers;
use crate::model::judge::Spec;
use crate::model::report::words::thousands;
use crate::model::scenario::Pace;
use crate::protocol::Cost;
use crate::{AllOrders, Limit, Report, Verdict};

/// What is measured in each run.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Figure {
    Messages,
    Rounds,
    MessagesPerEntry,
    Wait,
    Handoff,
    Phases,
    ElectedRound,
    Terms,
    Overlap,
    Leaderless,
    Succeeded,
    Refused,
    Unknown,
    Latency,
    MessagesPerOperation,
    Failures,
    #[value(skip)]
    Textbook,
}

const FIGURES_A_RUN: usize = Figure::Textbook as usize + 1;

impl Figure {
    /// Whether it is a number of rounds.
    pub fn is_time(self) -> bool {
        use Figure::{ElectedRound, Handoff, Latency, Leaderless, Overlap, Rounds, Wait};
        matches!(self, Rounds | Wait | Handoff | ElectedRound | Overlap | Leaderless | Latency)
    }

    /// What a plot calls it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Messages | Self::Textbook => "messages",
            Self::Rounds => "rounds",
            Self::MessagesPerEntry => "messages an entry",
            Self::Wait => "rounds of waiting for an entry",
            Self::Handoff => "rounds for a handoff",
            Self::Phases => "phases",
            Self::ElectedRound => "round of the election",
            Self::Terms => "terms",
            Self::Overlap => "rounds with two or more leaders",
            Self::Leaderless => "rounds without a leader",
            Self::Succeeded => "operations that succeed",
            Self::Refused => "operations that are refused",
            Self::Unknown => "operations without an answer",
            Self::Latency => "rounds for an operation",
            Self::MessagesPerOperation => "messages an operation",
            Self::Failures => "share of runs that fail",
        }
    }
}

/// What is kept of one run.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    verdict: Verdict,
    is_cut_short: bool,
    formula: Cow<'static, str>,
    /// By `Figure`.
    figures: [Option<f64>; FIGURES_A_RUN],
    outages: Outages,
}

impl Sample {
    pub fn of(report: &Report, cost: Option<Cost>) -> Self {
        let whole = |number: Option<u64>| number.map(|it| it as f64);
        let is_store = Spec::of(report.goal()).is_store;
        let operations = |outcome| whole(is_store.then(|| report.operations(outcome)));
        let figures = [
            whole(Some(report.messages())),
            whole(report.rounds()),
            report.messages_per_entry(),
            report.waits().map(|it| it.mean()),
            report.handoffs().map(|it| it.mean()),
            whole(Some(report.phases().len() as u64).filter(|&phases| phases > 0)),
            whole(report.elected_round()),
            whole(report.terms()),
            whole(report.overlap_rounds()),
            whole(report.leaderless_rounds()),
            operations("ok"),
            operations("refused"),
            operations("unknown"),
            report.latency().map(|it| it.mean()),
            report.messages_per_operation(),
            Some(f64::from(report.verdict() != Verdict::Ok)),
            cost.map(|it| it.messages).filter(|it| it.is_finite()),
        ];
        Self {
            verdict: report.verdict(),
            is_cut_short: report.is_cut_short(),
            formula: cost.map_or("", |it| it.formula).into(),
            figures,
            outages: Outages::of(report),
        }
    }
}

/// What any number of runs come to. It does not grow with their number.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs {
    pub count: usize,
    /// Whether any was stopped before its end.
    pub is_cut_short: bool,
    first_failure: Option<Verdict>,
    formula: Cow<'static, str>,
    /// By `Figure`.
    figures: [Statistics; FIGURES_A_RUN],
    pub outages: Outages,
}

impl Runs {
    pub fn add(&mut self, samples: &[Sample]) {
        if let (0, Some(first)) = (self.count, samples.first()) {
            self.formula = first.formula.clone();
        }
        self.count += samples.len();
        samples.iter().for_each(|it| self.outages.merge(&it.outages));
        self.is_cut_short |= samples.iter().any(|it| it.is_cut_short);
        let failure = samples.iter().map(|it| it.verdict).find(|&it| it != Verdict::Ok);
        self.first_failure = self.first_failure.or(failure);
        for (figure, statistics) in self.figures.iter_mut().enumerate() {
            statistics.add(samples.iter().filter_map(|sample| sample.figures[figure]));
        }
    }

    pub fn merge(&mut self, later: &Self) {
        if self.count == 0 {
            self.formula = later.formula.clone();
        }
        self.count += later.count;
        self.outages.merge(&later.outages);
        self.is_cut_short |= later.is_cut_short;
        self.first_failure = self.first_failure.or(later.first_failure);
        for (statistics, more) in self.figures.iter_mut().zip(&later.figures) {
            statistics.merge(more);
        }
    }
}

/// A flag, with the value that it has in one row.
#[derive(Clone, PartialEq)]
pub struct Setting {
    pub flag: &'static str,
    /// As a run takes it, such as `1=0.5@20..`. A switch has none.
    pub text: String,
    /// The part of that which a list may give, such as `0.5`.
    pub value: String,
    /// The text with an x for the value, if it has more than that: `1=x@20..`.
    pub pattern: String,
    /// What a plot calls the value.
    pub meaning: String,
    /// Whether it comes from a list of several.
    pub is_listed: bool,
}

impl Setting {
    pub fn new(flag: &'static str, value: impl Display) -> Self {
        let value = value.to_string();
        Self {
            flag,
            text: value.clone(),
            value,
            pattern: String::new(),
            meaning: format!("--{flag}"),
            is_listed: false,
        }
    }

    pub fn switch(flag: &'static str) -> Self {
        Self::new(flag, "")
    }

    /// The value as a number. A range of delays gives its longest, and a time its rounds.
    pub fn number(&self) -> Option<f64> {
        let value = self.value.rsplit("..").next()?.trim();
        value.parse().ok().or_else(|| Some(numbers::shift(value).ok()? as f64))
    }
}

/// `flag=text`, or the flag alone for a switch.
impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.flag, if self.text.is_empty() { "" } else { "=" }, self.text)
    }
}

pub fn joined<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> String {
    Vec::from_iter(settings.into_iter().map(Setting::to_string)).join(" ")
}

/// A run's ids, as `--ids` takes them.
pub fn ids(report: &Report) -> String {
    Vec::from_iter(report.processes().iter().map(|it| it.id().to_string())).join(",")
}

/// All that was measured.
pub struct Comparison {
    /// Those that have at least one run.
    pub rows: Vec<Row>,
    /// How many runs all the rows were to have.
    planned: u64,
    /// What stopped it before it had made them.
    pub limit: Option<Limit>,
}

impl Comparison {
    pub fn new(mut rows: Vec<Row>, limit: Option<Limit>) -> Self {
        let planned = rows.iter().map(|row| row.planned).sum();
        rows.retain(|row| row.runs.count > 0);
        Self { rows, planned, limit }
    }

    /// That of the first row that is not ok.
    pub fn verdict(&self) -> Verdict {
        let failure = self.rows.iter().map(Row::verdict).find(|&it| it != Verdict::Ok);
        failure.or(self.limit.map(|_| Verdict::Limit)).unwrap_or(Verdict::Ok)
    }

    pub fn explanation(&self) -> String {
        let made = thousands(self.rows.iter().map(|row| row.runs.count as u64).sum());
        let failed = thousands(self.rows.iter().map(Row::failures).sum());
        let how = match self.limit {
            None => return format!("{failed} of {made} runs failed"),
            Some(Limit::Time) => "stopped at the time limit",
            Some(_) => "cancelled",
        };
        let planned = thousands(self.planned);
        format!("{how} after {made} of {planned} runs, of which {failed} failed")
    }
}

/// The runs of one case.
pub struct Row {
    pub algorithm: &'static str,
    /// A lock's formula is for one entry.
    pub is_lock: bool,
    pub options: Vec<Setting>,
    /// The faults, the timeout, the initiators and the length of the run.
    pub conditions: Vec<Setting>,
    pub shape: String,
    pub order: String,
    pub nodes: usize,
    pub pace: Pace,
    /// How many runs it is to have. It has fewer if the comparison was stopped.
    pub planned: u64,
    pub runs: Runs,
    /// With `--order all`.
    pub all_orders: Option<AllOrders>,
}

impl Row {
    /// The first that is not ok, if any.
    pub fn verdict(&self) -> Verdict {
        let otherwise = if self.is_whole() { Verdict::Ok } else { Verdict::Limit };
        self.runs.first_failure.unwrap_or(otherwise)
    }

    pub fn is_whole(&self) -> bool {
        self.runs.count as u64 == self.planned
    }

    pub fn formula(&self) -> &str {
        &self.runs.formula
    }

    /// All the flags that a plot can have along its axis, in the order in which it prefers them.
    pub fn settings(&self) -> Vec<Setting> {
        let nodes = Setting { meaning: "processes".into(), ..Setting::new("nodes", self.nodes) };
        [&[nodes], &self.conditions[..], &self.options].concat()
    }

    /// Of a flag that is repeated, the first that has a list.
    pub fn setting(&self, flag: &str) -> Option<Setting> {
        self.settings().into_iter().filter(|it| it.flag == flag).min_by_key(|it| !it.is_listed)
    }

    /// Whether it has every arrangement, and nothing in them was random or cut short.
    pub fn is_exact(&self) -> bool {
        self.all_orders.as_ref().is_some_and(AllOrders::is_exact)
    }

    pub fn failures(&self) -> u64 {
        self.statistics(Figure::Failures).sum() as u64
    }

    fn statistics(&self, figure: Figure) -> &Statistics {
        &self.runs.figures[figure as usize]
    }

    /// The least and the most.
    pub fn extremes(&self, figure: Figure) -> Option<(f64, f64)> {
        self.statistics(figure).extremes()
    }

    /// The same, of a figure that every run has and that is a whole number.
    pub fn whole_extremes(&self, figure: Figure) -> (u64, u64) {
        self.extremes(figure).map_or((0, 0), |(least, most)| (least as u64, most as u64))
    }

    pub fn mean(&self, figure: Figure) -> Option<f64> {
        self.statistics(figure).mean()
    }

    /// Half the width of the mean's 95% confidence interval. It is 0 if nothing was sampled.
    pub fn margin(&self, figure: Figure) -> Option<f64> {
        match &self.all_orders {
            // The arrangements that come first are no fair sample.
            Some(_) if !self.is_whole() => None,
            Some(all) if !all.is_random() => self.mean(figure).map(|_| 0.0),
            _ => self.statistics(figure).margin(),
        }
    }

    /// The formula differs between runs only where the seed chooses the graph.
    pub fn textbook(&self) -> Option<f64> {
        let (least, most) = self.extremes(Figure::Textbook)?;
        if least == most { Some(least) } else { self.mean(Figure::Textbook) }
    }
}
