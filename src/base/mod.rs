//! What everything else stands on: errors, seeded numbers, and the machine.

pub(crate) mod error;
pub(crate) mod memory;
pub(crate) mod os;
pub(crate) mod random;

/// The name of a process. Ids are unique within a run, and 0 is an id like any other.
pub type Id = u64;
