//! Totals of messages. Each driver keeps its own, and they are added up at the end.

use std::collections::BTreeMap;
use std::ptr;

use super::{DropCause, Index, Payload};

#[derive(Clone, Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Counts {
    pub(crate) sent: ByKind,
    pub(crate) delivered: ByKind,
    /// Sorted by number.
    pub(crate) phases: Vec<PhaseCount>,
    pub(crate) duplicated: u64,
    pub(crate) dropped: u64,
    /// By [`DropCause`], whether it has dropped any.
    pub(crate) drop_causes: [bool; 4],
    /// Whether a message has taken longer than the usual delay, and whether one has overtaken another.
    pub(crate) has_slow: bool,
    pub(crate) has_overtaking: bool,
    /// By receiver.
    pub(crate) last_drops: BTreeMap<Index, Dropped>,
    /// Messages that were left on their way, or that had to wait at a paused process.
    pub(crate) in_flight: u64,
    /// Those among them that went on once the pause had ended. Another driver may have counted them.
    pub(crate) released: u64,
}

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
struct KindCount {
    #[cfg_attr(feature = "mpi", serde(deserialize_with = "kept_name"))]
    name: Name,
    count: u64,
}

/// A protocol has few kinds of message, so a list is quicker than a map.
#[derive(Clone, Default)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ByKind {
    /// The first few are looked through without a loop.
    first: [KindCount; 8],
    others: Vec<KindCount>,
}

impl ByKind {
    /// The name is nearly always the very string that is listed, which is quick to see.
    #[inline]
    pub(crate) fn add(&mut self, name: Name, count: u64) {
        match self.first.iter_mut().find(|kind| ptr::eq(kind.name, name)) {
            Some(kind) => kind.count += count,
            None => self.entry(name).count += count,
        }
    }

    #[cold]
    fn entry(&mut self, name: Name) -> &mut KindCount {
        let all = || self.first.iter().chain(&self.others);
        let listed = all().position(|kind| kind.name == name);
        let kind = match listed.or_else(|| all().position(|kind| kind.count == 0)) {
            Some(place) if place < self.first.len() => &mut self.first[place],
            Some(place) => &mut self.others[place - self.first.len()],
            None => self.others.push_mut(KindCount::default()),
        };
        kind.name = name;
        kind
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Name, u64)> {
        let kinds = self.first.iter().chain(&self.others).filter(|kind| kind.count > 0);
        kinds.map(|kind| (kind.name, kind.count))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PhaseCount {
    pub(crate) number: u32,
    pub(crate) candidates: u64,
    pub(crate) messages: u64,
}

/// One process's messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Traffic {
    pub(crate) sent: u64,
    pub(crate) delivered: u64,
}

/// A kind of message. Under this alias serde does not try to borrow it from its input.
type Name = &'static str;

/// A name from another rank. A protocol has only a few, so each is kept for good.
#[cfg(feature = "mpi")]
fn kept_name<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
    static KEPT: parking_lot::Mutex<Vec<Name>> = parking_lot::Mutex::new(Vec::new());
    let (name, mut kept): (String, _) = (serde::Deserialize::deserialize(input)?, KEPT.lock());
    let known = kept.iter().copied().find(|&it| it == name);
    Ok(known.unwrap_or_else(|| kept.push_mut(name.leak())))
}

/// Ordered by round, and then by whatever makes every engine pick the same one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Dropped {
    pub(crate) round: u64,
    pub(crate) to: Index,
    pub(crate) from: Index,
    #[cfg_attr(feature = "mpi", serde(deserialize_with = "kept_name"))]
    pub(crate) kind: Name,
    pub(crate) cause: DropCause,
}

impl Counts {
    #[inline]
    pub(crate) fn phase(&mut self, number: u32) -> &mut PhaseCount {
        match self.phases.get(number as usize) {
            Some(phase) if phase.number == number => &mut self.phases[number as usize],
            _ => self.find_phase(number),
        }
    }

    #[cold]
    fn find_phase(&mut self, number: u32) -> &mut PhaseCount {
        let place =
            self.phases.binary_search_by_key(&number, |phase| phase.number).unwrap_or_else(|gap| {
                self.phases.insert(gap, PhaseCount { number, candidates: 0, messages: 0 });
                gap
            });
        &mut self.phases[place]
    }

    #[inline(always)]
    pub(super) fn count_sent(&mut self, kind: Name, phase: Option<u32>) {
        self.sent.add(kind, 1);
        if let Some(phase) = phase {
            self.phase(phase).messages += 1;
        }
    }

    /// Undoes [`count_sent`](Self::count_sent).
    pub(super) fn take_back(&mut self, message: &Payload) {
        self.sent.entry(message.kind()).count -= 1;
        if let Some(phase) = message.phase() {
            self.phase(phase).messages -= 1;
            self.phases.retain(|phase| phase.messages + phase.candidates > 0);
        }
    }

    pub(crate) fn count_drop(&mut self, dropped: Dropped) {
        self.dropped += 1;
        self.drop_causes[dropped.cause as usize] = true;
        self.keep_if_last(dropped);
    }

    fn keep_if_last(&mut self, dropped: Dropped) {
        let last = self.last_drops.entry(dropped.to).or_insert(dropped);
        *last = dropped.max(*last);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        other.sent.iter().for_each(|(kind, count)| self.sent.add(kind, count));
        other.delivered.iter().for_each(|(kind, count)| self.delivered.add(kind, count));
        for theirs in &other.phases {
            let ours = self.phase(theirs.number);
            ours.candidates += theirs.candidates;
            ours.messages += theirs.messages;
        }
        self.duplicated += other.duplicated;
        self.dropped += other.dropped;
        self.drop_causes
            .iter_mut()
            .zip(other.drop_causes)
            .for_each(|(ours, theirs)| *ours |= theirs);
        self.has_slow |= other.has_slow;
        self.has_overtaking |= other.has_overtaking;
        self.in_flight += other.in_flight;
        self.released += other.released;
        other.last_drops.values().for_each(|&dropped| self.keep_if_last(dropped));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_counted_once_however_many_there_are_and_wherever_its_name_lies() {
        let mut counts = ByKind::default();
        for _ in 0..3 {
            for kind in 1..=20 {
                counts.add(kind.to_string().leak(), kind);
            }
        }
        let counted = Vec::from_iter(counts.iter().map(|(name, count)| (name.to_string(), count)));
        assert_eq!(counted, Vec::from_iter((1..=20).map(|kind| (kind.to_string(), 3 * kind))));
    }
}
