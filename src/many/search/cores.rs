//! Sharing work among the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{panic, thread};

use parking_lot::Mutex;
use tracing::{Span, dispatcher};

use crate::base::error::Error;

/// The results of `work` for each of `0..count`, in that order, or the first error in that order.
pub(crate) fn on_all_cores<T: Send>(
    count: u64,
    work: impl Fn(u64) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let next = AtomicU64::new(0);
    let results = Mutex::new(Vec::from_iter((0..count).map(|_| None)));
    on_each_core(&|| {
        while let number = next.fetch_add(1, Relaxed)
            && number < count
        {
            let result = work(number);
            if result.is_err() {
                next.store(count, Relaxed);
            }
            results.lock()[number as usize] = Some(result);
        }
    });
    // A result can be missing only after an error.
    results.into_inner().into_iter().map_while(|result| result).collect()
}

/// Calls `work` on a thread for each core. This thread is one of them, so a helper that cannot be
/// spawned only costs time. The helpers log to this thread's subscriber, within its span.
pub(super) fn on_each_core(work: &(dyn Fn() + Sync)) {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (subscriber, span) = (dispatcher::get_default(Clone::clone), Span::current());
    let help = || dispatcher::with_default(&subscriber, || span.in_scope(work));
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, help).ok();
        let helpers: Vec<_> = (1..cores).filter_map(spawn).collect();
        work();
        for helper in helpers {
            helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
        }
    })
}
