//! The ways in which a scenario can be made smaller. Each lists its largest steps first.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::model::scenario::{Fault, Settings, Shape};
use crate::protocol::Id;

pub(super) type Candidates<'a> = Box<dyn Iterator<Item = Settings> + 'a>;

/// Whether the seed matters, even if the handlers make no random choice.
pub(super) fn is_random(settings: &Settings) -> bool {
    let is_wide = |range: &Option<RangeInclusive<u64>>| {
        range.as_ref().is_some_and(|it| it.start() < it.end())
    };
    let varies = is_wide(&settings.delay) || is_wide(&settings.hold) || is_wide(&settings.think);
    let has_chance = settings.reorder || settings.loss > 0.0 || settings.duplicate > 0.0;
    let is_by_chance = |fault: &Fault| match fault {
        Fault::LinkDelay { delay, .. } => delay.start() < delay.end(),
        Fault::LinkLoss { probability, .. } => *probability < 1.0,
        _ => false,
    };
    varies
        || settings.faults.iter().any(is_by_chance)
        || has_chance
        || settings.shape == Some(Shape::Random)
}

fn edited(settings: &Settings, edit: impl FnOnce(&mut Settings)) -> Settings {
    let mut copy = settings.clone();
    edit(&mut copy);
    copy
}

/// The last leaves as many, numbered from 1 in their order of size.
pub(super) fn fewer_processes(settings: &Settings) -> Candidates<'_> {
    let halving = |&size: &usize| Some(size / 2);
    let sizes = std::iter::successors(halving(&settings.ids.len()), halving);
    let without = move |gone: &[Id]| {
        let gone: BTreeSet<Id> = gone.iter().copied().collect();
        settings.renumbered(&|id| (!gone.contains(&id)).then_some(id))
    };
    let renumbered = move || {
        let mut sorted = settings.ids.to_vec();
        sorted.sort_unstable();
        settings.renumbered(&|id| Some(sorted.partition_point(|&other| other <= id) as Id))
    };
    let fewer = sizes.take_while(|&size| size > 0).flat_map(|size| settings.ids.chunks(size));
    Box::new(fewer.map(without).chain(std::iter::once_with(renumbered)))
}

/// The places of the faults, in the order of time. What undoes a fault goes with it, since staying
/// down, or keeping a wrong time, would be a new fault.
fn episodes(faults: &[Fault]) -> Vec<Vec<usize>> {
    let undoes = |later: &Fault, earlier: &Fault| match (later, earlier) {
        (Fault::Recover(recovery), Fault::Crash(crash)) => recovery.id == crash.id,
        (Fault::Jump { id, by, .. }, Fault::Jump { id: other, by: its, .. }) => {
            id == other && its.checked_neg() == Some(*by)
        }
        _ => false,
    };
    let mut places = Vec::from_iter(0..faults.len());
    places.sort_by_key(|&place| faults[place].begins());
    let mut episodes: Vec<Vec<usize>> = Vec::new();
    for place in places {
        match episodes
            .iter_mut()
            .rfind(|it| it.len() == 1 && undoes(&faults[place], &faults[it[0]]))
        {
            Some(episode) => episode.push(place),
            None => episodes.push(vec![place]),
        }
    }
    episodes
}

/// The latest go first, since those that come after the failure play no part in it.
pub(super) fn fewer_faults(settings: &Settings) -> Candidates<'_> {
    let episodes = episodes(&settings.faults);
    let (mut parts, mut size) = (Vec::new(), episodes.len());
    while size > 0 {
        parts.extend(episodes.rchunks(size).map(<[_]>::concat));
        size = if size == 1 { 0 } else { size.div_ceil(2) };
    }
    let without = |gone: Vec<usize>| {
        let mut places = 0..;
        edited(settings, |it| {
            it.faults.retain(|_| places.next().is_some_and(|place| !gone.contains(&place)))
        })
    };
    let initiators = 0..settings.initiators.len();
    let fewer_initiators =
        initiators.map(|index| edited(settings, |it| _ = it.initiators.remove(index)));
    Box::new(parts.into_iter().map(without).chain(fewer_initiators))
}

/// With less time before a fault begins or ends, so that it and all that follows come earlier. A story is
/// mostly the steps in between. The longest waits go first.
pub(super) fn earlier_faults(settings: &Settings) -> Candidates<'_> {
    let mut moments = vec![0];
    for fault in &settings.faults {
        moments.extend(fault.moments());
    }
    moments.sort_unstable();
    let mut cuts = Vec::new();
    for &[earlier, later] in moments.array_windows() {
        cuts.extend([2, 8].map(|divisor| ((later - earlier) / divisor, later)));
    }
    cuts.retain(|&(by, _)| by > 0);
    cuts.sort_unstable();
    let hastened = |(by, from): (u64, u64)| {
        let new_round = |round| if round >= from { round - by } else { round };
        edited(settings, |it| it.faults.iter_mut().for_each(|fault| fault.reschedule(&new_round)))
    };
    Box::new(cuts.into_iter().rev().map(hastened))
}

/// Each fault that heals, with half its length.
pub(super) fn shorter_faults(settings: &Settings) -> Candidates<'_> {
    let halved = |episode: Vec<usize>| {
        let (from, last) = (settings.faults[episode[0]].begins(), episode[episode.len() - 1]);
        let new_round = |round: u64| from + (round - from).div_ceil(2);
        edited(settings, |it| it.faults[last].reschedule(&new_round))
    };
    Box::new(episodes(&settings.faults).into_iter().map(halved))
}

pub(super) fn smaller_numbers(settings: &Settings) -> Candidates<'_> {
    fn halve(range: &mut Option<RangeInclusive<u64>>) {
        *range = range.take().map(|range| range.start().div_ceil(2)..=range.end().div_ceil(2));
    }
    let edits: [fn(&mut Settings); 17] = [
        |it| it.loss = 0.0,
        |it| it.duplicate = 0.0,
        |it| it.reorder = false,
        |it| it.amnesia = false,
        |it| it.timeout = None,
        |it| it.entries = None,
        |it| it.entries = it.entries.map(|entries| entries.div_ceil(2)),
        |it| it.keys = None,
        |it| it.clients = None,
        |it| it.clients = it.clients.map(|clients| clients.div_ceil(2)),
        |it| it.delay = None,
        |it| it.hold = None,
        |it| it.think = None,
        |it| halve(&mut it.delay),
        |it| halve(&mut it.hold),
        |it| halve(&mut it.think),
        |it| it.seed = 0,
    ];
    Box::new(edits.into_iter().map(|edit| edited(settings, edit)))
}
