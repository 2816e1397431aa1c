//! Leader elections.
//!
//! | Network | Algorithms | Who wins |
//! |---|---|---|
//! | A ring where nothing fails | [`Hs`], [`Lcr`], [`Franklin`], [`Peterson`] | The highest id |
//! | The same, and n is known | [`ItaiRodeh`], [`Timeslice`] | Anyone; the lowest id |
//! | Any graph where nothing fails | [`FloodMax`], [`Echo`] | The highest id |
//! | The same, with weights | [`Ghs`], which builds the minimum spanning tree | An end of the tree's last core |
//! | All know all, and some crash | [`RingElection`], [`ModifiedRing`], [`Bully`], [`ModifiedBully`] | The highest live id |
//! | All know all, and links fail too | [`Raft`] | Anyone, for a term |
//! | All know a store, and have clocks | [`Lease`], [`FencedLease`] | Anyone, for as long as it renews |
//!
//! The four that replace a crashed coordinator are started by
//! [initiators](crate::Scenario::initiator), and learn of a crash only through a timeout.
//!
//! ```
//! use ringleader::{Scenario, election::Bully};
//!
//! // 8 has crashed, and 5 notices.
//! let report = Scenario::new(1..=8).crash(8, 0).initiator(5, 0).run(Bully::new)?;
//! assert_eq!(report.leader(), Some(7));
//! assert_eq!(report.sent("election"), 6);
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! Their message and timer types are opaque: a program may pass one on, but not rely on its shape.

mod bully;
mod echo;
mod fenced_lease;
mod floodmax;
mod franklin;
mod hs;
mod itai_rodeh;
mod lcr;
mod lease;
mod modified_bully;
mod modified_ring;
mod peterson;
pub(super) mod raft;
mod relay;
mod ring;
mod timeslice;
mod visited;

pub use bully::Bully;
pub use echo::Echo;
pub use fenced_lease::FencedLease;
pub use floodmax::FloodMax;
pub use franklin::Franklin;
pub use hs::Hs;
pub use itai_rodeh::ItaiRodeh;
pub use lcr::Lcr;
pub use lease::Lease;
pub use modified_bully::ModifiedBully;
pub use modified_ring::ModifiedRing;
pub use peterson::Peterson;
pub use raft::Raft;
pub use ring::RingElection;
pub use timeslice::Timeslice;

pub use super::tree::Ghs;

const REELECTION_ASSUMES: &str = "this election assumes that a live process always answers within \
                                  the timeout, and that an initiator and the announced winner survive";
