//! For each process, the next round in which it has something to do without being sent anything.

use std::collections::BinaryHeap;

use crate::protocol::Index;

/// Most timers are put off again and again, and never run out. So a process keeps its old place in
/// the queue when its alarm moves later, and is moved only if it comes to the front.
#[derive(Default)]
pub(super) struct Alarms {
    /// By process, up to the last one that has ever had an alarm.
    alarms: Vec<Alarm>,
    queue: BinaryHeap<Entry>,
}

/// A round and a process, as one number that is quick to compare. The soonest is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl Entry {
    fn new(round: u64, index: Index) -> Self {
        Self(!(u128::from(round) << 64 | u128::from(index)))
    }

    fn parts(self) -> (u64, Index) {
        ((!self.0 >> 64) as u64, !self.0 as Index)
    }
}

#[derive(Clone, Default)]
struct Alarm {
    due: Option<u64>,
    /// The round under which it is in the queue. Its other entries there no longer count.
    queued: Option<u64>,
}

impl Alarms {
    #[inline]
    pub(super) fn set(&mut self, index: Index, due: Option<u64>) {
        match (due, self.alarms.get_mut(index as usize)) {
            (Some(round), _) => self.set_to(index, round),
            (None, Some(alarm)) => alarm.due = None,
            (None, None) => {}
        }
    }

    #[inline]
    fn set_to(&mut self, index: Index, round: u64) {
        if self.alarms.len() <= index as usize {
            self.alarms.resize(index as usize + 1, Alarm::default());
        }
        let alarm = &mut self.alarms[index as usize];
        alarm.due = Some(round);
        if alarm.queued.is_none_or(|queued| round < queued) {
            alarm.queued = Some(round);
            self.queue.push(Entry::new(round, index));
        }
    }

    /// The soonest alarm, and whose it is.
    #[inline]
    pub(super) fn first(&mut self) -> Option<(u64, Index)> {
        loop {
            let (round, index) = self.queue.peek()?.parts();
            let alarm = &mut self.alarms[index as usize];
            if alarm.queued != Some(round) {
                self.queue.pop();
            } else if alarm.due == Some(round) {
                return Some((round, index));
            } else {
                alarm.queued = alarm.due;
                match alarm.due {
                    Some(later) => *self.queue.peek_mut()? = Entry::new(later, index),
                    None => _ = self.queue.pop(),
                }
            }
        }
    }

    /// Turns off the alarms that are due by `now`, and adds their processes to `indices`.
    #[inline(always)]
    pub(super) fn take_due(&mut self, now: u64, indices: &mut Vec<Index>) {
        while self.queue.peek().is_some_and(|entry| entry.parts().0 <= now)
            && let Some((_, index)) = self.first().filter(|&(round, _)| round <= now)
        {
            self.queue.pop();
            self.alarms[index as usize] = Alarm::default();
            indices.push(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Random};

    #[test]
    fn it_agrees_with_a_plain_list_and_its_queue_stays_short() {
        let (mut alarms, mut list) = (Alarms::default(), [None; 6]);
        let mut draw = Random::new(1, Purpose::Order, [0; 3]);
        for now in 0..5000 {
            let index = draw.within(&(0..=5)) as usize;
            list[index] = draw.happens(0.9).then(|| now + draw.within(&(1..=30)));
            alarms.set(index as Index, list[index]);

            let mut taken = Vec::new();
            alarms.take_due(now, &mut taken);
            let is_due = |&index: &Index| list[index as usize].take_if(|it| *it <= now).is_some();
            assert_eq!(taken, Vec::from_iter((0..6).filter(is_due)));
            assert_eq!(alarms.first().map(|it| it.0), list.into_iter().flatten().min());
            assert!(alarms.queue.len() <= 30);
        }
    }
}
