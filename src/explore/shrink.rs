//! Making a failing scenario smaller while it fails in the same way.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::ops::RangeInclusive;

use crate::error::Error;
use crate::protocol::Id;
use crate::report::{Process, Report, Verdict};
use crate::scenario::{Scenario, Settings};

/// A smaller system draws other numbers, so it gets this many seeds in which to fail.
const SEEDS_PER_CANDIDATE: u64 = 300;
/// Shrinking stops once it has cost about as much as this many messages: a few seconds.
const EFFORT: u64 = 20_000_000;
/// What a run costs besides its messages.
const EFFORT_PER_RUN: u64 = 50;
/// A visit to a lock has two timers and three outputs.
const EFFORT_PER_ENTRY: u64 = 5;

pub(super) fn shrink(
    mut failing: Scenario,
    run: &dyn Fn(&Scenario) -> Result<Report, Error>,
) -> Result<(Scenario, Verdict), Error> {
    // Crashing everyone is an easy way to have no leader, but it is another failure. So is
    // reaching another limit.
    let symptom = |report: &Report| {
        let has_survivor = report.processes().iter().any(Process::is_alive);
        let limit = (report.verdict() == Verdict::Limit).then(|| discriminant(&report.stop));
        (report.verdict(), has_survivor, limit)
    };
    let wanted = symptom(&run(&failing)?);
    let mut effort = 0;
    'smaller: loop {
        let current = failing.settings.clone();
        for settings in candidates(&current).filter(|candidate| *candidate != current) {
            let mut candidate = Scenario { settings, ..failing.clone() };
            let other_seeds = if is_random(&candidate.settings) { SEEDS_PER_CANDIDATE } else { 0 };
            for seed in [candidate.settings.seed].into_iter().chain(0..other_seeds) {
                if effort > EFFORT {
                    break 'smaller;
                }
                candidate.settings.seed = seed;
                effort += EFFORT_PER_RUN + candidate.settings.ids.len() as u64;
                let Ok(report) = run(&candidate) else { break };
                effort += report.messages() + EFFORT_PER_ENTRY * report.entries();
                if symptom(&report) == wanted {
                    failing = candidate;
                    continue 'smaller;
                }
            }
        }
        break;
    }
    Ok((failing, wanted.0))
}

fn is_random(settings: &Settings) -> bool {
    let ranges = [&settings.delay, &settings.hold, &settings.think];
    let varies = ranges.into_iter().flatten().any(|range| range.start() < range.end());
    varies || settings.reorder || settings.loss > 0.0 || settings.duplicate > 0.0
}

/// Each is one step simpler, or no different. The largest steps come first.
fn candidates(settings: &Settings) -> impl Iterator<Item = Settings> {
    let edited = |edit: &dyn Fn(&mut Settings)| {
        let mut copy = settings.clone();
        edit(&mut copy);
        copy
    };
    let mut simpler = vec![
        edited(&|it| it.loss = 0.0),
        edited(&|it| it.duplicate = 0.0),
        edited(&|it| it.reorder = false),
        edited(&|it| it.timeout = None),
        edited(&|it| it.entries = None),
        edited(&|it| it.entries = it.entries.map(|entries| entries.div_ceil(2))),
        edited(&|it| it.delay = None),
        edited(&|it| it.hold = None),
        edited(&|it| it.think = None),
        edited(&|it| halve(&mut it.delay)),
        edited(&|it| halve(&mut it.hold)),
        edited(&|it| halve(&mut it.think)),
        edited(&renumber),
    ];
    if !is_random(settings) {
        simpler.push(edited(&|it| it.seed = 0));
    }
    let each = move |count: usize, remove: fn(&mut Settings, usize)| {
        (0..count).map(move |index| edited(&|it| remove(it, index)))
    };
    let fewer_faults = each(settings.partitions.len(), |it, index| _ = it.partitions.remove(index))
        .chain(each(settings.recoveries.len(), |it, index| _ = it.recoveries.remove(index)))
        .chain(each(settings.crashes.len(), |it, index| _ = it.crashes.remove(index)))
        .chain(each(settings.initiators.len(), |it, index| _ = it.initiators.remove(index)));

    let halving = |&size: &usize| Some(size / 2);
    let sizes =
        std::iter::successors(halving(&settings.ids.len()), halving).take_while(|&size| size > 0);
    let fewer_processes = sizes
        .flat_map(|size| settings.ids.chunks(size))
        .map(move |gone| edited(&|it| remove_processes(it, gone.iter().copied().collect())));
    fewer_processes.chain(fewer_faults).chain(simpler)
}

fn halve(range: &mut Option<RangeInclusive<u64>>) {
    *range = range.take().map(|range| range.start().div_ceil(2)..=range.end().div_ceil(2));
}

fn remove_processes(settings: &mut Settings, gone: BTreeSet<Id>) {
    settings.ids = settings.ids.iter().copied().filter(|id| !gone.contains(id)).collect();
    for list in [&mut settings.initiators, &mut settings.crashes, &mut settings.recoveries] {
        list.retain(|at| !gone.contains(&at.id));
    }
    for partition in &mut settings.partitions {
        partition.groups.iter_mut().for_each(|group| group.retain(|id| !gone.contains(id)));
        partition.groups.retain(|group| !group.is_empty());
    }
}

/// To 1..n, keeping their order by size.
fn renumber(settings: &mut Settings) {
    let mut sorted = settings.ids.to_vec();
    sorted.sort_unstable();
    let rank = |id: Id| sorted.partition_point(|&other| other <= id) as Id;
    settings.ids = settings.ids.iter().map(|&id| rank(id)).collect();
    let lists = [&mut settings.initiators, &mut settings.crashes, &mut settings.recoveries];
    let in_lists = lists.into_iter().flatten().map(|at| &mut at.id);
    let in_groups = settings.partitions.iter_mut().flat_map(|cut| cut.groups.iter_mut().flatten());
    in_lists.chain(in_groups).for_each(|id| *id = rank(*id));
}
