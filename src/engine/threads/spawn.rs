//! Starting any number of threads, letting them go together, and joining them.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{io, thread};

use parking_lot::Mutex;

use crate::engine::bell::Bell;
use crate::engine::budget::Stacks;
use crate::os;

/// Lets an engine's threads go, or sends them home.
pub(in crate::engine) trait Gate: Sync {
    fn open(&self);
    fn close(&self);

    /// How many groups the threads form. Those of one group keep to one core.
    fn lanes(&self) -> usize {
        1
    }

    fn lane_of(&self, _thread: u32) -> usize {
        0
    }
}

impl Gate for Vec<Bell> {
    fn open(&self) {
        self.iter().for_each(Bell::ring);
    }

    fn close(&self) {
        self.iter().for_each(Bell::close);
    }
}

/// The threads of one run, which are numbered from 0.
pub(super) struct Crew<'a> {
    pub(super) threads: u32,
    pub(super) stacks: Stacks,
    pub(super) stack_bytes: usize,
    pub(super) name: &'a (dyn Fn(u32) -> String + Sync),
    pub(super) gate: &'a dyn Gate,
}

impl Crew<'_> {
    /// Runs `live` on each thread. The gate opens once all exist, and closes if one cannot be
    /// started: the error then has its number.
    pub(super) fn run(&self, live: &(dyn Fn(u32) + Sync)) -> Result<(), (u32, io::Error)> {
        let first_panic = Mutex::<Option<Box<dyn Any + Send>>>::new(None);
        // The driver catches a handler's panic. Any other, from a subscriber or a trace's writer,
        // say, must not leave the rest asleep.
        let guarded = |act: &dyn Fn()| {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(act)) {
                first_panic.lock().get_or_insert(panic);
                self.gate.close();
            }
        };
        let on_spawned = |all| guarded(&|| if all { self.gate.open() } else { self.gate.close() });
        let stack_bytes = os::whole_stack_bytes(self.stack_bytes);
        let spawned = match self.stacks {
            Stacks::Separate => {
                self.run_on_std(stack_bytes, &|index| guarded(&|| live(index)), &on_spawned)
            }
            Stacks::Pooled => {
                let named = |index| {
                    os::name_this_thread(&(self.name)(index));
                    guarded(&|| live(index));
                };
                os::run_on_pooled_stacks(self.threads, stack_bytes, &named, &on_spawned)
            }
        };
        first_panic.into_inner().map_or(spawned, |panic| resume_unwind(panic))
    }

    fn run_on_std(
        &self,
        stack_bytes: usize,
        live: &(dyn Fn(u32) + Sync),
        on_spawned: &dyn Fn(bool),
    ) -> Result<(), (u32, io::Error)> {
        thread::scope(|scope| {
            let mut handles = Vec::with_capacity(self.threads as usize);
            let spawned = (0..self.threads).try_for_each(|index| {
                let builder = thread::Builder::new().name((self.name)(index));
                let handle =
                    builder.stack_size(stack_bytes).spawn_scoped(scope, move || live(index));
                handle.map(|handle| handles.push(handle)).map_err(|error| (index, error))
            });
            on_spawned(spawned.is_ok());
            // The scope alone would return before the OS threads are gone.
            for handle in handles {
                handle.join().unwrap_or_else(|panic| resume_unwind(panic));
            }
            spawned
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Runs `live` behind a gate, once in each way that this system has.
    fn each_way(
        threads: u32,
        stack_bytes: usize,
        live: &(dyn Fn(u32, &Bell) + Sync),
        check: impl Fn(thread::Result<Result<(), (u32, io::Error)>>),
    ) {
        let pooled = os::can_pool_stacks().then_some(Stacks::Pooled);
        for stacks in pooled.into_iter().chain([Stacks::Separate]) {
            let gate: &Vec<Bell> = &(0..threads).map(|_| Bell::default()).collect();
            let crew = Crew { threads, stacks, stack_bytes, name: &|it| format!("t{it}"), gate };
            let live = |index| live(index, &gate[index as usize]);
            check(catch_unwind(AssertUnwindSafe(|| crew.run(&live))));
        }
    }

    #[test]
    fn either_way_gives_each_of_a_large_run_a_thread_of_its_own() {
        let seen = Mutex::new(Vec::new());
        let live = |index, bell: &Bell| {
            assert!(bell.wait(None));
            seen.lock().push((index, thread::current().id()));
        };
        each_way(1001, 1 << 16, &live, |outcome| {
            outcome.unwrap().unwrap();
            let (indices, ids): (HashSet<_>, HashSet<_>) = seen.lock().drain(..).unzip();
            assert_eq!((indices, ids.len()), ((0..1001).collect(), 1001));
        });
    }

    #[test]
    fn a_stack_below_the_least_that_the_system_takes_is_enlarged() {
        each_way(8, 1, &|_, bell| assert!(bell.wait(None)), |outcome| outcome.unwrap().unwrap());
    }

    #[test]
    fn a_panic_frees_the_other_threads_and_reaches_the_caller() {
        let live = |index, bell: &Bell| {
            while bell.wait(None) {
                assert!(index != 5, "five gives up");
            }
        };
        each_way(8, 1 << 18, &live, |outcome| {
            assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"five gives up"));
        });
    }

    #[test]
    fn stacks_that_no_address_space_holds_are_an_error() {
        each_way(8, usize::MAX / 4, &|_, _| unreachable!(), |outcome| {
            assert!(matches!(outcome, Ok(Err((0, _)))));
        });
    }
}
