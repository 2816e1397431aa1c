//! What the barrier is built on. Its tests put loom's types here instead.

pub(super) use std::sync::atomic::AtomicU32;
pub(super) use std::sync::{Condvar, Mutex as SleepMutex, MutexGuard};
use std::time::{Duration, Instant};

pub(super) use parking_lot::Mutex;

pub(super) use crate::base::os::current_core;

/// About what it costs to wake a core that has gone idle. Other programs may want the core, so a
/// longer wait is better spent asleep.
const LONGEST_SPIN: Duration = Duration::from_micros(30);

/// Waits briefly on the core. It never yields: on a busy machine that costs a whole time slice.
pub(super) fn spin_while(is_waiting: impl Fn() -> bool) {
    let began = Instant::now();
    while is_waiting() && began.elapsed() < LONGEST_SPIN {
        (0..4).for_each(|_| std::hint::spin_loop());
    }
}
