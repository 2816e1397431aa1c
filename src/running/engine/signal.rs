//! How one thread sleeps until another has something for it.
//!
//! On Linux, `std`'s lock and condition variable are two futex words in the signal itself. Parking,
//! or parking_lot's `Condvar`, reaches into the sleeper's own memory, which is out of cache.

use std::sync::PoisonError;
use std::time::Instant;

use super::sync::{Condvar, MutexGuard, SleepMutex};

#[derive(Default)]
pub(super) struct Signal {
    state: SleepMutex<State>,
    changed: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Quiet,
    /// The owner is asleep. Whoever changes this state must wake it.
    Awaited,
    /// Kept until the owner waits, so a notice that comes early is not lost.
    Notified,
    /// For good.
    Closed,
}

impl Signal {
    pub(super) fn notify(&self) {
        self.set(State::Notified, |old| old != State::Closed);
    }

    pub(super) fn close(&self) {
        self.set(State::Closed, |_| true);
    }

    fn set(&self, new: State, may_replace: impl Fn(State) -> bool) {
        let mut state = self.lock();
        if may_replace(*state) && std::mem::replace(&mut *state, new) == State::Awaited {
            // Unlocked first, or the owner would wake only to wait for the lock.
            drop(state);
            self.changed.notify_one();
        }
    }

    /// Sleeps until it is notified, or until the deadline. Returns false once the signal is closed.
    pub(super) fn wait(&self, deadline: Option<Instant>) -> bool {
        let mut state = self.lock();
        loop {
            let time_left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            if *state == State::Closed {
                return false;
            }
            if *state == State::Notified || time_left.is_some_and(|left| left.is_zero()) {
                *state = State::Quiet;
                return true;
            }
            *state = State::Awaited;
            state = match time_left {
                None => unpoisoned(self.changed.wait(state)),
                Some(left) => unpoisoned(self.changed.wait_timeout(state, left)).0,
            };
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }
}

/// Nothing that holds the lock can panic.
fn unpoisoned<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
