//! The barrier between rounds. Its parties are only the threads that have something due.
//!
//! No turn of one round begins before every turn of the round before has ended. A barrier that
//! woke all n threads for each of HS's 4n to 6n rounds would be quadratic.
//!
//! Only as many threads are awake as there are cores: a thread that ends its turn wakes the next one.
//! If it can, it picks one that last ran on its own core. The system then runs that on the core that
//! has just become free, and waking a thread on another core would cost several times as much.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::signal::Signal;
use super::sync::{AtomicU32, Mutex, current_core, spin_while};

/// Decides who takes part in each round.
pub(super) trait Schedule {
    /// Called when no turn is under way. Ends the round before, and adds the next one's parties, each
    /// once. With none, the threads sleep until the barrier is opened again.
    fn begin_round(&mut self, parties: &mut Vec<u32>);
}

pub(super) struct Barrier<S> {
    state: Mutex<State<S>>,
    /// By party.
    signals: Vec<Signal>,
    /// Notified when no further round begins, and closed with the barrier.
    pub(super) idle: Signal,
    /// By core.
    spinners: Vec<Spinner>,
}

struct State<S> {
    schedule: S,
    /// By party: the core on which it last ran.
    last_cores: Vec<usize>,
    /// By that core: the parties of this round that have not been woken yet.
    to_wake: Vec<Vec<u32>>,
    /// The parties of this round that have not arrived. The last of them opens the next round.
    unfinished: usize,
    /// How many times [`Barrier::wake_more_if_stalled`] has been called since a turn last ended.
    stalls: u32,
    /// Used only while a round is being dealt out, and kept for its capacity.
    parties: Vec<u32>,
}

/// The last thread to take its turn on a core spins for a moment, so that it can wake that
/// core's first party of the next round.
///
/// | Value      | Meaning                                                         |
/// |------------|-----------------------------------------------------------------|
/// | `NOBODY`   | No thread is spinning. Whoever opens a round must do the waking |
/// | `SPINNING` | One is, and will wake the party that it is handed               |
/// | A party    | It has been handed this one, and has not woken it yet           |
#[repr(align(128))]
struct Spinner(AtomicU32);

const NOBODY: u32 = u32::MAX;
const SPINNING: u32 = u32::MAX - 1;

impl Spinner {
    /// Says whether the value was `old`.
    fn change(&self, old: u32, new: u32) -> bool {
        self.0.compare_exchange(old, new, AcqRel, Acquire).is_ok()
    }

    /// Returns the party that it was handed, unless the wait took too long.
    fn spin(&self) -> Option<u32> {
        spin_while(|| self.0.load(Acquire) == SPINNING);
        Some(self.0.swap(NOBODY, AcqRel)).filter(|&party| party != SPINNING)
    }
}

impl<S: Schedule> State<S> {
    /// Deals out the next round's parties, and returns the first for each core.
    fn deal_parties(&mut self) -> Vec<Option<u32>> {
        self.schedule.begin_round(&mut self.parties);
        self.unfinished = self.parties.len();
        for party in self.parties.drain(..) {
            self.to_wake[self.last_cores[party as usize]].push(party);
        }
        let mut firsts = Vec::from_iter(self.to_wake.iter_mut().map(Vec::pop));
        for first in firsts.iter_mut().filter(|first| first.is_none()) {
            let Some(party) = self.take_any() else { break };
            *first = Some(party);
        }
        firsts
    }

    /// A core that has no party of its own left takes another core's.
    fn take_any(&mut self) -> Option<u32> {
        self.to_wake.iter_mut().find_map(Vec::pop)
    }
}

impl<S: Schedule> Barrier<S> {
    pub(super) fn new(threads: u32, cores: usize, schedule: S) -> Self {
        let state = State {
            schedule,
            last_cores: vec![0; threads as usize],
            to_wake: vec![Vec::new(); cores],
            unfinished: 0,
            stalls: 0,
            parties: Vec::new(),
        };
        Self {
            state: Mutex::new(state),
            signals: (0..threads).map(|_| Signal::default()).collect(),
            idle: Signal::default(),
            spinners: (0..cores).map(|_| Spinner(AtomicU32::new(NOBODY))).collect(),
        }
    }

    /// Begins the next round, at a time when none is under way. The rounds then follow each other
    /// until the schedule names no parties.
    pub(super) fn open(&self) {
        let firsts = self.state.lock().deal_parties();
        self.begin(firsts);
    }

    /// Sleeps until a round in which this thread is a party. Returns false when there will be none.
    pub(super) fn wait(&self, party: u32) -> bool {
        self.signals[party as usize].wait(None)
    }

    /// Ends a turn. `report` books later rounds, or returns false to break the barrier at once.
    pub(super) fn arrive(&self, party: u32, report: impl FnOnce(&mut S) -> bool) {
        // If the program may use only some cores, two of them may get one number. That is slower,
        // but still right.
        let core = current_core() % self.spinners.len();
        let mut state = self.state.lock();
        // A turn that breaks the barrier stays unfinished, so that nobody opens another round.
        if !report(&mut state.schedule) {
            drop(state);
            return self.close();
        }
        // The last turn stays unfinished until the next round has been dealt out. If that panics, the
        // caller must not take the round for ended.
        let is_last = state.unfinished == 1;
        state.unfinished -= usize::from(!is_last);
        (state.last_cores[party as usize], state.stalls) = (core, 0);
        if let Some(next) = state.to_wake[core].pop().or_else(|| state.take_any()) {
            drop(state);
            return self.wake(next);
        }
        let firsts = is_last.then(|| state.deal_parties());
        let is_core_idle = firsts.as_ref().is_none_or(|firsts| firsts[core].is_none());
        // Under the lock, so that whoever opens the next round cannot miss it.
        let will_spin = is_core_idle && self.spinners[core].change(NOBODY, SPINNING);
        drop(state);
        if let Some(firsts) = firsts {
            self.begin(firsts);
        }
        if will_spin && let Some(first) = self.spinners[core].spin() {
            self.wake(first);
        }
    }

    fn begin(&self, mut firsts: Vec<Option<u32>>) {
        if firsts.iter().all(Option::is_none) {
            return self.idle.notify();
        }
        // Spinners first, since the thread that this one wakes may take its core.
        for (spinner, first) in self.spinners.iter().zip(&mut firsts) {
            first.take_if(|&mut party| spinner.change(SPINNING, party));
        }
        firsts.into_iter().flatten().for_each(|party| self.wake(party));
    }

    fn wake(&self, party: u32) {
        self.signals[party as usize].notify();
    }

    /// To be called at intervals. If no turn has ended since the last call, the threads that are awake
    /// may be blocked in their handlers, and would hold up the other parties. So more of those are
    /// woken, twice as many each time. Says whether a round is under way.
    pub(super) fn wake_more_if_stalled(&self) -> bool {
        let mut state = self.state.lock();
        let most = (1 << state.stalls.min(20)) / 2 * self.spinners.len();
        let is_under_way = state.unfinished > 0;
        state.stalls = state.stalls.saturating_add(is_under_way.into());
        let woken = Vec::from_iter((0..most).map_while(|_| state.take_any()));
        drop(state);
        woken.into_iter().for_each(|party| self.wake(party));
        is_under_way
    }

    /// Breaks the barrier: every `wait`, now or later, returns false.
    pub(super) fn close(&self) {
        self.signals.iter().chain([&self.idle]).for_each(Signal::close);
    }

    pub(super) fn with_schedule<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        change(&mut self.state.lock().schedule)
    }
}
