//! Replicated stores, whose clients read, write and compare-and-swap.
//!
//! ```
//! use ringleader::{LEADER, Scenario, Verdict, store::RaftLog};
//!
//! let report = Scenario::new(1..=5).clients(4).crash(LEADER, 50).run(RaftLog::new)?;
//! assert_eq!(report.verdict(), Verdict::Ok);
//! assert!(report.history().iter().any(|call| call.called() > 50 && call.answer().is_some()));
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! Message and timer types are opaque: a program may pass one on, but not rely on its shape.

mod abd;
mod log;
mod raft_log;

pub use abd::Abd;
pub use raft_log::RaftLog;
