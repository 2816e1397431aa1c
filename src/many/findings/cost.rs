//! What a check has found a protocol to cost.
#![cfg_attr(not(feature = "check"), allow(dead_code, reason = "only a check works it out"))]

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use super::Record;
use crate::base::error::Error;
use crate::model::report::Report;
use crate::model::report::words::thousands;

/// The numbers of messages that a protocol sends, over all the runs within a check's
/// [assumptions](super::Findings::assumptions). `Display` gives them in a sentence.
///
/// The expectations are means over the protocol's random choices, to at least nine digits. A
/// schedule may react to the choices that have been made, but does not know those to come.
#[derive(Clone)]
pub struct ExactCost {
    pub(crate) least: u64,
    pub(crate) expected_least: f64,
    pub(crate) expected_most: Option<f64>,
    pub(crate) costliest: Option<(Report, Arc<Record>)>,
}

impl ExactCost {
    /// The fewest messages in any run.
    pub fn least(&self) -> u64 {
        self.least
    }

    /// The most messages in any run, or `None` if there is no bound.
    pub fn most(&self) -> Option<u64> {
        self.costliest().map(Report::messages)
    }

    /// The expected number under the kindest schedule.
    pub fn expected_least(&self) -> f64 {
        self.expected_least
    }

    /// The expected number under the worst schedule, or `None` if there is no bound.
    pub fn expected_most(&self) -> Option<f64> {
        self.expected_most
    }

    /// The report of a run that sends the [`most`](Self::most) messages, if there is one.
    pub fn costliest(&self) -> Option<&Report> {
        self.costliest.as_ref().map(|(report, _)| report)
    }

    /// Writes that run's trace, for [`Trace`](crate::Trace) to replay or draw.
    ///
    /// # Errors
    ///
    /// If no run is the costliest, or the writer fails.
    pub fn record_costliest(&self, mut writer: impl Write + Send) -> Result<(), Error> {
        let none = || Error::invalid("no run is the costliest, as the messages have no bound");
        self.costliest.as_ref().ok_or_else(none)?.1(&mut writer).map(drop)
    }

    /// Such as "from 12 to 13".
    pub(crate) fn range_text(&self) -> String {
        let least = thousands(self.least);
        match self.most() {
            None => format!("at least {least}, with no upper bound"),
            Some(most) if most == self.least => format!("{least} in every run"),
            Some(most) => format!("from {least} to {}", thousands(most)),
        }
    }

    /// Such as "9 under every schedule".
    pub(crate) fn expectation_text(&self) -> String {
        let ten_digits = |value: f64| format!("{value:.9e}").parse().unwrap_or(value);
        let (least, most) = (ten_digits(self.expected_least), self.expected_most.map(ten_digits));
        match most {
            None => format!("{least} under the kindest schedule, with no bound under the worst"),
            Some(most) if most == least => format!("{least} under every schedule"),
            Some(most) => {
                format!("from {least} under the kindest schedule to {most} under the worst")
            }
        }
    }
}

impl fmt::Display for ExactCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "messages: {}; expected: {}", self.range_text(), self.expectation_text())
    }
}

impl fmt::Debug for ExactCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ExactCost({self})")
    }
}
