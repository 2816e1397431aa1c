//! A protocol as the rest of the crate sees it: with its types erased.
//!
//! The driver, the engines, replay and the checker know a protocol only through these traits, so
//! they are compiled once. `typed` implements the traits for a [`Protocol`](super::Protocol), and
//! `wire` for a program in another language.

use std::any::Any;
#[cfg(feature = "check")]
use std::hash::Hasher;

use parking_lot::Mutex;

#[cfg(feature = "mpi")]
use super::Codec;
#[cfg(feature = "check")]
use super::Hashing;
use super::{
    AnyContext, Breach, Features, Goal, Id, Index, LinkKind, Packet, Record, Request, TimerName,
    World,
};

/// What a protocol declares about itself.
#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub(crate) name: &'static str,
    pub(crate) goal: Goal,
    pub(crate) is_initiated: bool,
    pub(crate) topology: LinkKind,
    pub(crate) features: Features,
    pub(crate) has_invariants: bool,
}

/// A protocol's code.
pub(crate) trait Code: Send + Sync {
    fn description(&self) -> Description;

    /// Refuses ids that the protocol cannot work with.
    fn validate(&self, ids: &[Id]) -> Result<(), String>;

    fn has_invariant(&self, name: &str) -> bool;

    /// The names of the claims that must hold at some moment of a check or a search.
    fn sometimes(&self) -> Vec<String>;

    /// The states of `count` processes that have not yet taken a step.
    fn states<'a>(&self, count: usize) -> Box<dyn States + 'a>
    where
        Self: 'a;

    /// The size of each of those states, apart from what it keeps on the heap.
    fn state_bytes(&self) -> usize;

    /// Why it can no longer be run, as when a program has exited. Its handlers then all fail, which
    /// says nothing about the algorithm. It may test the program first, so ask before each verdict and no oftener.
    fn breakdown(&self) -> Option<String> {
        None
    }

    /// Makes it fit to run again after a breakdown, for a reader who goes on playing.
    #[cfg(feature = "cli")]
    fn revive(&self) -> Result<(), String> {
        Ok(())
    }

    /// `None` if a check cannot copy its states and tell them apart.
    #[cfg(feature = "check")]
    fn hashing(&self) -> Option<Hashing>;

    /// `None` if its messages cannot cross machines.
    #[cfg(feature = "mpi")]
    fn codec(&self) -> Option<Codec>;
}

/// The state of one process, and its handlers. A handler that fails does so by panicking.
pub(crate) trait State {
    fn start(&mut self, cx: AnyContext<'_>);

    /// It must [open](AnyContext::open) the packet.
    fn receive(&mut self, cx: AnyContext<'_>, packet: &mut Packet);

    /// In place of `receive`, for a wakeable process that has not started.
    fn wake(&mut self, cx: AnyContext<'_>, packet: &mut Packet);

    fn timeout(&mut self, cx: AnyContext<'_>, timer: &TimerName);

    fn request(&mut self, cx: AnyContext<'_>, request: Request);

    /// Adds to its records.
    fn record(&mut self, record: Record);

    /// Forgets everything but the stable storage or, with `amnesia`, that too. The records stay.
    fn crash(&mut self, amnesia: bool);

    /// Nothing unless the process is up and has taken a step.
    fn show(&self) -> Vec<(&'static str, String)>;

    /// What a process with this id shows before its first step, if it has a state by then.
    fn show_new(&self, _id: Id) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// The states of many processes, in numbered slots. In a run, a process's slot is its index.
pub(crate) trait States: Send + Sync {
    /// For the one thread that has all the processes.
    fn get(&mut self, slot: usize) -> &mut dyn State;

    /// For a process with a thread of its own, which holds the lock during its turn.
    fn shared(&self, slot: usize) -> &Mutex<dyn State + '_>;

    /// For whoever knows the protocol's type.
    fn as_any(&self) -> &dyn Any
    where
        Self: 'static;

    /// Begins to fetch a state into the processor's cache.
    fn prefetch(&self, slot: usize);

    /// The first invariant that fails. Claims about the end of a run count only if `is_end`.
    fn first_breach(&self, world: &World, slot_of: SlotOf<'_>, is_end: bool) -> Option<Breach>;

    /// Whether the claim at this place in [`Code::sometimes`] holds, or else why it gives no answer.
    fn meets(&self, nth: usize, world: &World, slot_of: SlotOf<'_>) -> Result<bool, String>;

    /// What the protocol reports at the end of a run.
    fn results(&self, world: &World, slot_of: SlotOf<'_>) -> Vec<(&'static str, String)>;

    /// Adds a slot: a copy of `original`, or else a process that has not yet taken a step.
    /// This and the next two are only for code that has [`Hashing`].
    #[cfg(feature = "check")]
    fn push(&mut self, original: Option<usize>);

    #[cfg(feature = "check")]
    fn pop(&mut self);

    /// Writes all that decides what the process does next.
    #[cfg(feature = "check")]
    fn hash(&mut self, slot: usize, hasher: &mut dyn Hasher);
}

/// Says which slot holds the state of each process.
pub(crate) type SlotOf<'a> = &'a dyn Fn(Index) -> usize;

/// Where the states of a run are.
pub(crate) const BY_INDEX: SlotOf<'static> = &|index| index as usize;

impl dyn States + '_ {
    /// The first invariant that fails in the states of a run that goes on.
    pub(crate) fn breach_in_mid_run(&self, world: &World) -> Option<Breach> {
        self.first_breach(world, BY_INDEX, false)
    }

    pub(crate) fn breach_at_end(&self, world: &World) -> Option<Breach> {
        self.first_breach(world, BY_INDEX, true)
    }
}
