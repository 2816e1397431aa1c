//! Faults that never heal, and the majority that must get on without the processes that they strike.

use std::collections::{BTreeMap, BTreeSet};

use super::{Chaos, Menu, Striker};
use crate::model::judge::Spec;
use crate::model::scenario::{At, Fault, Link, Partition, Settings, Span};
use crate::protocol::{Id, LinkKind};

/// Each lasting cut is a fault of its own, so only so many processes get some.
const MOST_HALF_CUT_OFF: usize = 3;

/// For some seeds, faults that take a minority away for good.
pub(super) fn draw(menu: Menu<'_>, striker: &mut Striker<'_>) -> Vec<Fault> {
    let (plan, healed_by) = (striker.plan, striker.window.healed_by);
    let (settings, ids) = (&plan.scenario.settings, &plan.world.ids);
    let mut fates = Vec::from_iter(
        [Chaos::Crash, Chaos::Partition].into_iter().filter(|it| menu.kinds.contains(it)),
    );
    fates.extend(menu.has_lasting_cuts.then_some([Chaos::Cut; 4]).into_iter().flatten());
    let largest_minority = (ids.len() - 1) / 2;
    // Nobody can tell in advance whom a fault on the leader will take away.
    let is_possible = Spec::of(plan.goal).promises_majority
        && plan.world.links.kind() == LinkKind::Complete
        && settings.next_leader_fault().is_none()
        && largest_minority > 0
        && !fates.is_empty();
    if !is_possible || !striker.dice.happens(if menu.has_lasting_cuts { 0.6 } else { 0.2 }) {
        return Vec::new();
    }

    // With just a bare majority left, every one of them is needed.
    let dice = &mut striker.dice;
    let size = if dice.happens(0.7) {
        largest_minority
    } else {
        1 + dice.below(largest_minority as u64) as usize
    };
    let (mut faults, mut apart, mut half_cut_off) = (Vec::new(), Vec::new(), 0);
    // Late, so that the other faults find everyone there.
    let from = healed_by - dice.length(healed_by);
    for id in dice.sample(ids, size) {
        match striker.dice.pick(&fates) {
            Chaos::Crash => faults.extend(striker.kill(id, from)),
            Chaos::Partition => apart.push(id),
            _ if half_cut_off == MOST_HALF_CUT_OFF => {}
            _ => {
                half_cut_off += 1;
                let (dice, rounds) = (&mut striker.dice, Span::new(from..));
                let (others, share) = (
                    Vec::from_iter(ids.iter().copied().filter(|&it| it != id)),
                    dice.pick(&[0.3, 0.75]),
                );
                let ways =
                    dice.pick(&[(false, false), (false, false), (true, false), (true, true)]);
                faults.extend(dice.some_of(&others, share).into_iter().map(|other| match ways {
                    (one_way, false) => Fault::Cut { from: id, to: other, one_way, rounds },
                    (one_way, true) => Fault::Cut { from: other, to: id, one_way, rounds },
                }));
            }
        }
    }
    apart.sort_unstable();
    if !apart.is_empty() {
        faults.push(Fault::Partition(Partition { groups: vec![apart], from, until: None }));
    }
    // The scenario may have lasting faults of its own.
    let with_all =
        Settings { faults: [&settings.faults[..], &faults].concat(), ..settings.clone() };
    if Connected::at_end(&with_all).has_majority() { faults } else { Vec::new() }
}

/// The largest group of running processes that no partition divides when a run ends, and the links
/// that are cut within it.
pub(in crate::many::search) struct Connected {
    processes: usize,
    group: BTreeSet<Id>,
    /// Each with its lower id first. A link that is cut one way counts as cut.
    cuts: BTreeSet<(Id, Id)>,
}

impl Connected {
    pub(in crate::many::search) fn at_end(settings: &Settings) -> Self {
        let lasts = |rounds: Span| {
            rounds.until.is_none_or(|until| settings.run_for.is_some_and(|last| last < until))
        };
        let recovers = |crash: At| {
            let is_later = |it: &Fault| matches!(it, Fault::Recover(at) if at.id == crash.id && at.round > crash.round);
            settings.faults.iter().any(is_later)
        };
        // By process: its side of each partition.
        let mut sides = BTreeMap::from_iter(settings.ids.iter().map(|&id| (id, Vec::new())));
        let mut cuts = BTreeSet::new();
        for (nth, fault) in settings.faults.iter().enumerate() {
            match *fault {
                Fault::Crash(at) if !recovers(at) => _ = sides.remove(&at.id),
                Fault::Pause { id, rounds } if lasts(rounds) => _ = sides.remove(&id),
                Fault::Cut { from, to, rounds, .. } if lasts(rounds) => {
                    _ = cuts.insert((from.min(to), from.max(to)))
                }
                Fault::LinkLoss { link, probability: 1.0, rounds } if lasts(rounds) => match link {
                    Link::Between(a, b) | Link::OneWay(a, b) => {
                        _ = cuts.insert((a.min(b), a.max(b)))
                    }
                    Link::AllOf(id) | Link::AllFrom(id) | Link::AllTo(id) => _ = sides.remove(&id),
                },
                Fault::Partition(ref partition) if lasts(partition.rounds()) => {
                    for (side, ids) in partition.groups.iter().enumerate() {
                        ids.iter().for_each(|&id| {
                            _ = sides.entry(id).and_modify(|it| it.push((nth, side)))
                        });
                    }
                }
                _ => {}
            }
        }
        let mut groups = BTreeMap::<_, BTreeSet<Id>>::new();
        for (id, sides) in sides {
            groups.entry(sides).or_default().insert(id);
        }
        let group = groups.into_values().max_by_key(BTreeSet::len).unwrap_or_default();
        cuts.retain(|(a, b)| group.contains(a) && group.contains(b));
        Self { processes: settings.ids.len(), group, cuts }
    }

    /// Whether this process has working links to enough others to make a majority.
    pub(in crate::many::search) fn reaches_majority(&self, id: Id) -> bool {
        let lost = self.cuts.iter().filter(|&&(a, b)| a == id || b == id).count();
        self.group.contains(&id) && 2 * (self.group.len() - lost) > self.processes
    }

    /// Whether a majority can all reach each other. It leaves out the process with the most cuts
    /// until none is left, so it may overlook a majority, but never makes one up.
    pub(in crate::many::search) fn has_majority(&self) -> bool {
        let (mut cuts, mut left) = (self.cuts.clone(), self.group.len());
        loop {
            let mut counts = BTreeMap::<Id, usize>::new();
            cuts.iter()
                .flat_map(|&(a, b)| [a, b])
                .for_each(|id| *counts.entry(id).or_default() += 1);
            let Some((worst, _)) = counts.into_iter().max_by_key(|&(_, count)| count) else {
                return 2 * left > self.processes;
            };
            cuts.retain(|&(a, b)| a != worst && b != worst);
            left -= 1;
        }
    }
}
