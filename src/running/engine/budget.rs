//! Refusing threads that the machine cannot hold, before any is started.
//!
//! Near its limit on mappings or memory, a new thread aborts the program, whatever `spawn`
//! returned. So handling a failed spawn is not enough.

use parking_lot::Mutex;

use crate::base::error::Error;
use crate::base::memory::SPARE_BYTES;
use crate::base::os::{self, Counted, Left};

/// A thread's address space besides its stack: channels and heap, then guards and a signal stack.
const THREAD_EXTRA: Size = Size { bytes: 48 << 10, pages: 4 };
/// The memory that a thread uses: the kernel's records, then the ends of its stacks and page tables.
const THREAD_RESIDENT: Size = Size { bytes: 32 << 10, pages: 4 };
/// A stack and a signal stack, each with its guard page.
const MAPPINGS_PER_STD_THREAD: u64 = 4;
/// The address space that glibc sets aside for each of malloc's arenas.
const ARENA_BYTES: u64 = 64 << 20;
/// Up to this many, threads are `std`'s, which know their names and report a stack overflow.
const MOST_STD_THREADS: usize = 256;

/// An amount of memory, of which a part grows with the page. That is up to 64 KiB on ARM.
#[derive(Clone, Copy)]
struct Size {
    bytes: u64,
    pages: u64,
}

/// Where the stacks of a run's threads come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stacks {
    /// `std::thread` maps each.
    Separate,
    /// They are cut from one mapping.
    Pooled,
}

/// What the runs under way in this program share.
static IN_USE: Mutex<(Taken, Option<Room>)> = Mutex::new((Taken::NOTHING, None));

#[derive(Clone, Copy)]
struct Taken {
    threads: u64,
    mappings: u64,
    address_bytes: u64,
}

/// Measured when no run was under way, since a ring that is still spawning would be missed.
struct Room {
    threads: Vec<Left>,
    memory: Vec<(Counted, Left)>,
    mappings: Option<u64>,
    arenas: u64,
    page_bytes: u64,
    can_pool_stacks: bool,
}

/// Gives the threads back when dropped.
pub(crate) struct Reservation {
    taken: Taken,
}

/// Refuses more threads than all the programs on this machine can start between them.
#[cfg(feature = "mpi")]
pub(crate) fn require_threads(threads: usize) -> Result<(), Error> {
    match os::thread_limits().into_iter().min() {
        Some(Left { amount, cause }) if amount < threads as u64 => Err(Error::TooLarge {
            limit: amount as usize,
            reason: format!(
                "set by {cause} for the ranks on this machine, which would need {threads} threads; \
                 use more machines, or raise that limit"
            ),
        }),
        _ => Ok(()),
    }
}

pub(crate) fn reserve(threads: usize, stack_bytes: usize) -> Result<Reservation, Error> {
    let (all, room) = &mut *IN_USE.lock();
    if all.threads == 0 {
        *room = None;
    }
    let stack_bytes = os::whole_stack_bytes(stack_bytes);
    let taken = room.get_or_insert_with(Room::measure).fit(threads, stack_bytes, *all)?;
    *all = all.combine(taken, u64::saturating_add);
    os::grow_futex_table(all.threads as usize);
    Ok(Reservation { taken })
}

pub(super) fn stacks_for(threads: usize) -> Stacks {
    Stacks::choose(threads, os::can_pool_stacks)
}

impl Stacks {
    fn choose(threads: usize, can_pool: impl FnOnce() -> bool) -> Self {
        if threads > MOST_STD_THREADS && can_pool() { Self::Pooled } else { Self::Separate }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let all = &mut IN_USE.lock().0;
        *all = all.combine(self.taken, u64::saturating_sub);
    }
}

impl Taken {
    const NOTHING: Self = Self { threads: 0, mappings: 0, address_bytes: 0 };

    fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        Self {
            threads: by(self.threads, other.threads),
            mappings: by(self.mappings, other.mappings),
            address_bytes: by(self.address_bytes, other.address_bytes),
        }
    }
}

impl Room {
    fn measure() -> Self {
        Self {
            threads: os::thread_limits(),
            memory: os::memory_limits(),
            mappings: os::mappings_left(),
            arenas: os::most_arenas(),
            page_bytes: os::page_bytes(),
            can_pool_stacks: os::can_pool_stacks(),
        }
    }

    fn bytes(&self, size: Size) -> u64 {
        size.bytes + size.pages * self.page_bytes
    }

    /// What a run takes beside the `others`, or its refusal.
    fn fit(&self, threads: usize, stack_bytes: usize, others: Taken) -> Result<Taken, Error> {
        let mappings_each = match Stacks::choose(threads, || self.can_pool_stacks) {
            Stacks::Pooled => 0,
            Stacks::Separate => MAPPINGS_PER_STD_THREAD,
        };
        let bytes_each = (stack_bytes as u64).saturating_add(self.bytes(THREAD_EXTRA));
        let by_count = (self.threads.iter())
            .map(|left| Left { amount: left.amount.saturating_sub(others.threads), ..*left });
        let by_memory = self.memory.iter().map(|&(counted, left)| Left {
            amount: self.threads_in(left.amount, counted, bytes_each, others),
            ..left
        });
        let by_mappings = self.mappings.and_then(|left| {
            let amount = left.saturating_sub(others.mappings).checked_div(mappings_each)?;
            Some(Left { amount, cause: "vm.max_map_count, at 4 mappings a thread" })
        });
        let threads = threads as u64;
        match by_count.chain(by_memory).chain(by_mappings).min() {
            Some(lowest) if lowest.amount < threads => Err(refusal(lowest, others)),
            _ => {
                let address_bytes = bytes_each.saturating_mul(threads);
                Ok(Taken { threads, mappings: mappings_each * threads, address_bytes })
            }
        }
    }

    /// How many threads, of `bytes_each` in address space, fit in what is `left` of a limit.
    fn threads_in(&self, left: u64, counted: Counted, bytes_each: u64, others: Taken) -> u64 {
        let left = left.saturating_sub(SPARE_BYTES);
        match counted {
            Counted::Resident => {
                (left / self.bytes(THREAD_RESIDENT)).saturating_sub(others.threads)
            }
            Counted::Writable => left.saturating_sub(others.address_bytes) / bytes_each,
            Counted::Mapped => {
                // Each of the first threads gets an arena, and making one briefly takes two.
                let left = left.saturating_sub(others.address_bytes).saturating_sub(ARENA_BYTES);
                let with_an_arena_each = left / bytes_each.saturating_add(ARENA_BYTES);
                let with_all_arenas = left.saturating_sub(self.arenas * ARENA_BYTES) / bytes_each;
                with_an_arena_each.saturating_sub(others.threads).max(with_all_arenas)
            }
        }
    }
}

fn refusal(Left { amount, cause }: Left, others: Taken) -> Error {
    let shared = match others.threads {
        0 => String::new(),
        threads => format!(", while other runs in this program hold {threads} threads"),
    };
    let reason = format!(
        "set by {cause}{shared}. Each process is a thread: set `engine` to sim, which gives the \
         same report without threads, or raise that limit"
    );
    Error::TooLarge { limit: amount as usize, reason }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STACK_BYTES: usize = 256 << 10;

    fn room(can_pool_stacks: bool) -> Room {
        let threads = vec![Left { amount: 32_000, cause: "kernel.pid_max" }];
        Room {
            threads,
            memory: Vec::new(),
            mappings: Some(64_000),
            arenas: 16,
            page_bytes: 4096,
            can_pool_stacks,
        }
    }

    /// The mappings that the run takes.
    fn fit(room: &Room, threads: usize) -> Result<u64, String> {
        let fitted = room.fit(threads, STACK_BYTES, Taken::NOTHING);
        fitted.map(|taken| taken.mappings).map_err(|error| error.to_string())
    }

    #[test]
    fn only_large_runs_pool_their_stacks_and_mappings_do_not_limit_them() {
        assert_eq!(fit(&room(true), 256), Ok(1024));
        assert_eq!(fit(&room(true), 257), Ok(0));
        assert_eq!(fit(&room(true), 32_000), Ok(0));
        assert!(fit(&room(true), 32_001).unwrap_err().contains("32000, set by kernel.pid_max"));
    }

    #[test]
    fn without_guards_every_run_has_std_threads_and_their_limit() {
        assert_eq!(fit(&room(false), 16_000), Ok(64_000));
        assert!(fit(&room(false), 16_001).unwrap_err().contains("16000, set by vm.max_map_count"));
    }

    #[test]
    fn a_limit_on_used_memory_does_not_count_whole_stacks() {
        let left = Left { amount: 200 << 20, cause: "a limit" };
        let under = |counted| Room { memory: vec![(counted, left)], ..room(true) };
        assert!(fit(&under(Counted::Resident), 5000).unwrap_err().contains("limit is 4096,"));
        assert!(fit(&under(Counted::Writable), 5000).unwrap_err().contains("limit is 614,"));
        assert!(fit(&under(Counted::Mapped), 5000).unwrap_err().contains("limit is 1,"));

        let with_large_pages = |counted| Room { page_bytes: 64 << 10, ..under(counted) };
        assert!(fit(&with_large_pages(Counted::Resident), 5000).unwrap_err().contains("is 682,"));
        assert!(fit(&with_large_pages(Counted::Writable), 5000).unwrap_err().contains("is 351,"));
    }
}
