//! The first and the last line of a trace. Between them stands one `Event` a line.

use serde::{Deserialize, Serialize};

use crate::model::event::Stop;
use crate::model::judge::Rules;
use crate::model::scenario::{Clock, Engine, Settings};
use crate::protocol::{Goal, LinkKind};

pub(super) const FORMAT: &str = "ringleader-trace";
pub(super) const VERSION: u64 = 4;

/// The part of the header that every version will have.
#[derive(Deserialize)]
pub(super) struct Stamp {
    pub(super) version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Header {
    pub(super) format: String,
    pub(crate) version: u64,
    pub(crate) algorithm: String,
    pub(crate) topology: LinkKind,
    pub(crate) goal: Goal,
    /// `None` when a check chose the schedule.
    pub(crate) engine: Option<Engine>,
    /// These three as they were in force, so that a later change of a default does not change the run.
    pub(crate) timeout_rounds: u64,
    #[serde(default)]
    pub(super) run_for: Option<u64>,
    #[serde(default)]
    pub(super) servers: u32,
    pub(crate) scenario: Settings,
}

impl Header {
    pub(crate) fn clock(&self) -> Clock {
        let is_timed_check = self.engine.is_none() && self.scenario.timed;
        if is_timed_check { Clock::Rounds } else { Clock::of(self.engine) }
    }

    pub(super) fn rules(&self) -> Rules {
        // The release that wrote format 1 did not hold a lock to its entries.
        let entries = if self.version == 1 { 0 } else { self.scenario.entries.unwrap_or(1) };
        let pace = self.scenario.pace().on(self.clock());
        Rules { goal: self.goal, clock: self.clock(), pace, entries, servers: self.servers }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Footer {
    pub(super) event: End,
    /// How many lines stand between the header and this one.
    pub(super) events: u64,
    pub(crate) stop: Stop,
    pub(crate) verdict: String,
    pub(crate) explanation: String,
    pub(super) elapsed_nanos: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) ranks: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum End {
    End,
}
