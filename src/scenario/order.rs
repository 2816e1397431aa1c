//! Rings of the ids 1 to n.

use super::check_size;
use crate::draw::shuffle;
use crate::error::Error;
use crate::protocol::Id;

/// A way to arrange the ids 1 to n round a ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Shuffled. A seed gives the same ring on every machine and in every release.
    #[default]
    Random,
    /// 1, 2, .., n.
    Ascending,
    /// n, .., 2, 1.
    Descending,
    /// 1, 5, 3, 7, 2, 6, 4, 8 for n = 8: half the candidates survive each phase.
    BitReversal,
}

impl Order {
    /// The ids 1 to `n` in this order. Only [`Order::Random`] uses the seed.
    ///
    /// # Errors
    ///
    /// If `n` is 0, or more than any engine takes.
    pub fn ids(self, n: usize, seed: u64) -> Result<Vec<Id>, Error> {
        check_size(n)?;
        let all = 1..=n as Id;
        Ok(match self {
            Self::Ascending => all.collect(),
            Self::Descending => all.rev().collect(),
            Self::Random => {
                let mut ids: Vec<Id> = all.collect();
                shuffle(&mut ids, seed);
                ids
            }
            Self::BitReversal => {
                let places = n.next_power_of_two() as Id;
                let unused_bits = Id::BITS - places.ilog2();
                (0..places)
                    .map(|place| place.reverse_bits().unbounded_shr(unused_bits) + 1)
                    .filter(|id| all.contains(id))
                    .collect()
            }
        })
    }
}
