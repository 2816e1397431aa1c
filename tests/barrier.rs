//! The engine's own barrier and signal, compiled against loom, which tries their interleavings.
//! A lost wake-up shows as a deadlock.

#[path = "../src/running/engine/barrier.rs"]
#[allow(dead_code, reason = "only the engine looks at the schedule")]
mod barrier;
#[path = "../src/running/engine/signal.rs"]
mod signal;

/// loom's types in the shape of parking_lot's and std's.
mod sync {
    pub use loom::sync::{Condvar, Mutex as SleepMutex, MutexGuard};

    pub use loom::sync::atomic::AtomicU32;

    loom::thread_local! {
        pub static CORE: std::cell::Cell<usize> = std::cell::Cell::new(0);
    }

    pub fn current_core() -> usize {
        CORE.with(|core| core.get())
    }

    /// Loom has no clock, so the spin is one look.
    pub fn spin_while(is_waiting: impl Fn() -> bool) {
        is_waiting();
    }

    #[derive(Default)]
    pub struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
            self.0.lock().unwrap()
        }
    }
}

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use barrier::{Barrier, Schedule};

type Rounds = &'static [&'static [u32]];

impl Schedule for std::slice::Iter<'static, &'static [u32]> {
    fn begin_round(&mut self, parties: &mut Vec<u32>) {
        parties.extend(self.next().copied().unwrap_or_default());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    None,
    SpawnFails,
    /// On this turn, counted over all threads.
    Panic(usize),
    Overflow(usize),
    /// The caller takes the round for stalled, at any moment, though it is not.
    FalseAlarm,
}

/// Runs the rounds under every interleaving with up to `preemptions`, and shows `check` the parties
/// in the order in which their turns began.
fn explore(
    threads: u32,
    rounds: Rounds,
    mishap: Mishap,
    preemptions: usize,
    check: fn(Rounds, &[u32]),
) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(preemptions);
    model.check(move || {
        let barrier = Arc::new(Barrier::new(threads, 2, rounds.iter()));
        let turns = Arc::new(Mutex::new(Vec::new()));
        let turns_left = Arc::new(AtomicUsize::new(rounds.concat().len()));
        let spawn = |party| {
            let (barrier, turns) = (Arc::clone(&barrier), Arc::clone(&turns));
            let turns_left = Arc::clone(&turns_left);
            loom::thread::spawn(move || {
                let live = AssertUnwindSafe(|| {
                    while barrier.wait(party) {
                        turns.lock().unwrap().push(party);
                        let turn = turns.lock().unwrap().len();
                        if mishap == Mishap::Panic(turn) {
                            resume_unwind(Box::new("in mid-round"));
                        }
                        // Each thread has a core of its own, but in the fourth turn it is moved.
                        sync::CORE.with(|core| core.set(party as usize + usize::from(turn == 4)));
                        barrier.arrive(party, |_| mishap != Mishap::Overflow(turn));
                        // What the engine's caller does. On its own thread, it would multiply the
                        // interleavings.
                        if turns_left.fetch_sub(1, Relaxed) == 1 {
                            barrier.idle.wait(None);
                            barrier.close();
                        }
                    }
                });
                // What the engine's guard does.
                if catch_unwind(live).is_err() {
                    barrier.close();
                }
            })
        };
        let handles: Vec<_> = (0..threads).map(spawn).collect();
        if mishap == Mishap::SpawnFails {
            barrier.close()
        } else {
            barrier.open()
        }
        if mishap == Mishap::FalseAlarm {
            (0..2).for_each(|_| _ = barrier.wake_more_if_stalled());
        }
        handles.into_iter().for_each(|handle| handle.join().unwrap());
        check(rounds, &turns.lock().unwrap());
    });
}

fn each_party_had_one_turn_a_round(rounds: Rounds, mut turns: &[u32]) {
    for &parties in rounds {
        let mut round = turns.split_off(..parties.len()).unwrap().to_vec();
        round.sort_unstable();
        assert_eq!(round, parties);
    }
    assert!(turns.is_empty());
}

#[test]
fn no_wake_up_is_lost_and_rounds_keep_their_order() {
    explore(2, &[&[0, 1], &[0], &[0, 1], &[1]], Mishap::None, 5, each_party_had_one_turn_a_round);
    explore(3, &[&[0, 1, 2], &[1, 2], &[0]], Mishap::None, 2, each_party_had_one_turn_a_round);
}

#[test]
fn those_that_finish_hand_on_to_every_party_that_is_still_asleep() {
    explore(4, &[&[0, 1, 2, 3], &[0, 1, 3]], Mishap::None, 1, each_party_had_one_turn_a_round);
}

#[test]
fn a_core_that_is_idle_for_some_rounds_is_woken_when_it_is_due() {
    explore(
        2,
        &[&[0, 1], &[0], &[0], &[1], &[0]],
        Mishap::None,
        3,
        each_party_had_one_turn_a_round,
    );
}

#[test]
fn hurrying_wakes_nobody_twice_and_nobody_early() {
    explore(3, &[&[0, 1, 2], &[0, 2]], Mishap::FalseAlarm, 2, each_party_had_one_turn_a_round);
}

#[test]
fn a_break_frees_the_parties_that_nobody_has_handed_on_to() {
    for mishap in [Mishap::Panic(1), Mishap::Panic(3), Mishap::Overflow(1), Mishap::Overflow(3)] {
        explore(4, &[&[0, 1, 2], &[3]], mishap, 1, |_, turns| assert!(!turns.contains(&3)));
    }
}

#[test]
fn a_panic_or_a_break_in_mid_round_frees_everyone_and_opens_no_further_round() {
    for mishap in [Mishap::Panic(1), Mishap::Panic(2), Mishap::Overflow(1), Mishap::Overflow(2)] {
        explore(3, &[&[0, 1], &[2]], mishap, 2, |_, turns| assert!(!turns.contains(&2)));
    }
}

#[test]
fn a_cancelled_start_runs_nobody() {
    explore(3, &[&[0, 1, 2]], Mishap::SpawnFails, 3, |_, turns| assert!(turns.is_empty()));
}
