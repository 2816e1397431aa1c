//! Staying within the machine's memory, where a failed allocation would abort the program.
//!
//! What is known in advance is [required](require). The rest depends on a run's messages, its
//! faults and the protocol's own heap, so it is [watched](Watch).

use std::time::{Duration, Instant};

use crate::base::error::Error;
use crate::base::os::{self, Counted, Footprint, Left};

/// Kept free for what is allocated between two looks at the limits.
pub(crate) const SPARE_BYTES: u64 = 8 << 20;
/// Less than this is not worth asking the system about.
const NOTABLE_BYTES: u64 = 1 << 20;
/// The least time between two looks at the program's size. A shorter run never asks for it.
const PAUSE: Duration = Duration::from_millis(1);
/// How fast a program may grow, at most.
const BYTES_A_PAUSE: u64 = 8 << 20;
const MOST_PAUSES: u64 = 50;

/// What is left under the tightest limit, if any is known.
pub(crate) fn left() -> Option<Left> {
    os::memory_limits().into_iter().map(|(_, left)| left).min()
}

/// The limit that this many more bytes would break, and what can be had under it.
fn shortage(bytes: u64) -> Option<Left> {
    let left = (bytes >= NOTABLE_BYTES).then(left)??;
    let amount = left.amount.saturating_sub(SPARE_BYTES);
    (amount < bytes).then_some(Left { amount, ..left })
}

/// Refuses `what` unless it can have this many bytes more than the program holds now.
pub(crate) fn require(bytes: u64, what: &str) -> Result<(), Error> {
    let Some(Left { amount, cause }) = shortage(bytes) else { return Ok(()) };
    let (needed, left) = (bytes.div_ceil(1 << 20), amount >> 20);
    let reason = format!("{what} needs {needed} MiB, and {left} MiB are left of {cause}");
    Err(Error::OutOfMemory { reason })
}

/// The same for processes, where the refusal can say how many would fit.
pub(crate) fn require_each(processes: usize, bytes_each: usize) -> Result<(), Error> {
    let bytes = (bytes_each as u64).saturating_mul(processes as u64);
    let Some(Left { amount, cause }) = shortage(bytes) else { return Ok(()) };
    let reason = format!(
        "set by {cause}, at {bytes_each} bytes or more a process; use fewer processes or allow \
         more memory"
    );
    Err(Error::TooLarge { limit: (amount / bytes_each as u64) as usize, reason })
}

/// Follows the program's growth during a run. It reads the clock, then the program's size, then
/// the limits: each is dearer than the one before, and rarer.
pub(crate) struct Watch {
    next_look: Instant,
    /// The more room there was when the limits were last read, the longer this is.
    pause: Duration,
    /// The program's size at the first look, and when the limits were last read.
    sizes: Option<(Footprint, Footprint)>,
    kept_bytes: u64,
}

impl Watch {
    pub(crate) fn new() -> Self {
        Self::keeping(0)
    }

    /// For work that needs this many more bytes to end, even if it is stopped.
    pub(crate) fn keeping(kept_bytes: u64) -> Self {
        Self { next_look: Instant::now() + PAUSE, pause: PAUSE, sizes: None, kept_bytes }
    }

    /// An error if the run might not survive until the next look.
    pub(crate) fn look(&mut self) -> Result<(), Error> {
        let time = Instant::now();
        if time < self.next_look {
            return Ok(());
        }
        self.next_look = time + self.pause;
        let Some(size) = os::footprint() else { return Ok(()) };
        let (first, last) = *self.sizes.get_or_insert((size, size));
        let (in_all, lately) = (growth(first, size), growth(last, size));
        if lately.writable.max(lately.resident) < NOTABLE_BYTES {
            return Ok(());
        }
        self.sizes = Some((first, size));
        let mut pauses = MOST_PAUSES;
        for (counted, Left { amount, cause }) in os::memory_limits() {
            let Some(slack) =
                amount.checked_sub(next_allocation(counted, in_all) + self.kept_bytes)
            else {
                let (used, left) = (size.resident >> 20, amount >> 20);
                let reason = format!(
                    "the run was about to outgrow {cause}, with {used} MiB in use and {left} MiB left"
                );
                return Err(Error::OutOfMemory { reason });
            };
            pauses = pauses.min(slack / BYTES_A_PAUSE);
        }
        self.pause = PAUSE * (1 + pauses as u32);
        self.next_look = time + self.pause;
        Ok(())
    }
}

fn growth(from: Footprint, to: Footprint) -> Footprint {
    Footprint {
        writable: to.writable.saturating_sub(from.writable),
        resident: to.resident.saturating_sub(from.resident),
    }
}

/// What a run may take at once, given all that it has gained. That may be one vector.
fn next_allocation(counted: Counted, gained: Footprint) -> u64 {
    SPARE_BYTES
        + match counted {
            // It doubles its capacity.
            Counted::Mapped | Counted::Writable => gained.writable,
            // It is sorted, which fills a buffer of half its length.
            Counted::Resident => gained.resident / 2,
        }
}
