//! What is due in which round, for the two engines that have rounds.

use std::collections::{BTreeMap, BTreeSet};

use crate::protocol::Seat;

/// Things to do in later rounds, and each node's alarm. Idle rounds cost nothing.
pub(super) struct Calendar<T> {
    pub(super) now: u64,
    /// Round `now + 1`, which without delays is all there is.
    next: T,
    later: BTreeMap<u64, T>,
    alarms: BTreeSet<(u64, Seat)>,
}

/// One round's things.
pub(super) trait Page: Default {
    fn is_empty(&self) -> bool;
}

impl<T: Page> Calendar<T> {
    pub(super) fn new() -> Self {
        Self { now: 0, next: T::default(), later: BTreeMap::new(), alarms: BTreeSet::new() }
    }

    /// The page of a round after this one.
    #[inline]
    pub(super) fn page(&mut self, round: u64) -> &mut T {
        if round == self.now + 1 { &mut self.next } else { self.later_page(round) }
    }

    #[cold]
    fn later_page(&mut self, round: u64) -> &mut T {
        self.later.entry(round).or_default()
    }

    #[inline]
    pub(super) fn move_alarm(&mut self, seat: Seat, old: Option<u64>, new: Option<u64>) {
        if old != new {
            if let Some(round) = old {
                self.alarms.remove(&(round, seat));
            }
            self.alarms.extend(new.map(|round| (round, seat)));
        }
    }

    /// Adds the nodes whose alarms are due.
    #[inline]
    pub(super) fn ringing(&self, seats: &mut Vec<Seat>) {
        if !self.alarms.is_empty() {
            seats.extend(self.alarms.range(..=(self.now, Seat::MAX)).map(|&(_, seat)| seat));
        }
    }

    /// The next round in which anything is due.
    #[inline]
    pub(super) fn next_round(&self) -> Option<u64> {
        if !self.next.is_empty() {
            return Some(self.now + 1);
        }
        let alarm = self.alarms.first().map(|&(round, _)| round.max(self.now + 1));
        alarm.into_iter().chain(self.later.keys().next().copied()).min()
    }

    /// Goes to the round that `next_round` gave, and swaps its page for the empty `today`.
    #[inline]
    pub(super) fn turn_to(&mut self, round: u64, today: &mut T) {
        self.now = round;
        std::mem::swap(today, &mut self.next);
        if !self.later.is_empty() {
            for (round, page) in [(round, today), (round + 1, &mut self.next)] {
                if let Some(booked) = self.later.remove(&round) {
                    *page = booked;
                }
            }
        }
    }
}
