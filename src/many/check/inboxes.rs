//! The messages on their way to one process, as one number.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use super::intern::{Map, SharedInterner};
use crate::protocol::Port;

const UNKNOWN: u32 = u32::MAX;

/// An interned message, and the link that it is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Letter {
    pub(super) port: Port,
    /// The sender's index.
    pub(super) from: u8,
    pub(super) message: u32,
}

impl Letter {
    /// As one word, which is quicker to hash.
    #[inline]
    pub(super) fn word(self) -> u64 {
        let link = u64::from(self.from) << 1 | self.port as u64;
        link << 32 | u64::from(self.message)
    }
}

/// A letter in an inbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Queued {
    pub(super) letter: Letter,
    /// In how many rounds it may arrive, and in how many it must. Without a clock both are 0.
    pub(super) earliest: u32,
    pub(super) latest: u32,
    /// Whether it has arrived at a paused process, and waits there.
    pub(super) is_held: bool,
}

impl Hash for Queued {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.letter.word());
        state.write_u32(self.earliest ^ self.latest.rotate_left(16));
    }
}

impl Queued {
    /// `None` once it has left its link.
    #[inline]
    fn link(&self) -> Option<(Port, u8)> {
        (!self.is_held).then_some((self.letter.port, self.letter.from))
    }
}

/// An inbox is a list in the order in which the engines serve it: first the messages that a pause
/// has held back, and then each link's.
#[derive(Clone)]
pub(super) struct Inboxes {
    /// If any message may come next, the order within a link is forgotten: its messages are sorted
    /// by these, their contents.
    sorted_by: Option<SharedInterner<u8>>,
    lists: SharedInterner<Queued>,
    /// For each message of each inbox, the inbox without it.
    without: Vec<u32>,
    with: Map<(u32, Queued), u32>,
}

impl Inboxes {
    pub(super) const EMPTY: u32 = 0;

    pub(super) fn new(sorted_by: Option<SharedInterner<u8>>) -> Self {
        let mut lists = SharedInterner::new();
        lists.intern(&[]);
        Self { sorted_by, lists, without: Vec::new(), with: Map::default() }
    }

    #[inline]
    pub(super) fn get(&self, inbox: u32) -> &[Queued] {
        self.lists.copy.get(inbox)
    }

    /// The places of the messages that are first on their links. If links are unordered, that is
    /// one of each set of equal messages.
    #[inline]
    pub(super) fn heads(&self, inbox: u32) -> impl Iterator<Item = usize> {
        let (list, is_unordered) = (self.get(inbox), self.sorted_by.is_some());
        let is_behind = move |before: &Queued, it: &Queued| match is_unordered {
            true => before.letter == it.letter,
            false => before.link() == it.link(),
        };
        (0..list.len()).filter(move |&at| at == 0 || !is_behind(&list[at - 1], &list[at]))
    }

    /// Adds a message that takes some number of rounds within `delay`.
    #[inline(always)]
    pub(super) fn add(&mut self, inbox: u32, letter: Letter, delay: RangeInclusive<u32>) -> u32 {
        let (earliest, latest) = delay.into_inner();
        let queued = Queued { letter, earliest, latest, is_held: false };
        match self.with.get(&(inbox, queued)) {
            Some(&known) => known,
            None => self.insert(inbox, queued),
        }
    }

    #[inline(never)]
    fn insert(&mut self, inbox: u32, queued: Queued) -> u32 {
        self.sorted_by.iter_mut().for_each(SharedInterner::catch_up);
        let contents = self.sorted_by.as_ref();
        let key = |it: &Queued| (it.link(), contents.map(|all| all.copy.get(it.letter.message)));
        let place = self.get(inbox).partition_point(|it| key(it) <= key(&queued));
        let longer = self.edit(inbox, &|list| list.insert(place, queued));
        self.with.insert((inbox, queued), longer);
        longer
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, inbox: u32, place: usize) -> u32 {
        let item = self.lists.copy.span(inbox).start + place;
        if self.without[item] == UNKNOWN {
            self.without[item] = self.edit(inbox, &|list| _ = list.remove(place));
        }
        self.without[item]
    }

    /// Puts a copy of a message right behind it.
    pub(super) fn duplicate(&mut self, inbox: u32, place: usize) -> u32 {
        self.edit(inbox, &|list| list.insert(place, list[place]))
    }

    /// Puts a message off until the next round.
    pub(super) fn delay(&mut self, inbox: u32, place: usize) -> u32 {
        self.edit(inbox, &|list| list[place].earliest = 1)
    }

    /// Moves a message from its link to the end of those that a pause holds back.
    pub(super) fn hold(&mut self, inbox: u32, place: usize) -> u32 {
        self.edit(inbox, &|list| {
            let held = Queued { earliest: 0, latest: 0, is_held: true, ..list.remove(place) };
            list.insert(list.partition_point(|it| it.is_held), held);
        })
    }

    /// Lets some rounds pass.
    pub(super) fn wait(&mut self, inbox: u32, rounds: u64) -> u32 {
        let rounds = u32::try_from(rounds).unwrap_or(u32::MAX);
        self.edit(inbox, &|list| {
            for Queued { earliest, latest, .. } in list {
                *earliest = earliest.saturating_sub(rounds);
                *latest = latest.saturating_sub(rounds);
            }
        })
    }

    #[inline(never)]
    fn edit(&mut self, inbox: u32, change: &dyn Fn(&mut Vec<Queued>)) -> u32 {
        let mut list = self.get(inbox).to_vec();
        change(&mut list);
        let changed = self.lists.intern(&list);
        self.without.resize(self.lists.copy.item_count(), UNKNOWN);
        changed
    }

    /// Learns of the inboxes that other threads have made.
    pub(super) fn catch_up(&mut self) {
        self.lists.catch_up();
        self.without.resize(self.lists.copy.item_count(), UNKNOWN);
    }

    pub(super) fn bytes(&self) -> usize {
        self.lists.bytes() + size_of_val(&self.without[..]) + 32 * self.with.capacity()
    }
}
