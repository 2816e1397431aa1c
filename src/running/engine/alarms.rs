//! For each process, the next round in which it has something to do without being sent anything.

use crate::protocol::Index;

/// Later than any alarm.
const OFF: u64 = u64::MAX;

/// A tournament tree. Its leaves are the processes' alarms, and each other place has the sooner of
/// its two children. The root is place 1, and the children of place p are 2p and 2p + 1.
pub(super) struct Alarms {
    leaves: usize,
    /// Empty until there is an alarm, which in many runs is never.
    tree: Vec<u64>,
}

impl Alarms {
    pub(super) fn new(processes: Index) -> Self {
        Self { leaves: (processes as usize).next_power_of_two(), tree: Vec::new() }
    }

    #[inline]
    pub(super) fn set(&mut self, index: Index, due: Option<u64>) {
        if self.tree.is_empty() {
            if due.is_none() {
                return;
            }
            self.tree = vec![OFF; 2 * self.leaves];
        }
        let mut place = self.leaves + index as usize;
        let mut soonest = due.map_or(OFF, |round| round.min(OFF - 1));
        while place > 0 {
            self.tree[place] = soonest;
            soonest = soonest.min(self.tree[place ^ 1]);
            place /= 2;
        }
    }

    /// The round of the soonest alarm.
    #[inline]
    pub(super) fn first(&self) -> Option<u64> {
        self.tree.get(1).copied().filter(|&round| round != OFF)
    }

    /// Turns off the alarms that are due by `now`, and adds their processes to `indices`.
    #[inline(always)]
    pub(super) fn take_due(&mut self, now: u64, indices: &mut Vec<Index>) {
        while self.first().is_some_and(|round| round <= now) {
            indices.push(self.take_first());
        }
    }

    /// Of several alarms in one round, it takes that of the lowest index.
    fn take_first(&mut self) -> Index {
        let mut place = 1;
        while place < self.leaves {
            place = 2 * place + usize::from(self.tree[2 * place] != self.tree[1]);
        }
        let index = (place - self.leaves) as Index;
        self.set(index, None);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Random};

    #[test]
    fn it_agrees_with_a_plain_list() {
        let (mut alarms, mut list) = (Alarms::new(6), [None; 6]);
        let mut draw = Random::new(1, Purpose::Order, [0; 3]);
        for now in 0..5000 {
            let index = draw.within(&(0..=5)) as usize;
            list[index] = draw.happens(0.9).then(|| now + draw.within(&(1..=30)));
            alarms.set(index as Index, list[index]);

            let mut taken = Vec::new();
            alarms.take_due(now, &mut taken);
            let is_due = |&index: &Index| list[index as usize].take_if(|it| *it <= now).is_some();
            assert_eq!(taken, Vec::from_iter((0..6).filter(is_due)));
            assert_eq!(alarms.first(), list.into_iter().flatten().min());
        }
    }
}
