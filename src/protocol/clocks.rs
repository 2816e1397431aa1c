//! The processes' own clocks, which may drift and jump.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Index;

/// Rates are kept in millionths, so that every engine and every machine computes the same times.
const TRUE_RATE: u128 = 1_000_000;
/// Clocks that are more than this many lengths apart, and are not closing in on each other, have
/// already shown what that does.
const LONGEST_LEAD: u64 = 20;

/// A process that is not listed has a true clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clocks(BTreeMap<Index, OwnClock>);

#[derive(Clone, Debug, Default)]
struct OwnClock {
    /// In order and apart, each with its rate.
    drifts: Vec<(Range<u64>, u128)>,
    jumps: Vec<(u64, i64)>,
}

impl Clocks {
    /// Returns false, and changes nothing, if the clock already drifts in one of these rounds.
    pub(crate) fn drift(&mut self, index: Index, rate: f64, rounds: Range<u64>) -> bool {
        let drifts = &mut self.0.entry(index).or_default().drifts;
        let place = drifts.partition_point(|(other, _)| other.end <= rounds.start);
        let is_free = drifts.get(place).is_none_or(|(next, _)| rounds.end <= next.start);
        if is_free {
            drifts.insert(place, (rounds, (rate * TRUE_RATE as f64).round() as u128));
        }
        is_free
    }

    /// The processes whose clocks are not true.
    pub(crate) fn disturbed(&self) -> impl Iterator<Item = Index> {
        self.0.keys().copied()
    }

    pub(crate) fn jump(&mut self, index: Index, by: i64, round: u64) {
        self.0.entry(index).or_default().jumps.push((round, by));
    }

    /// What a process's clock reads in a round. It never reads less than 0.
    pub(crate) fn read(&self, index: Index, round: u64) -> u64 {
        let Some(clock) = self.0.get(&index) else { return round };
        let stretches = clock.stretches(0..round);
        let elapsed: u128 = stretches.map(|(it, rate)| u128::from(it.end - it.start) * rate).sum();
        let jumps = clock.jumps.iter().filter(|&&(when, _)| when <= round);
        let jumped: i128 = jumps.map(|&(_, by)| i128::from(by)).sum();
        ((elapsed / TRUE_RATE) as i128 + jumped).clamp(0, u64::MAX.into()) as u64
    }

    /// The round in which a timer runs out that is set now for `length` rounds of the process's clock.
    #[inline]
    pub(crate) fn due(&self, index: Index, now: u64, length: u64) -> u64 {
        self.0.get(&index).map_or(now.saturating_add(length), |clock| clock.due(now, length))
    }

    /// The true rounds that a `length` takes on the slowest clock, once all passing drifts are over.
    pub(crate) fn on_the_slowest(&self, length: u64) -> u64 {
        let rate = self.0.values().map(OwnClock::lasting_rate).fold(TRUE_RATE, u128::min);
        rounds_to_gain(length, rate)
    }

    /// How long after `round` any two of n clocks that keep different rates are sure to be `length`
    /// apart. The faster one may first have to catch up.
    pub(crate) fn rounds_to_part(&self, length: u64, round: u64, n: Index) -> u64 {
        let mut rates = BTreeSet::from_iter(self.0.values().map(OwnClock::lasting_rate));
        rates.extend((self.0.len() < n as usize).then_some(TRUE_RATE));
        let gaps = rates.iter().zip(rates.iter().skip(1)).map(|(slow, fast)| fast - slow);
        let readings = self.0.keys().map(|&index| self.read(index, round));
        let (least, most) = readings.fold((round, round), |(a, b), it| (a.min(it), b.max(it)));
        let lead = (most - least).min(round.saturating_add(length.saturating_mul(LONGEST_LEAD)));
        let lead = lead.max(self.lead_of_a_slower_clock(round, n));
        gaps.min().map_or(0, |gap| rounds_to_gain(length.saturating_add(lead), gap))
    }

    /// The most by which one of n clocks is ahead of a faster one in this round.
    fn lead_of_a_slower_clock(&self, round: u64, n: Index) -> u64 {
        let own = self.0.iter().map(|(&index, it)| (it.lasting_rate(), self.read(index, round)));
        let mut clocks = Vec::from_iter(own);
        clocks.extend((self.0.len() < n as usize).then_some((TRUE_RATE, round)));
        let leads = clocks.iter().flat_map(|&(rate, reading)| {
            let faster = clocks.iter().filter(move |other| other.0 > rate);
            faster.map(move |other| reading.saturating_sub(other.1))
        });
        leads.max().unwrap_or(0)
    }
}

fn rounds_to_gain(length: u64, rate: u128) -> u64 {
    (u128::from(length) * TRUE_RATE).div_ceil(rate).try_into().unwrap_or(u64::MAX)
}

impl OwnClock {
    fn lasting_rate(&self) -> u128 {
        let lasting = self.drifts.last().filter(|(rounds, _)| rounds.end == u64::MAX);
        lasting.map_or(TRUE_RATE, |&(_, rate)| rate)
    }

    fn due(&self, now: u64, length: u64) -> u64 {
        let mut left = u128::from(length) * TRUE_RATE;
        for (rounds, rate) in self.stretches(now..u64::MAX) {
            let (needed, available) = (left.div_ceil(rate), u128::from(rounds.end - rounds.start));
            if needed <= available {
                return rounds.start + needed as u64;
            }
            left -= available * rate;
        }
        u64::MAX
    }

    /// Cuts `rounds` into stretches with one rate each.
    fn stretches(&self, rounds: Range<u64>) -> impl Iterator<Item = (Range<u64>, u128)> {
        let changes =
            self.drifts.iter().flat_map(|(it, rate)| [(it.start, TRUE_RATE), (it.end, *rate)]);
        changes.chain([(u64::MAX, TRUE_RATE)]).scan(rounds.start, move |from, (until, rate)| {
            let until = until.clamp(*from, rounds.end);
            Some((std::mem::replace(from, until)..until, rate))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Clocks;

    #[test]
    fn timers_follow_a_drift_and_ignore_a_jump() {
        let mut clocks = Clocks::default();
        assert!(clocks.drift(0, 0.5, 10..20) && clocks.drift(0, 2.0, 30..u64::MAX));
        assert!(!clocks.drift(0, 3.0, 19..21));
        clocks.jump(0, -100, 40);
        let readings = [0, 10, 11, 12, 20, 30, 39, 40, 100].map(|round| clocks.read(0, round));
        assert_eq!(readings, [0, 10, 10, 11, 15, 25, 43, 0, 65]);
        let dues =
            [(0, 0), (0, 10), (8, 4), (15, 5), (35, 21)].map(|(now, it)| clocks.due(0, now, it));
        assert_eq!(dues, [0, 10, 14, 23, 46]);
        assert_eq!((clocks.read(1, 7), clocks.due(1, 7, 3)), (7, 10));
    }
}
