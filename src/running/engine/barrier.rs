//! The barrier between rounds. Its parties are only the threads that have something due.
//!
//! No turn of one round begins before every turn of the round before has ended. A barrier that
//! woke all n threads for each of HS's 4n to 6n rounds would be quadratic.
//!
//! The threads are dealt out to lanes, one lane for each core. The parties of a lane take their turns
//! one after another: a thread that ends its turn wakes the next one. So no more threads are awake
//! than there are cores, and the system mostly runs the next on the core that has just become free.
//! Waking a thread on another core would cost several times as much.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::signal::Signal;
use super::sync::{AtomicU32, Mutex, spin_while};

/// Neighbours on a ring mostly share a lane, in arcs of up to this many threads.
const LONGEST_ARC: u32 = 64;

/// Decides who takes part in each round.
pub(super) trait Schedule {
    /// Called when no turn is under way. Adds the next round's parties, each once. With none, the
    /// threads sleep until the barrier is opened again.
    fn next_round(&mut self, parties: &mut Vec<u32>);
}

pub(super) struct Barrier<S> {
    state: Mutex<State<S>>,
    /// By party.
    signals: Vec<Signal>,
    /// Notified when no further round begins, and closed with the barrier.
    pub(super) idle: Signal,
    /// By lane.
    spinners: Vec<Spinner>,
    arc: u32,
}

struct State<S> {
    schedule: S,
    /// By lane: the parties of this round that have not been woken yet.
    to_wake: Vec<Vec<u32>>,
    /// The parties of this round that have not arrived. The last of them opens the next round.
    unfinished: usize,
    /// How many times [`Barrier::wake_more_if_stalled`] has been called since a turn last ended.
    stalls: u32,
    /// Empty between rounds, and kept for its capacity.
    parties: Vec<u32>,
}

/// The last thread to take its turn in a lane spins for a moment, so that it can wake that
/// lane's first party of the next round.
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

impl<S: Schedule> Barrier<S> {
    pub(super) fn new(threads: u32, lanes: usize, schedule: S) -> Self {
        let (to_wake, parties) = (vec![Vec::new(); lanes], Vec::new());
        Self {
            state: Mutex::new(State { schedule, to_wake, unfinished: 0, stalls: 0, parties }),
            signals: (0..threads).map(|_| Signal::default()).collect(),
            idle: Signal::default(),
            spinners: (0..lanes).map(|_| Spinner(AtomicU32::new(NOBODY))).collect(),
            arc: (threads / lanes as u32).clamp(1, LONGEST_ARC),
        }
    }

    fn lane_of(&self, party: u32) -> usize {
        (party / self.arc) as usize % self.spinners.len()
    }

    /// Begins the next round, at a time when none is under way. The rounds then follow each other
    /// until the schedule names no parties.
    pub(super) fn open(&self) {
        let firsts = self.next_round(&mut self.state.lock());
        self.begin(&firsts);
    }

    /// Sleeps until a round in which this thread is a party. Returns false when there will be none.
    pub(super) fn wait(&self, party: u32) -> bool {
        self.signals[party as usize].wait(None)
    }

    /// Ends a turn. `report` books later rounds, or returns false to break the barrier at once.
    pub(super) fn arrive(&self, party: u32, report: impl FnOnce(&mut S) -> bool) {
        let (lane, mut state) = (self.lane_of(party), self.state.lock());
        // A turn that breaks the barrier stays unfinished, so that nobody opens another round.
        if !report(&mut state.schedule) {
            drop(state);
            return self.close();
        }
        (state.unfinished, state.stalls) = (state.unfinished - 1, 0);
        if let Some(next) = state.to_wake[lane].pop() {
            drop(state);
            return self.wake(next);
        }
        let firsts = (state.unfinished == 0).then(|| self.next_round(&mut state));
        let is_lane_idle = firsts.iter().flatten().all(|&first| self.lane_of(first) != lane);
        // Under the lock, so that whoever opens the next round cannot miss it.
        let will_spin = is_lane_idle && self.spinners[lane].change(NOBODY, SPINNING);
        drop(state);
        firsts.inspect(|firsts| self.begin(firsts));
        if will_spin && let Some(first) = self.spinners[lane].spin() {
            self.wake(first);
        }
    }

    /// Returns the first party of each lane that has one.
    fn next_round(&self, state: &mut State<S>) -> Vec<u32> {
        state.schedule.next_round(&mut state.parties);
        state.unfinished = state.parties.len();
        for party in state.parties.drain(..) {
            state.to_wake[self.lane_of(party)].push(party);
        }
        state.to_wake.iter_mut().filter_map(Vec::pop).collect()
    }

    fn begin(&self, firsts: &[u32]) {
        if firsts.is_empty() {
            return self.idle.notify();
        }
        // Spinners first, since the thread that this one wakes may take its core.
        let without_spinner =
            firsts.iter().filter(|&&it| !self.spinners[self.lane_of(it)].change(SPINNING, it));
        Vec::from_iter(without_spinner).into_iter().for_each(|&first| self.wake(first));
    }

    fn wake(&self, party: u32) {
        self.signals[party as usize].notify();
    }

    /// To be called at intervals. If no turn has ended since the last call, a handler may be
    /// blocked, and would hold up the other parties of its lane. So more of them are woken, twice
    /// as many each time. Says whether a round is under way.
    pub(super) fn wake_more_if_stalled(&self) -> bool {
        let mut state = self.state.lock();
        let (per_lane, is_under_way) =
            ((1_usize << state.stalls.min(20)) / 2, state.unfinished > 0);
        state.stalls = state.stalls.saturating_add(is_under_way.into());
        let lanes = state.to_wake.iter_mut();
        let woken =
            Vec::from_iter(lanes.flat_map(|it| it.split_off(it.len().saturating_sub(per_lane))));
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
