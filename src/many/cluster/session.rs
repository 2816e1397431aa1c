//! The start and the end of MPI.
//!
//! MPI must be finalised by the thread that initialised it, and a `Cluster` may be dropped on any.
//! So a thread of its own does both, and sleeps in between.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use mpi::environment::Threading;

use crate::base::error::Error;

/// MPI is in use for as long as this lives.
pub(super) struct Session {
    /// Dropping the sender tells the thread to end MPI.
    keeper: AssertUnwindSafe<Option<(mpsc::Sender<()>, JoinHandle<()>)>>,
}

impl Session {
    pub(super) fn start() -> Result<Self, Error> {
        Self::keep(|| mpi::initialize_with_threading(Threading::Serialized))
    }

    /// Makes a value on a new thread, and drops it on that thread when the session is dropped.
    fn keep<T>(make: impl FnOnce() -> Option<T> + Send + 'static) -> Result<Self, Error> {
        let ((tell_started, started), (end, await_end)) = (mpsc::channel(), mpsc::channel());
        let keeper = thread::Builder::new().name("mpi".into()).spawn(move || {
            let kept = make();
            let _ = tell_started.send(kept.is_some());
            let _ = await_end.recv();
        });
        let keeper = keeper.map_err(|error| Error::TooLarge {
            limit: 0,
            reason: format!("since MPI got no thread: {error}; raise the limit on threads"),
        })?;
        let session = Self { keeper: AssertUnwindSafe(Some((end, keeper))) };
        match started.recv() {
            Ok(true) => Ok(session),
            _ => Err(Error::invalid("MPI can be started only once in a program")),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some((end, keeper)) = self.keeper.take() {
            drop(end);
            // If it has panicked, that has been printed, and there is nothing left to end.
            let _ = keeper.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Witness(mpsc::Sender<thread::ThreadId>);

    impl Drop for Witness {
        fn drop(&mut self) {
            self.0.send(thread::current().id()).unwrap();
        }
    }

    #[test]
    fn it_ends_on_the_thread_that_began_it_wherever_it_is_dropped() {
        let (sender, threads) = mpsc::channel();
        let make = move || sender.send(thread::current().id()).ok().map(|()| Witness(sender));
        let session = Session::keep(make).unwrap();
        let began_on = threads.try_recv().unwrap();
        assert!(threads.try_recv().is_err());
        thread::spawn(move || drop(session)).join().unwrap();
        assert_eq!(threads.try_recv(), Ok(began_on));
    }
}
