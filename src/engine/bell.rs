//! How one thread sleeps until another has something for it.

use std::time::Instant;

use super::sync::{Condvar, Mutex};

#[derive(Default)]
pub(super) struct Bell {
    signal: Mutex<Signal>,
    changed: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Signal {
    #[default]
    Quiet,
    /// Kept until the owner waits, so a ring that comes early is not lost.
    Rung,
    /// For good.
    Closed,
}

impl Bell {
    pub(super) fn ring(&self) {
        self.set(Signal::Rung);
    }

    pub(super) fn close(&self) {
        self.set(Signal::Closed);
    }

    fn set(&self, new: Signal) {
        let mut signal = self.signal.lock();
        if *signal != Signal::Closed {
            *signal = new;
        }
        // Unlocked first, or the sleeper would wake only to wait for the lock.
        drop(signal);
        self.changed.notify_one();
    }

    /// Sleeps until a ring or the deadline. Returns false once the bell is closed.
    pub(super) fn wait(&self, deadline: Option<Instant>) -> bool {
        let mut signal = self.signal.lock();
        while *signal == Signal::Quiet {
            match deadline {
                None => self.changed.wait(&mut signal),
                Some(deadline) if self.changed.wait_until(&mut signal, deadline).timed_out() => {
                    break;
                }
                Some(_) => {}
            }
        }
        let is_open = *signal != Signal::Closed;
        if is_open {
            *signal = Signal::Quiet;
        }
        is_open
    }
}
