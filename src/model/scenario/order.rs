//! Arrangements of ids: the named orders, and all of them by number.

use super::check_size;
use crate::base::error::Error;
use crate::base::random::shuffle;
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
