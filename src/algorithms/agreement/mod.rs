//! Agreement, or consensus: all processes decide on one of the values that they propose.
//!
//! ```
//! use ringleader::{Scenario, agreement::Paxos};
//!
//! // Three of the five are enough.
//! let report = Scenario::new(1..=5).crash(4, 0).crash(5, 0).run(Paxos::new)?;
//! assert_eq!(report.decided(), Some(3));
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! Message and timer types are opaque: a program may pass one on, but not rely on its shape.

mod floodset;
mod paxos;

pub use floodset::FloodSet;
pub use paxos::Paxos;
