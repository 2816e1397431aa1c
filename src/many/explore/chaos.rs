//! A schedule of faults, drawn from a seed.

use std::collections::BTreeMap;

use crate::base::error::{Error, require};
use crate::base::random::{Purpose, Random, shuffle};
use crate::model::event::Stop;
use crate::model::plan::Plan;
use crate::model::report::Report;
use crate::model::scenario::{At, Fault, Link, Partition, Scenario, Span};
use crate::protocol::{Id, Index, World};

/// The most faults of one schedule.
const MOST_FAULTS: u64 = 10;
/// For how many of the protocol's longest waits faults go on, unless the scenario says how long it runs.
const WAITS_OF_CHAOS: u64 = 12;
/// In a window of fewer such waits, hardly a fault could outlast one.
const FEWEST_WAITS: u64 = 2;
pub(super) const LONGEST_WINDOW: u64 = 1 << 60;
/// The rates of a clock that drifts.
const RATES: [f64; 6] = [0.25, 0.5, 0.75, 1.5, 2.0, 4.0];

/// A kind of fault that [`Search::chaos`](super::Search::chaos) may draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Chaos {
    /// A process crashes, and recovers.
    Crash,
    /// A process is paused.
    Pause,
    /// One link is cut, one way or both.
    Cut,
    /// The processes are split in two groups.
    Partition,
    /// A process's clock runs at a quarter to four times the true rate.
    Drift,
    /// A process's clock jumps ahead or back, and is later put right.
    Jump,
    /// One link is slow, one way or both.
    Slow,
}

impl Chaos {
    /// Every kind, which is what a bare `--chaos` draws.
    pub const ALL: &[Self] = &[
        Self::Crash,
        Self::Pause,
        Self::Cut,
        Self::Partition,
        Self::Drift,
        Self::Jump,
        Self::Slow,
    ];
}

/// When the faults of a search fall.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) healed_by: u64,
    /// If the system comes to rest by itself, the rounds that this takes without faults.
    work: Option<u64>,
}

impl Window {
    /// `calm` is the report of the plan's run, without any faults drawn.
    pub(super) fn new(given: Option<u64>, plan: &Plan, calm: &Report) -> Result<Self, Error> {
        let work = calm.rounds().filter(|_| calm.stop == Stop::Finished);
        let wait = plan.world.longest_wait(&plan.features);
        let healed_by = match (given, plan.scenario.settings.run_for) {
            (Some(rounds), _) => rounds,
            (None, Some(last)) => {
                let needed = wait.saturating_mul(3 * FEWEST_WAITS);
                let ever_waits = plan.features.has_timeouts || !plan.features.lengths.is_empty();
                let why = format!(
                    "faults get a third of the run, so hardly one could outlast the {wait} rounds \
                     that {} may wait; raise `run_for` to {needed}, or leave it out",
                    plan.algorithm
                );
                require(last >= needed || !ever_waits, &why)?;
                last / 3
            }
            (None, None) => {
                wait.saturating_mul(WAITS_OF_CHAOS).max(work.unwrap_or(0).saturating_mul(2))
            }
        };
        Ok(Self { healed_by: healed_by.clamp(1, LONGEST_WINDOW), work })
    }
}

/// The faults that the plan's seed adds to it.
pub(super) fn schedule(
    kinds: &[Chaos],
    Window { healed_by, work }: Window,
    Plan { scenario: Scenario { settings, .. }, world, .. }: &Plan,
) -> Vec<Fault> {
    let mut dice = Dice(Random::new(settings.seed, Purpose::Chaos, [0; 3]));
    // A process cannot crash or pause while it is down or paused.
    let mut busy: BTreeMap<Id, Vec<(u64, u64)>> = BTreeMap::new();
    for fault in &settings.faults {
        if let Fault::Crash(At { id, .. }) | Fault::Pause { id, .. } = *fault {
            busy.insert(id, vec![(0, u64::MAX)]);
        }
    }
    // Bugs hide where faults meet, so each seed crowds its own into a shorter or longer time.
    let horizon = healed_by.div_ceil(1 + dice.below(4));
    let (mut faults, mut previous_end) = (Vec::new(), 0);
    for _ in 0..=dice.below(MOST_FAULTS) {
        // A fault that strikes a system at rest tests little. So it falls within the work, or within
        // what is left of that when the previous fault has healed.
        let from = match work {
            Some(work) => {
                let resumed = [0, previous_end][dice.below(2) as usize];
                (resumed + dice.below(work.min(healed_by) + 1)).min(healed_by - 1)
            }
            None => dice.below(horizon),
        };
        let until = from + dice.length(healed_by - from);
        previous_end = until;
        let rounds = Span { from, until: Some(until) };
        let index = dice.below(world.size().into()) as Index;
        let id = world.id(index);
        match kinds[dice.below(kinds.len() as u64) as usize] {
            kind @ (Chaos::Crash | Chaos::Pause) => {
                let spans = busy.entry(id).or_default();
                if spans.iter().any(|&(begins, ends)| from <= ends && begins <= until) {
                    continue;
                }
                spans.push((from, until));
                faults.extend(match kind {
                    Chaos::Pause => vec![Fault::Pause { id, rounds }],
                    _ => vec![
                        Fault::Crash(At { id, round: from }),
                        Fault::Recover(At { id, round: until }),
                    ],
                });
            }
            Chaos::Drift => {
                let overlaps = |fault: &Fault| matches!(*fault, Fault::Drift { id: other, rounds, .. } if other == id && rounds.from < until && from < rounds.range().end);
                let rate = RATES[dice.below(RATES.len() as u64) as usize];
                if !settings.faults.iter().chain(&faults).any(overlaps) {
                    faults.push(Fault::Drift { id, rate, rounds });
                }
            }
            Chaos::Jump => {
                let by = dice.length(healed_by) as i64 * [1, -1][dice.below(2) as usize];
                faults.extend([(by, from), (-by, until)].map(|(by, round)| Fault::Jump {
                    id,
                    by,
                    round,
                }));
            }
            Chaos::Cut | Chaos::Partition | Chaos::Slow if world.size() == 1 => {}
            Chaos::Cut => {
                let to = world.id(dice.neighbour(world, index));
                faults.push(Fault::Cut { from: id, to, one_way: dice.below(2) == 1, rounds });
            }
            Chaos::Slow => {
                let to = world.id(dice.neighbour(world, index));
                let link = [Link::Between(id, to), Link::OneWay(id, to)][dice.below(2) as usize];
                // The last slow message must have arrived when all has healed.
                let delay = dice.length(healed_by - until + 1);
                faults.push(Fault::LinkDelay { link, delay: delay..=delay, rounds });
            }
            Chaos::Partition => {
                let mut group = world.ids.to_vec();
                shuffle(&mut group, dice.0.number());
                group.truncate(1 + dice.below(u64::from(world.size()) / 2) as usize);
                group.sort_unstable();
                faults.push(Fault::Partition(Partition {
                    groups: vec![group],
                    from,
                    until: Some(until),
                }));
            }
        }
    }
    faults
}

struct Dice(Random);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0.within(&(0..=bound - 1))
    }

    /// From 1 to `most`. Short lengths are as likely as long ones.
    fn length(&mut self, most: u64) -> u64 {
        let longest = most >> self.below(u64::from(most.ilog2()) + 1);
        1 + self.below(longest)
    }

    fn neighbour(&mut self, world: &World, index: Index) -> Index {
        let all = world.links.neighbours(index);
        all[self.below(all.len() as u64) as usize]
    }
}
