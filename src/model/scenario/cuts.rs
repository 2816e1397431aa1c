//! Which links are down in which rounds.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Fault, Partition};
use crate::base::error::{Error, require};
use crate::protocol::{DropCause, Id, Index, World};

/// An interval tree, so that a cut costs a message nothing while it is not in force: sorted by
/// beginning, with the middle of each part as its root.
#[derive(Clone, Default)]
pub(super) struct Cuts(Vec<Cut>);

#[derive(Clone)]
struct Cut {
    links: Severed,
    rounds: Range<u64>,
    /// When the last cut in its part of the tree has healed.
    all_healed: u64,
}

#[derive(Clone)]
enum Severed {
    BetweenGroups(BTreeMap<Index, usize>),
    One { from: Index, to: Index, one_way: bool },
}

impl Cuts {
    pub(super) fn new(faults: &[Fault], world: &World) -> Result<Self, Error> {
        let mut all = Vec::new();
        for fault in faults {
            let (links, rounds, name) = match *fault {
                Fault::Partition(ref it) => (groups(it, world)?, it.rounds(), "partition"),
                Fault::Cut { from, to, one_way, rounds } => {
                    (link(from, to, one_way, world)?, rounds, "cut")
                }
                _ => continue,
            };
            require(!rounds.range().is_empty(), &format!("a {name} must heal after it starts"))?;
            all.push(Cut { links, rounds: rounds.range(), all_healed: 0 });
        }
        // Where two hold at once the first is blamed, whichever was listed first.
        all.sort_by_key(|it| (it.rounds.start, matches!(it.links, Severed::One { .. })));
        note_healing(&mut all);
        Ok(Self(all))
    }

    #[inline]
    pub(super) fn any_in(&self, round: u64) -> bool {
        self.spans(round) && find(&self.0, round, &|_| Some(())).is_some()
    }

    #[inline]
    pub(super) fn cause(&self, from: Index, to: Index, round: u64) -> Option<DropCause> {
        self.spans(round).then(|| find(&self.0, round, &|links| links.cause((from, to))))?
    }

    /// Whether the first cut has begun by this round, and the last has not healed.
    #[inline]
    fn spans(&self, round: u64) -> bool {
        self.0.first().is_some_and(|first| first.rounds.start <= round)
            && round < self.0[self.0.len() / 2].all_healed
    }
}

fn note_healing(part: &mut [Cut]) -> u64 {
    let (earlier, rest) = part.split_at_mut(part.len() / 2);
    let Some((root, later)) = rest.split_first_mut() else { return 0 };
    root.all_healed = root.rounds.end.max(note_healing(earlier)).max(note_healing(later));
    root.all_healed
}

/// The first answer of `ask` about a cut that is in force in this round.
fn find<T>(mut part: &[Cut], round: u64, ask: &impl Fn(&Severed) -> Option<T>) -> Option<T> {
    while let (earlier, [root, later @ ..]) = part.split_at(part.len() / 2)
        && round < root.all_healed
    {
        let answer = if earlier.is_empty() { None } else { find(earlier, round, ask) };
        if answer.is_some() || round < root.rounds.start {
            return answer;
        }
        if round < root.rounds.end
            && let Some(answer) = ask(&root.links)
        {
            return Some(answer);
        }
        part = later;
    }
    None
}

impl Severed {
    fn cause(&self, (sender, receiver): (Index, Index)) -> Option<DropCause> {
        match *self {
            Self::BetweenGroups(ref group_of) => {
                (group_of.get(&sender) != group_of.get(&receiver)).then_some(DropCause::Partition)
            }
            Self::One { from, to, one_way } => {
                let is_back = !one_way && (receiver, sender) == (from, to);
                (is_back || (sender, receiver) == (from, to)).then_some(DropCause::Cut)
            }
        }
    }
}

fn link(a: Id, b: Id, one_way: bool, world: &World) -> Result<Severed, Error> {
    let (from, to) = ends_of_link(a, b, world, "to cut")?;
    Ok(Severed::One { from, to, one_way })
}

/// `purpose` ends the refusal.
pub(super) fn ends_of_link(
    a: Id,
    b: Id,
    world: &World,
    purpose: &str,
) -> Result<(Index, Index), Error> {
    let (from, to) = (world.require_index(a)?, world.require_index(b)?);
    let is_link = from != to && world.links.joins(from, to);
    require(is_link, &format!("there is no link between {a} and {b} {purpose}"))
        .map(|()| (from, to))
}

fn groups(partition: &Partition, world: &World) -> Result<Severed, Error> {
    let mut group_of = BTreeMap::new();
    for (group, ids) in partition.groups.iter().enumerate() {
        require(!ids.is_empty(), "a partition has an empty group")?;
        for &id in ids {
            if group_of.insert(world.require_index(id)?, group).is_some() {
                return Err(Error::invalid(format!("a partition lists {id} twice")));
            }
        }
    }
    let groups = partition.groups.len() + usize::from(group_of.len() < world.ids.len());
    require(groups > 1, "a partition with everyone in one group cuts nothing")?;
    Ok(Severed::BetweenGroups(group_of))
}
