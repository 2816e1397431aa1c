//! What is fixed for a whole run and may be shown to handlers.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::Id;

/// A process's place in the list of ids.
pub(crate) type Seat = u32;

/// The visits that each client of a lock makes.
#[derive(Clone, Debug)]
pub(crate) struct Workload {
    pub(crate) entries: u64,
    pub(crate) hold: RangeInclusive<u64>,
    pub(crate) think: RangeInclusive<u64>,
}

/// Public only because the sealed half of `Topology` mentions it.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) ids: Arc<[Id]>,
    pub(crate) seed: u64,
    pub(crate) timeout_rounds: u64,
    pub(crate) workload: Workload,
    /// Built on first use: a large ring without faults never looks up an id.
    seats_by_id: OnceLock<Vec<(Id, Seat)>>,
}

impl World {
    pub(crate) fn new(ids: Arc<[Id]>, seed: u64, timeout_rounds: u64, workload: Workload) -> Self {
        Self { ids, seed, timeout_rounds, workload, seats_by_id: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn size(&self) -> Seat {
        self.ids.len() as Seat
    }

    #[inline]
    pub(crate) fn id(&self, seat: Seat) -> Id {
        self.ids[seat as usize]
    }

    pub(crate) fn seat(&self, id: Id) -> Option<Seat> {
        let sorted = self.seats_by_id.get_or_init(|| {
            let mut pairs: Vec<(Id, Seat)> = self.ids.iter().copied().zip(0..).collect();
            pairs.sort_unstable();
            pairs
        });
        let found = sorted.binary_search_by_key(&id, |pair| pair.0).ok()?;
        Some(sorted[found].1)
    }

    /// For handlers, where a stranger's id is a bug that the verdict should report.
    #[track_caller]
    pub(crate) fn seat_of_member(&self, id: Id) -> Seat {
        match self.seat(id) {
            Some(seat) => seat,
            None => panic!("there is no process with id {id}"),
        }
    }

    #[inline]
    pub(crate) fn right_of(&self, seat: Seat) -> Seat {
        if seat + 1 == self.size() { 0 } else { seat + 1 }
    }

    #[inline]
    pub(crate) fn left_of(&self, seat: Seat) -> Seat {
        if seat == 0 { self.size() - 1 } else { seat - 1 }
    }
}
