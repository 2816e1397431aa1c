//! Distributed election and mutual-exclusion algorithms on real threads.
mod draw;
pub mod election;
mod engine;
mod error;
mod event;
pub mod mutex;
mod node;
mod protocol;
mod report;
mod scenario;

pub use error::Error;
pub use protocol::{Complete, Context, Goal, Id, Message, Output, Port, Protocol, Ring, Topology};
pub use report::{Durations, Phase, Process, Report, Verdict};
pub use scenario::{Engine, Order, Scenario};
