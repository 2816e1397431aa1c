//! The first and the last line of a trace. Between them stands one `Event` a line.

use serde::{Deserialize, Serialize};

use crate::event::Stop;
use crate::protocol::Goal;
use crate::scenario::{Engine, Settings};

pub(super) const FORMAT: &str = "ringleader-trace";
pub(super) const VERSION: u64 = 1;

/// The part of the header that every version will have.
#[derive(Serialize, Deserialize)]
pub(super) struct Stamp {
    pub(super) format: String,
    pub(super) version: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    pub(super) stamp: Stamp,
    pub(crate) algorithm: String,
    pub(crate) topology: Shape,
    pub(crate) goal: Goal,
    /// `None` when a check chose the schedule.
    pub(crate) engine: Option<Engine>,
    /// As it was in force, so that a later change of the default does not change the run.
    pub(super) timeout_rounds: u64,
    pub(crate) scenario: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shape {
    Ring,
    Complete,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Footer {
    pub(super) event: End,
    /// How many lines stand between the header and this one.
    pub(super) events: u64,
    pub(super) stop: Stop,
    pub(crate) verdict: String,
    pub(crate) explanation: String,
    pub(super) elapsed_nanos: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum End {
    End,
}
