//! How one thread sleeps until another has something for it.
//!
//! It parks rather than wait on a parking_lot `Condvar`, whose global table costs two more cache
//! misses a wake-up and 4 KiB a thread.

use std::time::Instant;

use super::sync::{Mutex, spin_while, thread};

#[derive(Default)]
pub(super) struct Bell(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Quiet,
    /// The owner is parked, or about to be. Whoever changes this state must unpark it.
    Awaited(thread::Thread),
    /// The owner was unparked early, to watch for a ring that is about to come.
    Nudged,
    /// Kept until the owner waits, so a ring that comes early is not lost.
    Rung,
    /// For good.
    Closed,
}

impl Bell {
    pub(super) fn ring(&self) {
        self.set(State::Rung);
    }

    pub(super) fn close(&self) {
        self.set(State::Closed);
    }

    /// Gets a sleeping owner going ahead of a ring. Its `wait` does not return for this.
    pub(super) fn nudge(&self) {
        let mut state = self.0.lock();
        if let State::Awaited(owner) = &*state {
            let owner = owner.clone();
            *state = State::Nudged;
            drop(state);
            owner.unpark();
        }
    }

    fn set(&self, new: State) {
        let mut state = self.0.lock();
        if matches!(*state, State::Closed) {
            return;
        }
        let old = std::mem::replace(&mut *state, new);
        // Unlocked first, or the owner would wake only to wait for the lock.
        drop(state);
        if let State::Awaited(owner) = old {
            owner.unpark();
        }
    }

    /// Sleeps until a ring or the deadline. Returns false once the bell is closed.
    pub(super) fn wait(&self, deadline: Option<Instant>) -> bool {
        loop {
            let time_left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            let mut state = self.0.lock();
            if matches!(*state, State::Closed) {
                return false;
            }
            if matches!(*state, State::Rung) || time_left.is_some_and(|left| left.is_zero()) {
                *state = State::Quiet;
                return true;
            }
            if matches!(*state, State::Nudged) {
                *state = State::Quiet;
                drop(state);
                spin_while(|| matches!(*self.0.lock(), State::Quiet));
                continue;
            }
            *state = State::Awaited(thread::current());
            drop(state);
            time_left.map_or_else(thread::park, thread::park_timeout);
        }
    }
}
