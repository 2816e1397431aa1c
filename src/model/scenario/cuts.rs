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
        !self.0.is_empty() && find(&self.0, round, &|_| Some(())).is_some()
    }

    #[inline]
    pub(super) fn cause(&self, from: Index, to: Index, round: u64) -> Option<DropCause> {
        self.0.first().filter(|first| first.rounds.start <= round)?;
        find(&self.0, round, &|links| links.cause((from, to)))
    }
}

fn note_healing(part: &mut [Cut]) -> u64 {
    let (earlier, rest) = part.split_at_mut(part.len() / 2);
    let Some((root, later)) = rest.split_first_mut() else { return 0 };
    root.all_healed = root.rounds.end.max(note_healing(earlier)).max(note_healing(later));
    root.all_healed
}

/// The first answer of `ask` about a cut that is in force in this round.
fn find<T>(part: &[Cut], round: u64, ask: &impl Fn(&Severed) -> Option<T>) -> Option<T> {
    let middle = part.len() / 2;
    let root = part.get(middle).filter(|root| round < root.all_healed)?;
    find(&part[..middle], round, ask).or_else(|| {
        let own = root.rounds.contains(&round).then(|| ask(&root.links)).flatten();
        own.or_else(|| {
            find(Some(&part[middle + 1..]).filter(|_| root.rounds.start <= round)?, round, ask)
        })
    })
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
