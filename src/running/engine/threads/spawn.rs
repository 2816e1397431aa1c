//! Starting any number of threads, and joining them.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread::{Builder, Scope};

use parking_lot::Mutex;

use crate::base::os::{self, PooledThreads};
use crate::running::engine::budget::Stacks;

type Call<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Starts one of `std`'s threads, which may borrow what lives for `'a`.
pub(crate) trait Spawner<'a> {
    /// Returns the call that joins the thread.
    fn spawn(&self, builder: Builder, body: Call<'a>) -> io::Result<Call<'a>>;
}

impl<'a> Spawner<'a> for &'a Scope<'a, '_> {
    /// The scope alone would return before the OS thread is gone.
    fn spawn(&self, builder: Builder, body: Call<'a>) -> io::Result<Call<'a>> {
        let thread = builder.spawn_scoped(self, body)?;
        Ok(Box::new(|| _ = thread.join()))
    }
}

/// For threads that outlive the call that starts them.
pub(crate) struct Unscoped;

impl Spawner<'static> for Unscoped {
    fn spawn(&self, builder: Builder, body: Call<'static>) -> io::Result<Call<'static>> {
        let thread = builder.spawn(body)?;
        Ok(Box::new(|| _ = thread.join()))
    }
}

/// What some threads do. They are numbered from 0.
pub(super) trait Job: Send + Sync {
    fn name(&self, thread: u32) -> String;

    fn run(&self, thread: u32);

    /// Has every `run` return soon, also one that has not begun.
    fn stop(&self);
}

/// Threads at work on one job. Dropping it stops them, and waits until they are gone.
pub(super) struct Threads<'a> {
    job: Arc<dyn Job + 'a>,
    first_panic: Arc<Mutex<Option<Box<dyn Any + Send>>>>,
    /// Either of these has the threads.
    joins: Vec<Call<'a>>,
    pool: Option<PooledThreads<'a>>,
}

impl<'a> Threads<'a> {
    /// If one cannot be started the others are joined, and the error has its number.
    pub(super) fn start(
        job: Arc<dyn Job + 'a>,
        count: u32,
        (stacks, stack_bytes): (Stacks, usize),
        spawner: &dyn Spawner<'a>,
    ) -> Result<Self, (u32, io::Error)> {
        let first_panic = Arc::default();
        let mut threads = Self { job, first_panic, joins: Vec::new(), pool: None };
        let (job, first_panic) = (Arc::clone(&threads.job), Arc::clone(&threads.first_panic));
        let body = Arc::new(move |thread| {
            if stacks == Stacks::Pooled {
                os::name_this_thread(&job.name(thread));
            }
            // The driver catches a handler's panic. Any other, from a subscriber or a trace's
            // writer, say, must not leave the rest asleep.
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job.run(thread))) {
                first_panic.lock().get_or_insert(panic);
                job.stop();
            }
        });
        let stack_bytes = os::whole_stack_bytes(stack_bytes);
        if stacks == Stacks::Pooled {
            let pool = PooledThreads::new(count, stack_bytes, body.clone());
            threads.pool = Some(pool.map_err(|error| (0, error))?);
        }
        for thread in 0..count {
            let spawned = match &mut threads.pool {
                Some(pool) => pool.spawn_next(),
                None => {
                    let builder = Builder::new().name(threads.job.name(thread));
                    let body = Arc::clone(&body);
                    let join = spawner
                        .spawn(builder.stack_size(stack_bytes), Box::new(move || body(thread)));
                    join.map(|join| threads.joins.push(join))
                }
            };
            spawned.map_err(|error| (thread, error))?;
        }
        Ok(threads)
    }

    /// Panics if one of the threads has.
    pub(super) fn pass_on_panic(&self) {
        let panic = self.first_panic.lock().take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    pub(super) fn join(mut self) {
        self.stop_and_wait();
        self.pass_on_panic();
    }

    fn stop_and_wait(&mut self) {
        if !self.joins.is_empty() || self.pool.is_some() {
            self.job.stop();
        }
        // The last to be stopped is about the last to end, so this sleeps only a few times.
        self.joins.drain(..).rev().for_each(|join| join());
        self.pool = None;
    }
}

impl Drop for Threads<'_> {
    fn drop(&mut self) {
        self.stop_and_wait();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::thread;

    use super::*;
    use crate::running::engine::signal::Signal;

    /// Each thread does something, and then waits to be stopped.
    struct Waiting<'a>(&'a (dyn Fn(u32) + Sync), Vec<Signal>);

    impl Job for Waiting<'_> {
        fn name(&self, thread: u32) -> String {
            format!("t{thread}")
        }

        fn run(&self, thread: u32) {
            self.0(thread);
            assert!(!self.1[thread as usize].wait(None));
        }

        fn stop(&self) {
            self.1.iter().for_each(Signal::close);
        }
    }

    /// Starts and joins the threads, once in each way that this system has.
    fn each_way(
        count: u32,
        stack_bytes: usize,
        first: &(dyn Fn(u32) + Sync),
        check: impl Fn(thread::Result<Result<(), (u32, io::Error)>>),
    ) {
        let pooled = os::can_pool_stacks().then_some(Stacks::Pooled);
        for stacks in pooled.into_iter().chain([Stacks::Separate]) {
            let job = Arc::new(Waiting(first, (0..count).map(|_| Signal::default()).collect()));
            check(catch_unwind(AssertUnwindSafe(|| {
                thread::scope(|it| {
                    Threads::start(job, count, (stacks, stack_bytes), &it).map(Threads::join)
                })
            })));
        }
    }

    #[test]
    fn either_way_gives_each_of_a_large_run_a_thread_of_its_own() {
        let seen = Mutex::new(Vec::new());
        each_way(
            1001,
            1 << 16,
            &|index| seen.lock().push((index, thread::current().id())),
            |outcome| {
                outcome.unwrap().unwrap();
                let (indices, ids): (HashSet<_>, HashSet<_>) = seen.lock().drain(..).unzip();
                assert_eq!((indices, ids.len()), ((0..1001).collect(), 1001));
            },
        );
    }

    #[test]
    fn a_stack_below_the_least_that_the_system_takes_is_enlarged() {
        each_way(8, 1, &|_| {}, |outcome| outcome.unwrap().unwrap());
    }

    #[test]
    fn a_panic_reaches_the_caller() {
        each_way(8, 1 << 18, &|index| assert!(index != 5, "five gives up"), |outcome| {
            assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"five gives up"));
        });
    }

    #[test]
    fn stacks_that_no_address_space_holds_are_an_error() {
        each_way(8, usize::MAX / 4, &|_| unreachable!(), |outcome| {
            assert!(matches!(outcome, Ok(Err((0, _)))));
        });
    }
}
