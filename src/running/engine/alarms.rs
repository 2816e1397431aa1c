//! For each process, the next round in which it has something to do without being sent anything.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::protocol::Index;

/// Most timers are put off again and again, and never run out. So a process keeps its old place in
/// the queue when its alarm moves later, and is moved only if it comes to the front.
#[derive(Default)]
pub(super) struct Alarms {
    /// By process, up to the last one that has ever had an alarm.
    alarms: Vec<Alarm>,
    queue: BinaryHeap<Reverse<(u64, Index)>>,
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

    fn set_to(&mut self, index: Index, round: u64) {
        if self.alarms.len() <= index as usize {
            self.alarms.resize(index as usize + 1, Alarm::default());
        }
        let alarm = &mut self.alarms[index as usize];
        alarm.due = Some(round);
        if alarm.queued.is_none_or(|queued| round < queued) {
            alarm.queued = Some(round);
            self.queue.push(Reverse((round, index)));
        }
    }

    /// The soonest alarm, and whose it is.
    #[inline]
    pub(super) fn first(&mut self) -> Option<(u64, Index)> {
        loop {
            let &Reverse((round, index)) = self.queue.peek()?;
            let Alarm { due, queued } = self.alarms[index as usize];
            if (due, queued) == (Some(round), Some(round)) {
                return Some((round, index));
            }
            self.queue.pop();
            if queued == Some(round) {
                self.alarms[index as usize].queued = None;
                self.set(index, due);
            }
        }
    }

    /// Turns off the alarms that are due by `now`, and adds their processes to `indices`.
    #[inline]
    pub(super) fn take_due(&mut self, now: u64, indices: &mut Vec<Index>) {
        while let Some((_, index)) = self.first().filter(|&(round, _)| round <= now) {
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
