//! The list of built-in algorithms.

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Algorithm, Entry};
use crate::algorithms::{agreement, election, mutex, store};
use crate::protocol::{About, Id, Protocol};

/// In the order in which `--help` lists them.
pub(crate) fn all() -> Vec<Entry> {
    vec![
        entry(election::Hs::new, election::Hs::ABOUT),
        entry(election::Lcr::new, election::Lcr::ABOUT),
        entry(election::Franklin::new, election::Franklin::ABOUT),
        entry(election::Peterson::new, election::Peterson::ABOUT),
        entry(election::ItaiRodeh::new, election::ItaiRodeh::ABOUT),
        entry(election::Timeslice::new, election::Timeslice::ABOUT),
        entry(election::FloodMax::new, election::FloodMax::ABOUT),
        entry(election::Echo::new, election::Echo::ABOUT),
        entry(election::Ghs::new, election::Ghs::ABOUT),
        entry(election::RingElection::new, election::RingElection::ABOUT),
        entry(election::ModifiedRing::new, election::ModifiedRing::ABOUT),
        entry(election::Bully::new, election::Bully::ABOUT),
        entry(election::ModifiedBully::new, election::ModifiedBully::ABOUT),
        entry(election::Raft::new, election::Raft::ABOUT),
        entry(election::Lease::new, election::Lease::ABOUT),
        entry(election::FencedLease::new, election::FencedLease::ABOUT),
        entry(mutex::Central::new, mutex::Central::ABOUT),
        entry(mutex::TokenRing::new, mutex::TokenRing::ABOUT),
        entry(mutex::Lamport::new, mutex::Lamport::ABOUT),
        entry(mutex::RicartAgrawala::new, mutex::RicartAgrawala::ABOUT),
        entry(mutex::SuzukiKasami::new, mutex::SuzukiKasami::ABOUT),
        entry(mutex::Raymond::new, mutex::Raymond::ABOUT),
        entry(mutex::Maekawa::new, mutex::Maekawa::ABOUT),
        entry(mutex::Redlock::new, mutex::Redlock::ABOUT),
        entry(agreement::FloodSet::new, agreement::FloodSet::ABOUT),
        entry(agreement::Paxos::new, agreement::Paxos::ABOUT),
        entry(store::Abd::new, store::Abd::ABOUT),
        entry(store::RaftLog::new, store::RaftLog::ABOUT),
    ]
}

/// Every built-in algorithm can be checked, and can run across machines.
fn entry<P>(new: fn(Id) -> P, about: About) -> Entry
where
    P: Protocol + Clone + Hash + Sync + 'static,
    P::Message: Hash + Sync + Serialize + DeserializeOwned,
    P::Timer: Hash + Sync,
{
    let algorithm = Algorithm::new(new).about(about.summary).assumes(about.assumes);
    algorithm.cost(about.cost).checkable().portable().erase()
}
