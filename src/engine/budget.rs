//! Refusing a run that the machine cannot hold, before it starts.
//!
//! Near its limit on mappings or address space, `std` aborts inside the new thread, whatever
//! `spawn` returned. So handling a failed spawn is not enough.

use parking_lot::Mutex;

use super::os::{self, Ceiling};
use crate::error::Error;

/// A thread's address space besides its stack: guard pages, a signal stack, channels and heap.
const THREAD_EXTRA_BYTES: u64 = 64 * 1024;
const SIM_BYTES_PER_PROCESS: u64 = 300;
/// A smaller simulation is not worth asking the system about.
const SIM_SMALL: usize = 100_000;

/// What the runs under way in this program share.
static IN_USE: Mutex<InUse> = Mutex::new(InUse { threads: 0, bytes: 0, room: None });

struct InUse {
    threads: usize,
    bytes: u64,
    /// Measured when no run was under way, since a ring that is still spawning would be missed.
    room: Option<os::Room>,
}

/// Gives the threads back when dropped.
pub(super) struct Reservation {
    threads: usize,
    bytes: u64,
    pub(super) threads_in_all_runs: usize,
}

pub(super) fn reserve(threads: usize, stack_bytes: usize) -> Result<Reservation, Error> {
    let in_use = &mut *IN_USE.lock();
    let bytes_each = (stack_bytes as u64).saturating_add(THREAD_EXTRA_BYTES);
    let room = in_use.room.get_or_insert_with(os::Room::measure);
    let lowest = room.thread_ceilings(bytes_each, in_use.threads, in_use.bytes).min();
    if let Some(Ceiling { limit, cause }) = lowest.filter(|ceiling| ceiling.limit < threads) {
        let shared = match in_use.threads {
            0 => {
                in_use.room = None;
                String::new()
            }
            others => format!(", while other runs in this program hold {others} threads"),
        };
        let reason = format!(
            "set by {cause}{shared}. Each process is a thread: use the sim engine (--engine sim), \
             which gives the same report without threads, or raise that limit"
        );
        return Err(Error::TooLarge { limit, reason });
    }
    let bytes = bytes_each.saturating_mul(threads as u64).min(u64::MAX - in_use.bytes);
    in_use.threads += threads;
    in_use.bytes += bytes;
    Ok(Reservation { threads, bytes, threads_in_all_runs: in_use.threads })
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut in_use = IN_USE.lock();
        in_use.threads -= self.threads;
        in_use.bytes -= self.bytes;
        if in_use.threads == 0 {
            in_use.room = None;
        }
    }
}

pub(super) fn check_memory(processes: usize) -> Result<(), Error> {
    if processes < SIM_SMALL {
        return Ok(());
    }
    match os::Room::measure().memory_ceilings(SIM_BYTES_PER_PROCESS).min() {
        Some(Ceiling { limit, cause }) if limit < processes => {
            let reason = format!(
                "set by {cause}, at {SIM_BYTES_PER_PROCESS} bytes a process; use a smaller ring \
                 or allow more memory"
            );
            Err(Error::TooLarge { limit, reason })
        }
        _ => Ok(()),
    }
}
