//! Distributed election and mutual-exclusion algorithms on real threads.
mod draw;
pub mod election;
mod engine;
mod error;
mod event;
mod explore;
pub mod mutex;
mod node;
mod protocol;
mod report;
mod scenario;
mod trace;
mod view;

pub use error::Error;
#[cfg(feature = "check")]
pub use explore::Check;
pub use explore::{Failure, Findings, Search};
pub use protocol::{Complete, Context, Goal, Id, Message, Output, Port, Protocol, Ring, Topology};
pub use report::{Durations, Phase, Process, Report, Verdict};
pub use scenario::{Engine, Order, Scenario};
pub use trace::{Trace, TraceError};
