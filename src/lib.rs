//! Distributed election and mutual-exclusion algorithms on real threads.
mod draw;
pub mod election;
pub mod mutex;
mod protocol;
pub use protocol::{Complete, Context, Goal, Id, Message, Output, Port, Protocol, Ring, Topology};
