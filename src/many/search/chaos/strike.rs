//! Making one fault, once its kind, its victim and its time have been chosen.

use std::ops::Range;

use super::{Chaos, Dice, Window};
use crate::model::plan::Plan;
use crate::model::scenario::{At, Fault, Link, Partition, Span};
use crate::protocol::{Id, Index};

/// The rates of a clock that drifts.
const RATES: [f64; 6] = [0.25, 0.5, 0.75, 1.5, 2.0, 4.0];
/// Each message that a crash keeps from leaving takes a fault, so there are only so many.
const MOST_UNSENT: usize = 8;

pub(super) struct Striker<'a> {
    /// Before any fault was drawn.
    pub(super) plan: &'a Plan,
    pub(super) window: Window,
    pub(super) dice: Dice,
    /// A process cannot crash or pause while it is down or paused.
    stopped: Bookings,
    /// A clock has one rate at a time.
    drifting: Bookings,
}

#[derive(Default)]
struct Bookings(Vec<(Id, Range<u64>)>);

impl Bookings {
    /// Returns false, and books nothing, if the rounds touch some that the process has booked.
    fn book(&mut self, id: Id, rounds: Range<u64>) -> bool {
        let touches = |(other, its): &(Id, Range<u64>)| {
            *other == id && its.start <= rounds.end && rounds.start <= its.end
        };
        let is_free = !self.0.iter().any(touches);
        self.0.extend(is_free.then_some((id, rounds)));
        is_free
    }
}

impl<'a> Striker<'a> {
    pub(super) fn new(plan: &'a Plan, window: Window, dice: Dice) -> Self {
        let (mut stopped, mut drifting) = (Bookings::default(), Bookings::default());
        for fault in &plan.scenario.settings.faults {
            match *fault {
                Fault::Crash(At { id, .. }) | Fault::Pause { id, .. } => {
                    stopped.0.push((id, 0..u64::MAX))
                }
                Fault::Drift { id, rounds, .. } => drifting.0.push((id, rounds.range())),
                _ => {}
            }
        }
        Self { plan, window, dice, stopped, drifting }
    }

    /// How often a kind strikes, beside the others. Some never do, or would change nothing.
    pub(super) fn weight(kind: Chaos, plan: &Plan) -> usize {
        match kind {
            Chaos::Duplicate | Chaos::Reorder => 0,
            _ if !kind.can_affect(&plan.features) => 0,
            Chaos::Cut | Chaos::Partition | Chaos::Slow | Chaos::Loss if plan.world.size() == 1 => {
                0
            }
            Chaos::Partition => 5,
            Chaos::Crash => 3,
            Chaos::Pause | Chaos::Slow | Chaos::Loss => 2,
            Chaos::Cut | Chaos::Drift | Chaos::Jump => 1,
        }
    }

    /// Fast clocks for two processes, so that those time out first. Some bugs need the same two to
    /// take the lead from each other several times, which is otherwise rare among five.
    pub(super) fn favour_two(&mut self) -> Vec<Fault> {
        let (ids, rounds) = (&self.plan.world.ids, 0..self.window.healed_by);
        // A store's clients begin at the first processes.
        let mut two =
            if self.dice.happens(0.5) { ids[..2].to_vec() } else { self.dice.sample(ids, 2) };
        two.retain(|&id| self.drifting.book(id, rounds.clone()));
        two.into_iter()
            .map(|id| Fault::Drift { id, rate: 2.0, rounds: Span::new(rounds.clone()) })
            .collect()
    }

    /// A crash from which the process never recovers, unless it is to crash or pause later.
    pub(super) fn kill(&mut self, id: Id, round: u64) -> Option<Fault> {
        self.stopped.book(id, round..u64::MAX).then_some(Fault::Crash(At { id, round }))
    }

    /// The faults that make one of this kind, from a round within the window. It lasts for `length`
    /// rounds or to the window's end. There are none if it would clash with an earlier one.
    pub(super) fn strike(
        &mut self,
        kind: Chaos,
        victim: Index,
        from: u64,
        length: u64,
    ) -> Vec<Fault> {
        let Window { healed_by, .. } = self.window;
        let (id, until) = (self.plan.world.id(victim), healed_by.min(from + length));
        let rounds = Span::new(from..until);
        match kind {
            Chaos::Crash | Chaos::Pause if !self.stopped.book(id, from..until) => Vec::new(),
            Chaos::Crash => {
                let mut faults = vec![
                    Fault::Crash(At { id, round: from }),
                    Fault::Recover(At { id, round: until }),
                ];
                faults.extend(self.cut_step_short(victim, from..until));
                faults
            }
            Chaos::Pause => vec![Fault::Pause { id, rounds }],
            Chaos::Drift if !self.drifting.book(id, from..until) => Vec::new(),
            Chaos::Drift => vec![Fault::Drift { id, rate: self.dice.pick(&RATES), rounds }],
            Chaos::Jump => {
                let by = self.dice.length(healed_by) as i64 * self.dice.pick(&[1, -1]);
                vec![Fault::Jump { id, by, round: from }, Fault::Jump { id, by: -by, round: until }]
            }
            Chaos::Cut => {
                let peer = self.peer(victim);
                let (from, to, one_way) =
                    self.dice.pick(&[(id, peer, false), (id, peer, true), (peer, id, true)]);
                vec![Fault::Cut { from, to, one_way, rounds }]
            }
            Chaos::Partition => {
                let ids = &self.plan.world.ids;
                let others = self.dice.below(ids.len() as u64 / 2) as usize;
                let mut group = self.dice.sample(ids, others + 1);
                if !group.contains(&id) {
                    group[0] = id;
                }
                group.sort_unstable();
                vec![Fault::Partition(Partition { groups: vec![group], from, until: Some(until) })]
            }
            Chaos::Slow => {
                // It holds up what is sent in a shorter or longer time, and all that has arrived
                // when the window ends.
                let extra = until - from;
                let rounds = Span::new(from..from + self.dice.length(healed_by - until + 1));
                let delay = self.plan.network.delay.start().saturating_add(extra);
                vec![Fault::LinkDelay { link: self.links(victim), delay: delay..=delay, rounds }]
            }
            Chaos::Loss => {
                let probability =
                    self.dice.pick(&[0.5, 1.0, 1.0_f64]).max(self.plan.scenario.settings.loss);
                vec![Fault::LinkLoss { link: self.links(victim), probability, rounds }]
            }
            Chaos::Duplicate | Chaos::Reorder => Vec::new(),
        }
    }

    /// Some crashes come before the process's last messages have left. To the others that looks
    /// just like a cut that drops those messages on their way.
    fn cut_step_short(&mut self, victim: Index, down: Range<u64>) -> Vec<Fault> {
        if down.start == 0 || !self.dice.happens(0.3) {
            return Vec::new();
        }
        let Plan { world, network, .. } = self.plan;
        let rounds =
            Span::new(down.start..down.end.min(down.start.saturating_add(*network.delay.end())));
        let mut peers = self.dice.sample(&world.links.neighbours(victim), MOST_UNSENT);
        peers.retain(|&peer| peer != victim);
        let cut =
            |peer| Fault::Cut { from: world.id(victim), to: world.id(peer), one_way: true, rounds };
        self.dice.some_of(&peers, 0.6).into_iter().map(cut).collect()
    }

    fn peer(&mut self, index: Index) -> Id {
        let world = &self.plan.world;
        world.id(self.dice.pick(&world.links.neighbours(index)))
    }

    /// One link of a process, or all of them.
    fn links(&mut self, index: Index) -> Link {
        let (id, peer) = (self.plan.world.id(index), self.peer(index));
        let all = [Link::AllFrom(id), Link::AllTo(id), Link::AllOf(id)];
        let one = [Link::OneWay(id, peer), Link::OneWay(peer, id), Link::Between(id, peer)];
        let links = if self.dice.happens(0.6) { all } else { one };
        self.dice.pick(&links)
    }
}
