//! What is due in which round, for the engines that have rounds.

use std::collections::BTreeMap;

use super::alarms::Alarms;
use crate::model::plan::Plan;

const MOST_NEAR_PAGES: u64 = 64;

/// Things to do in later rounds, and each node's alarm. Idle rounds cost nothing.
pub(super) struct Calendar<T> {
    pub(super) now: u64,
    /// The next few rounds, a power of two of them, each at its number modulo that. They cover the
    /// usual delays, so a message needs no search, and their buffers are used again.
    near: Box<[T]>,
    far: BTreeMap<u64, T>,
    pub(super) alarms: Alarms,
}

/// One round's things.
pub(super) trait Page: Default {
    fn is_empty(&self) -> bool;
}

impl<T: Page> Calendar<T> {
    pub(super) fn new(plan: &Plan) -> Self {
        let pages = MOST_NEAR_PAGES.min(*plan.network.delay.end()).next_power_of_two();
        let near = (0..pages).map(|_| T::default()).collect();
        Self { now: 0, near, far: BTreeMap::new(), alarms: Alarms::new(plan.world.size()) }
    }

    #[inline]
    fn place(&self, round: u64) -> usize {
        round as usize & (self.near.len() - 1)
    }

    #[inline]
    fn is_near(&self, round: u64) -> bool {
        round - self.now <= self.near.len() as u64
    }

    /// The page of a round after this one.
    #[inline]
    pub(super) fn page(&mut self, round: u64) -> &mut T {
        if self.is_near(round) { &mut self.near[self.place(round)] } else { self.far_page(round) }
    }

    #[cold]
    fn far_page(&mut self, round: u64) -> &mut T {
        self.far.entry(round).or_default()
    }

    /// The next round in which anything is due.
    #[inline(always)]
    pub(super) fn next_due(&self) -> Option<u64> {
        let next = self.now + 1;
        if self.near[self.place(next)].is_empty() { self.search_from(next) } else { Some(next) }
    }

    #[inline(never)]
    fn search_from(&self, next: u64) -> Option<u64> {
        let is_booked = |round: &u64| !self.near[self.place(*round)].is_empty();
        let booked = (next..=self.now.saturating_add(self.near.len() as u64)).find(is_booked);
        let alarm = self.alarms.first().map(|round| round.max(next));
        booked.or_else(|| self.far.keys().next().copied()).into_iter().chain(alarm).min()
    }

    /// Goes to a round no later than `next_due`, and swaps its page for the empty `today`.
    #[inline]
    pub(super) fn turn_to(&mut self, round: u64, today: &mut T) {
        self.now = round;
        std::mem::swap(today, &mut self.near[self.place(round)]);
        if !self.far.is_empty() {
            self.bring_near(today);
        }
    }

    fn bring_near(&mut self, today: &mut T) {
        while self.far.keys().next().is_some_and(|&round| self.is_near(round))
            && let Some((round, page)) = self.far.pop_first()
        {
            *(if round == self.now { &mut *today } else { self.page(round) }) = page;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::election::Hs;
    use crate::base::random::{Purpose, Random};
    use crate::model::scenario::{Engine, Scenario};
    use crate::protocol::Index;

    #[test]
    fn bookings_come_back_in_their_rounds_and_in_their_order() {
        for longest in [1, 2, 3, 64, 65, 1000, 1 << 40] {
            let scenario = Scenario::new([1]).delay(1..=longest);
            let plan =
                Plan::new(&crate::protocol::Typed::new(Hs::new), &scenario, Some(Engine::Sim))
                    .unwrap();
            let mut calendar = Calendar::<Vec<Index>>::new(&plan);
            let mut draw = Random::new(longest, Purpose::Order, [0; 3]);
            let (mut booked, mut taken, mut today) = (Vec::new(), Vec::new(), Vec::new());
            loop {
                for _ in 0..if booked.len() < 2000 { draw.within(&(1..=3)) } else { 0 } {
                    let booking =
                        (calendar.now + draw.within(&(1..=longest)), booked.len() as Index);
                    calendar.page(booking.0).push(booking.1);
                    booked.push(booking);
                }
                let Some(round) = calendar.next_due() else { break };
                calendar.turn_to(round, &mut today);
                taken.extend(today.drain(..).map(|it| (round, it)));
            }
            booked.sort_unstable();
            assert_eq!(taken, booked, "with delays up to {longest}");
        }
    }
}
