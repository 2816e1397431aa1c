//! Four right protocols, each with the mistakes that can be planted in it.

#[path = "lease.rs"]
mod lease;
#[path = "lock.rs"]
mod lock;
#[path = "paxos.rs"]
mod paxos;
#[path = "raft.rs"]
mod raft;

use std::fmt::Debug;

use ringleader::{Findings, Protocol, Search};

pub struct Variant {
    /// Such as "raft CommitsOldTerms", or just "raft" for the right protocol.
    pub name: String,
    pub is_right: bool,
    pub search: Box<dyn Fn(&Search) -> Findings>,
}

pub fn variants() -> Vec<Variant> {
    let mut all = of(raft::Raft::new, raft::MISTAKES);
    all.extend(of(paxos::Paxos::new, paxos::MISTAKES));
    all.extend(of(lease::Lease::new, lease::MISTAKES));
    all.extend(of(lock::Lock::new, lock::MISTAKES));
    all
}

fn of<P, M>(new: fn(Option<M>) -> P, mistakes: &[M]) -> Vec<Variant>
where
    P: Protocol + 'static,
    M: Copy + Debug + Send + Sync + 'static,
{
    let variant = |mistake: Option<M>| Variant {
        name: mistake.map_or(P::NAME.into(), |it| format!("{} {it:?}", P::NAME)),
        is_right: mistake.is_none(),
        search: Box::new(move |search| {
            search.run(move |_| new(mistake)).expect("the scenario is valid")
        }),
    };
    [None].into_iter().chain(mistakes.iter().copied().map(Some)).map(variant).collect()
}
