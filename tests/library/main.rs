//! The library, through its public API. One program, since each would compile every algorithm.

#[path = "../common/mod.rs"]
mod common;

mod by_hand;
#[cfg(feature = "check")]
mod chaos;
#[cfg(feature = "check")]
mod check;
mod clocks_and_links;
mod cores;
#[cfg(feature = "check")]
mod earned;
mod engines;
mod faults;
#[cfg(feature = "files")]
mod files;
mod ghs;
mod goals;
mod graph_algorithms;
mod graphs;
mod hs;
mod leases;
mod live;
mod locks;
mod orders;
mod own_goal;
#[cfg(feature = "check")]
mod paxos;
#[cfg(feature = "check")]
mod planted_bugs;
mod protocols;
mod raft;
mod records;
mod reelections;
mod ring_elections;
mod search;
#[cfg(feature = "check")]
mod soundness;
mod stores;
mod survival;
mod traces;
mod verdicts;
mod views;
