//! The set of states seen so far. Each is stored whole, so none is lost to a collision of hashes.

use prefetch_index::prefetch_index;

use super::words::{Words, append};

const NO_PARENT: u32 = u32::MAX;

/// States are numbered in the order of arrival, which makes this a breadth-first queue too.
pub(super) struct Visited {
    words: Words,
    /// The state from which each was first reached.
    parents: Vec<u32>,
    /// A hash table with linear probing. A check spends most of its time waiting for these to come
    /// from memory, and a library's table cannot be asked to fetch them early.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    digest: Digest,
    number: u32,
}

const VACANT: Slot = Slot { digest: Digest(0), number: u32::MAX };

/// Says where to look for a state. Whether it is there is decided by comparing it whole.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Digest(u32);

impl Digest {
    #[inline]
    pub(super) fn of(hash: u64) -> Self {
        Self((hash >> 32) as u32)
    }

    /// The order of digests is that of their places, so a table moves to a larger one in one sweep.
    #[inline]
    fn place(self, slots: usize) -> usize {
        ((u64::from(self.0) * slots as u64) >> 32) as usize
    }
}

impl Visited {
    /// More states would need more slots than a 32-bit digest can address.
    pub(super) const MOST: u64 = 1 << 31;

    pub(super) fn new(width: usize) -> Self {
        Self { words: Words::new(width), parents: Vec::new(), slots: vec![VACANT; 64] }
    }

    pub(super) fn len(&self) -> u32 {
        self.parents.len() as u32
    }

    pub(super) fn read(&self, number: u32, state: &mut [u32]) {
        self.words.read(number as usize, state);
    }

    pub(super) fn parent(&self, number: u32) -> Option<u32> {
        Some(self.parents[number as usize]).filter(|&parent| parent != NO_PARENT)
    }

    /// Begins to fetch a state's slot from memory. Do so a few states ahead of looking for it.
    #[inline]
    pub(super) fn prefetch(&self, digest: Digest) {
        prefetch_index(&self.slots, digest.place(self.slots.len()));
    }

    #[inline]
    pub(super) fn find(&self, state: &[u32], digest: Digest) -> Option<u32> {
        self.probe(digest, |number| self.words.equals(number as usize, state)).ok()
    }

    /// The state's number, whether it is new or not.
    #[inline]
    pub(super) fn add(&mut self, state: &[u32], digest: Digest, parent: Option<u32>) -> u32 {
        self.probe(digest, |number| self.words.equals(number as usize, state)).unwrap_or_else(
            |vacant| {
                let number = self.len();
                self.slots[vacant] = Slot { digest, number };
                self.words.push(state.iter().copied());
                append(&mut self.parents, [parent.unwrap_or(NO_PARENT)].into_iter());
                if self.parents.len() > self.slots.len() / 4 * 3 {
                    self.grow();
                }
                number
            },
        )
    }

    /// The number that is sought, or else the vacant slot where it belongs.
    #[inline]
    fn probe(&self, digest: Digest, is_sought: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut place = digest.place(self.slots.len());
        loop {
            let slot = self.slots[place];
            if slot.number == VACANT.number {
                return Err(place);
            }
            if slot.digest == digest && is_sought(slot.number) {
                return Ok(slot.number);
            }
            // The number of slots is a power of two.
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![VACANT; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.number != VACANT.number
                && let Err(vacant) = self.probe(slot.digest, |_| false)
            {
                self.slots[vacant] = slot;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.words.bytes() + size_of_val(&self.parents[..]) + size_of_val(&self.slots[..])
    }

    /// How many more bytes it may soon ask for at once.
    pub(super) fn next_growth(&self) -> usize {
        self.bytes() / 4 + 2 * size_of_val(&self.slots[..]) + self.words.bytes_to_widen()
    }
}

#[cfg(test)]
mod tests {
    use super::{Digest, Visited};

    #[test]
    fn states_with_one_digest_are_told_apart_even_by_an_upper_half() {
        let rows: Vec<[u32; 2]> = (0..400).map(|it| [it % 200, (it / 200) << 16]).collect();
        // It belongs in the last slot, so the probes wrap round.
        let (mut states, digest) = (Visited::new(2), Digest(u32::MAX));
        for _ in 0..2 {
            for (number, row) in (0..).zip(&rows) {
                assert_eq!(states.add(row, digest, None), number);
                let mut read = [0; 2];
                states.read(number, &mut read);
                assert_eq!((&read, states.find(row, digest)), (row, Some(number)));
            }
        }
        assert_eq!(states.find(&[1 << 16, 0], digest), None);
    }
}
