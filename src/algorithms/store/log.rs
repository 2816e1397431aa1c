//! Raft's log, and how a leader copies it to its followers.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::{Id, Request};

/// The most entries in one message.
const BATCH: usize = 64;

/// A leader's first entry is empty. Any other has a request, and the process that is to answer it.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub(super) term: u64,
    pub(super) command: Option<(Request, Id)>,
}

/// The term and the index of an entry. Entries are counted from 1, so an empty log ends at (0, 0).
/// Of two logs, the one with the greater end is more up to date.
pub(super) type Position = (u64, usize);

/// What a follower has made of some entries.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub enum Fit {
    /// Its log is the leader's up to this index.
    Matches(usize),
    /// They do not follow on from its log. The leader should try those after this index.
    RetryAfter(usize),
}

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Log {
    pub(super) entries: Vec<Entry>,
    /// The index up to which entries are known to be committed.
    pub(super) commit: usize,
    /// Empty unless this process leads.
    pub(super) followers: BTreeMap<Id, Progress>,
}

/// Up to which index a follower has been sent the leader's log, and is known to have it.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Progress {
    pub(super) sent: usize,
    pub(super) matched: usize,
}

impl Log {
    pub(super) fn term_at(&self, index: usize) -> Option<u64> {
        index.checked_sub(1).map_or(Some(0), |place| Some(self.entries.get(place)?.term))
    }

    pub(super) fn end(&self) -> Position {
        (self.entries.last().map_or(0, |entry| entry.term), self.entries.len())
    }

    /// The next entries for a follower, and the position that they follow. The leader does not wait
    /// for an answer before it sends the ones after them.
    pub(super) fn next_for(&mut self, follower: Id) -> Option<(Position, Vec<Entry>)> {
        let after = self.followers.get(&follower)?.sent.min(self.entries.len());
        let entries = Vec::from_iter(self.entries[after..].iter().take(BATCH).copied());
        self.followers.get_mut(&follower)?.sent = after + entries.len();
        Some(((self.term_at(after)?, after), entries))
    }

    /// A follower takes entries from its leader, in place of any of its own that conflict.
    pub(super) fn accept(
        &mut self,
        (term, after): Position,
        entries: &[Entry],
        commit: usize,
    ) -> Fit {
        match self.term_at(after) {
            None => return Fit::RetryAfter(self.entries.len()),
            Some(own) if own != term => return Fit::RetryAfter(self.commit.min(after - 1)),
            Some(_) => {}
        }
        for (entry, index) in entries.iter().zip(after + 1..) {
            if self.term_at(index) != Some(entry.term) {
                self.entries.truncate(index - 1);
                self.entries.push(*entry);
            }
        }
        let matched = after + entries.len();
        self.commit = self.commit.max(commit.min(matched));
        Fit::Matches(matched)
    }

    /// The highest index that a majority has, the leader among them.
    pub(super) fn on_a_majority(&self) -> usize {
        let copies = || self.followers.values().map(|it| it.matched).chain([self.entries.len()]);
        let is_on_majority = |&index: &usize| {
            2 * copies().filter(|&it| it >= index).count() > self.followers.len() + 1
        };
        copies()
            .filter(|&index| index > self.commit)
            .filter(is_on_majority)
            .max()
            .unwrap_or(self.commit)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.command {
            Some((request, _)) => write!(f, "{request:?} in term {}", self.term),
            None => write!(f, "empty in term {}", self.term),
        }
    }
}
