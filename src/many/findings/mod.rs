//! What a search or a check has found.

mod cost;
mod reached;

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use crate::base::error::Error;
use crate::model::judge::{Limit, Verdict};
use crate::model::report::Report;
use crate::model::scenario::Scenario;
pub use cost::ExactCost;
pub(crate) use reached::Reached;

/// Where a check stops a chain of states that never ends, such as a queue that only grows.
pub(crate) const MAX_DEPTH: u32 = 10_000;

/// What a [`Search`](crate::Search) or a `Check` found. `Display` tells a failure's story, so a test can say
/// `assert_eq!(findings.verdict(), Verdict::Ok, "{findings}")`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Findings {
    pub(crate) explored: u64,
    /// What was explored: "states" or "seeds".
    pub(crate) unit: &'static str,
    pub(crate) outcome: Outcome,
    pub(crate) reached: Reached,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "check"), allow(dead_code, reason = "a search proves nothing"))]
pub(crate) enum Outcome {
    /// By every seed of a search.
    Passed {
        chaos_for: Option<u64>,
    },
    Proved {
        ends: Option<Ends>,
        assumptions: Vec<String>,
        cost: Option<Box<ExactCost>>,
    },
    Failed(Box<Failure>),
    CutShort {
        limit: Limit,
        could_reduce: bool,
    },
}

/// Whether the runs that a complete check has seen terminate. `Display` gives the name that
/// `--json` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ends {
    /// No state can come twice in a run.
    Always,
    /// A run can go round a cycle, but it can terminate from every state. So it ends if every
    /// order and every random choice keeps some probability.
    AlmostSurely,
    /// There is a state from which no run terminates.
    No,
}

impl fmt::Display for Ends {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Always => "always",
            Self::AlmostSurely => "almost-surely",
            Self::No => "no",
        })
    }
}

impl Findings {
    /// The failure's verdict; else [`Verdict::Limit`] if it was cut short; else
    /// [`Verdict::Inconclusive`] if no run reached the goal, or a
    /// [`sometimes`](crate::Invariant::sometimes) claim was never met; else [`Verdict::Ok`].
    pub fn verdict(&self) -> Verdict {
        match &self.outcome {
            _ if self.reached.missing.is_some() => Verdict::Inconclusive,
            Outcome::Passed { .. } | Outcome::Proved { .. } => Verdict::Ok,
            Outcome::Failed(failure) => failure.report.verdict(),
            Outcome::CutShort { .. } => Verdict::Limit,
        }
    }

    /// With [`Verdict::Limit`], which one.
    pub fn limit(&self) -> Option<Limit> {
        match &self.outcome {
            Outcome::Passed { .. } | Outcome::Proved { .. } => None,
            Outcome::Failed(failure) => failure.report.limit(),
            Outcome::CutShort { limit, .. } => Some(*limit),
        }
    }

    /// After a complete check, whether runs terminate. `None` if that was not shown, as when the
    /// bound on timeouts cut some of them short.
    pub fn ends(&self) -> Option<Ends> {
        match &self.outcome {
            Outcome::Proved { ends, .. } => *ends,
            _ => (self.limit() == Some(Limit::Endless)).then_some(Ends::No),
        }
    }

    /// What a check's `ok` rests on, in plain words. It says nothing of a run outside them.
    pub fn assumptions(&self) -> &[String] {
        if let Outcome::Proved { assumptions, .. } = &self.outcome { assumptions } else { &[] }
    }

    /// After a search with chaos that found no failure, the round by which its faults had healed, apart
    /// from those that last.
    pub fn chaos_for(&self) -> Option<u64> {
        if let Outcome::Passed { chaos_for } = self.outcome { chaos_for } else { None }
    }

    /// What the protocol costs in messages, if a check was asked for that and has followed every run
    /// to its end.
    pub fn cost(&self) -> Option<&ExactCost> {
        if let Outcome::Proved { cost, .. } = &self.outcome { cost.as_deref() } else { None }
    }

    /// What a pass is worth: each thing of interest, such as "the leader changed", with the number of
    /// a search's runs or a check's states in which it happened. The protocol's
    /// [`sometimes`](crate::Invariant::sometimes) claims come last. It is empty after a failure or a limit.
    pub fn reached(&self) -> impl Iterator<Item = (&str, u64)> {
        self.reached.counts.iter().map(|(name, count)| (&**name, *count))
    }

    /// The distinct states that a check visited, or the seeds that a search tried.
    pub fn explored(&self) -> u64 {
        self.explored
    }

    /// Whether all the states, or all the seeds, were seen. The only failure that this goes with is
    /// [`Limit::Endless`].
    pub fn is_complete(&self) -> bool {
        !self.verdict().is_failure() || self.limit() == Some(Limit::Endless)
    }

    /// The failure, if one was found.
    pub fn failure(&self) -> Option<&Failure> {
        if let Outcome::Failed(failure) = &self.outcome { Some(failure) } else { None }
    }

    /// The verdict, and why.
    pub(crate) fn headline(&self) -> String {
        let Self { explored, unit, outcome, reached } = self;
        if let Some(aim) = &reached.missing {
            return format!("inconclusive: nothing failed, but no run {aim}");
        }
        match outcome {
            Outcome::Passed { .. } | Outcome::Proved { .. } => {
                format!("ok: no failure in all {explored} {unit}")
            }
            Outcome::Failed(failure) => failure.report.to_string(),
            Outcome::CutShort { limit, could_reduce } => {
                let why = match (limit, could_reduce) {
                    (Limit::Depth, _) => {
                        &format!("a run goes on past {MAX_DEPTH} steps, with ever new states")
                    }
                    (Limit::Time, _) => "the time that `time_limit` allows is up",
                    (Limit::Cancelled, _) => "it was cancelled",
                    (Limit::Memory, true) => "memory ran short; try `reduce`",
                    (Limit::Memory, false) => "memory ran short",
                    (_, true) => "there are more; try `reduce`, or raise `max_states`",
                    (_, false) => "there are more; raise `max_states`",
                };
                format!("limit: no failure in the first {explored} {unit}, but {why}")
            }
        }
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        match &self.outcome {
            Outcome::Passed { chaos_for } => chaos_for
                .map_or(Ok(()), |round| write!(f, ", whose faults had healed by round {round}")),
            Outcome::CutShort { .. } => Ok(()),
            Outcome::Failed(failure) => write!(f, "\n{}", failure.story),
            Outcome::Proved { ends, assumptions, cost } => {
                let ends = match ends {
                    Some(Ends::Always) => ", and every run ends",
                    Some(_) => ", and a run ends almost surely",
                    None => "",
                };
                f.write_str(ends)?;
                cost.iter().try_for_each(|cost| write!(f, "\n{cost}"))?;
                f.write_str("\nThis assumes that")?;
                assumptions.iter().try_for_each(|line| write!(f, "\n  - {line}"))
            }
        }
    }
}

/// One run that goes wrong.
#[derive(Clone)]
pub struct Failure {
    pub(crate) scenario: Scenario,
    pub(crate) unshrunk: Option<Scenario>,
    pub(crate) report: Report,
    pub(crate) story: String,
    pub(crate) record: Arc<Record>,
}

/// Runs a failure again, into a trace.
pub(crate) type Record = dyn Fn(&mut (dyn Write + Send)) -> Result<Report, Error> + Send + Sync;

impl Failure {
    /// After a search, the shrunk scenario, which fails when run. After a check, the scenario
    /// with the ids in the order that failed, and any crash in round 0; only the trace holds the
    /// schedule.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// After a search, the scenario of the seed that failed, before it was shrunk.
    pub fn unshrunk(&self) -> Option<&Scenario> {
        self.unshrunk.as_ref()
    }

    /// The report of the run.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The run as numbered lines. A long one has its middle left out.
    pub fn story(&self) -> &str {
        &self.story
    }

    /// Writes the run's trace, for [`Trace`](crate::Trace) to replay or draw.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn record(&self, mut writer: impl Write + Send) -> Result<(), Error> {
        (self.record)(&mut writer).map(drop)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Failure({}, in {})", self.report, self.scenario)
    }
}

/// The scenario as it is run many times over: a hook with side effects must not come along.
pub(crate) fn without_hooks(scenario: &Scenario) -> Scenario {
    Scenario { on_output: None, on_progress: None, ..scenario.clone() }
}
