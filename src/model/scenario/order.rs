//! Arrangements of ids: the named orders, and all of them by number.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Scenario, check_size};
use crate::base::error::{Error, require};
use crate::base::random::{Purpose, Random, shuffle};
use crate::protocol::{Id, Order};

/// The ids 1 to `n`.
pub(crate) fn ids_in_order(order: Order, n: usize, seed: u64) -> Result<Vec<Id>, Error> {
    check_size(n)?;
    let all = 1..=n as Id;
    Ok(match order {
        Order::Ascending => all.collect(),
        Order::Descending => all.rev().collect(),
        Order::Random => {
            let mut ids: Vec<Id> = all.collect();
            shuffle(&mut ids, seed);
            ids
        }
        Order::BitReversal => {
            let places = n.next_power_of_two() as Id;
            let unused_bits = Id::BITS - places.ilog2();
            (0..places)
                .map(|place| place.reverse_bits().unbounded_shr(unused_bits) + 1)
                .filter(|id| all.contains(id))
                .collect()
        }
    })
}

impl Scenario {
    /// With ids that its seed picks from this range. The lowest takes the place of the lowest that it
    /// had, also in its links and its faults, and so on upwards.
    pub(crate) fn with_ids_from(mut self, range: &RangeInclusive<Id>) -> Result<Self, Error> {
        let mut old = self.settings.ids.to_vec();
        old.sort_unstable();
        let new = pick_ids(old.len(), range, self.settings.seed)?;
        // An id that no process has stays as it is, to be refused.
        let new_id = |id| Some(old.binary_search(&id).map_or(id, |place| new[place]));
        self.settings = self.settings.renumbered(&new_id);
        Ok(self)
    }
}

/// `n` different ids in ascending order. By Floyd's method, each such set is as likely as any other.
fn pick_ids(n: usize, range: &RangeInclusive<Id>, seed: u64) -> Result<Vec<Id>, Error> {
    let (least, most) = (*range.start(), *range.end());
    let Some(others) = (n as u64).checked_sub(1) else { return Ok(Vec::new()) };
    require(least <= most, "`id_range` runs backwards")?;
    require(others <= most - least, &format!("`id_range` has fewer than {n} ids"))?;
    let (mut random, mut picked) = (Random::new(seed, Purpose::Order, [1, 0, 0]), BTreeSet::new());
    for top in most - others..=most {
        if !picked.insert(random.within(&(least..=top))) {
            picked.insert(top);
        }
    }
    Ok(picked.into_iter().collect())
}

/// How many arrangements `n` things have, unless that is too many to count.
pub(crate) fn factorial(n: usize) -> Option<u64> {
    (1..=n as u64).try_fold(1, u64::checked_mul)
}

/// Puts ids into the arrangement with this number, in lexicographic order of their places. Number 0
/// changes nothing. The first (n - 1)! leave the first id in front, and so give each ring once.
pub(crate) fn arrange(ids: &mut [Id], mut number: u64) {
    for place in 0..ids.len() {
        let ways = factorial(ids.len() - place - 1).unwrap_or(u64::MAX);
        ids[place..=place + (number / ways) as usize].rotate_right(1);
        number %= ways;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_number_gives_the_next_arrangement() {
        let arranged = |number| {
            let mut ids = [1, 2, 3, 4, 5];
            super::arrange(&mut ids, number);
            ids
        };
        let all = Vec::from_iter((0..120).map(arranged));
        assert!(all.is_sorted_by(|one, next| one < next));
        assert_eq!(
            [all[0], all[23], all[119]],
            [[1, 2, 3, 4, 5], [1, 5, 4, 3, 2], [5, 4, 3, 2, 1]]
        );
    }
}
