//! The ids that a lap of the ring re-election has collected.

use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::protocol::Id;

/// A list of distinct ids, which prints, compares and hashes as a slice does.
///
/// Each hop keeps its own version while it waits for an `ack`, and copies would make a lap
/// quadratic. So a list is a few pieces that never change, and its versions share them. Two pieces
/// of one length are joined, as in a binary counter, so there are at most log n of them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Id>", into = "Vec<Id>")]
pub struct Visited(Arc<Piece>);

struct Piece {
    earlier: Option<Visited>,
    ids: Vec<Id>,
    /// The same ids, for a quick search.
    sorted: Vec<Id>,
}

impl Visited {
    fn new(earlier: Option<Self>, ids: Vec<Id>) -> Self {
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        Self(Arc::new(Piece { earlier, ids, sorted }))
    }

    /// This list, and then `id`.
    pub(super) fn and(&self, id: Id) -> Self {
        let (mut earlier, mut ids) = (Some(self), vec![id]);
        while let Some(Self(piece)) = earlier.filter(|it| it.0.ids.len() <= ids.len()) {
            (earlier, ids) = (piece.earlier.as_ref(), [&piece.ids[..], &ids].concat());
        }
        Self::new(earlier.cloned(), ids)
    }

    pub(super) fn first(&self) -> Option<Id> {
        self.pieces().last()?.ids.first().copied()
    }

    /// The ids from `id` on, if it is listed.
    pub(super) fn since(&self, id: Id) -> Option<Vec<Id>> {
        let is_listed = self.pieces().any(|piece| piece.sorted.binary_search(&id).is_ok());
        is_listed.then(|| self.to_vec().into_iter().skip_while(|&it| it != id).collect())
    }

    /// The latest first.
    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        std::iter::successors(Some(&*self.0), |piece| Some(&*piece.earlier.as_ref()?.0))
    }

    fn to_vec(&self) -> Vec<Id> {
        let mut pieces = Vec::from_iter(self.pieces().map(|piece| &piece.ids[..]));
        pieces.reverse();
        pieces.concat()
    }
}

impl From<Vec<Id>> for Visited {
    fn from(ids: Vec<Id>) -> Self {
        Self::new(None, ids)
    }
}

impl From<Visited> for Vec<Id> {
    fn from(visited: Visited) -> Self {
        visited.to_vec()
    }
}

impl PartialEq for Visited {
    fn eq(&self, other: &Self) -> bool {
        let last = |list: &Self| list.0.ids.last().copied();
        Arc::ptr_eq(&self.0, &other.0)
            || (last(self) == last(other) && self.to_vec() == other.to_vec())
    }
}

impl Eq for Visited {}

impl Hash for Visited {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_vec().hash(state);
    }
}

impl Debug for Visited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_vec().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasher, RandomState};

    use super::*;

    #[test]
    fn a_version_sees_nothing_that_was_added_to_it_later() {
        let short = Visited::from(vec![3]).and(5);
        let (one, other, twin) = (short.and(6), short.and(0), short.and(6));
        assert_eq!(format!("{short:?} {one:?} {other:?}"), "[3, 5] [3, 5, 6] [3, 5, 0]");
        assert_eq!((short.since(6), other.since(6)), (None, None));
        assert_eq!(one.since(5), Some(vec![5, 6]));
        assert!(one == twin && one != other && one != short);

        let hasher = RandomState::new();
        assert_eq!(hasher.hash_one(&one), hasher.hash_one(&twin));
        assert_eq!(hasher.hash_one(&short), hasher.hash_one(&[3_u64, 5][..]));
    }
}
