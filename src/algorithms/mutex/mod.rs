//! Mutual exclusion: eight locks, and the [`Client`] with which to write another.
//!
//! Each process makes [`entries`](crate::Scenario::entries) visits to the critical section.
//!
//! ```
//! use ringleader::{Scenario, Verdict, mutex::RicartAgrawala};
//!
//! let report = Scenario::new(1..=5).entries(3).hold(1..=4).run(RicartAgrawala::new)?;
//! assert_eq!(report.verdict(), Verdict::Ok);
//! assert_eq!(report.messages(), report.entries() * 2 * (5 - 1));
//! # Ok::<(), ringleader::Error>(())
//! ```
//!
//! Their message and timer types are opaque: a program may pass one on, but not rely on its shape.

mod central;
pub(crate) mod client;
mod lamport;
mod maekawa;
mod raymond;
mod redlock;
mod ricart_agrawala;
mod suzuki_kasami;
mod token_ring;

pub use central::Central;
pub use client::{Client, Cue};
pub use lamport::Lamport;
pub use maekawa::Maekawa;
pub use raymond::Raymond;
pub use redlock::Redlock;
pub use ricart_agrawala::RicartAgrawala;
pub use suzuki_kasami::SuzukiKasami;
pub use token_ring::TokenRing;
