//! Interning: giving each distinct value a small number, so that a state is a short row of numbers.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use parking_lot::Mutex;

pub(super) type Map<K, V> = hashbrown::HashMap<K, V, FixedState>;

pub(super) fn hash(value: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(value)
}

/// All the bytes that `Hash` writes. Unlike a hash they cannot collide, so they tell values apart
/// that do not implement `Eq`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(pub(super) Vec<u8>);

impl Key {
    pub(super) fn of(value: &impl Hash) -> Self {
        let mut key = Self(Vec::with_capacity(128));
        value.hash(&mut key);
        key
    }

    /// For a value whose type is erased.
    pub(super) fn by<T>(hash: fn(&T, &mut dyn Hasher), value: &T) -> Self {
        let mut key = Self::default();
        hash(value, &mut key);
        key
    }
}

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        hash(&self.0)
    }
}

/// Numbers distinct lists from 0, in the order in which they are first seen.
#[derive(Clone)]
pub(super) struct Interner<T> {
    items: Vec<T>,
    /// Where each list begins, and where the last one ends.
    starts: Vec<usize>,
    numbers: HashTable<u32>,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub(super) fn new() -> Self {
        Self { items: Vec::new(), starts: vec![0], numbers: HashTable::new() }
    }

    fn len(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    fn find(&self, list: &[T]) -> Option<u32> {
        self.numbers.find(hash(list), |&number| self.get(number) == list).copied()
    }

    /// The list's number, and whether it is new.
    pub(super) fn intern(&mut self, list: &[T]) -> (u32, bool) {
        if let Some(known) = self.find(list) {
            return (known, false);
        }
        let (number, Self { items, starts, numbers }) = (self.len(), self);
        items.extend_from_slice(list);
        starts.push(items.len());
        let rehash = |&it: &u32| hash(&items[starts[it as usize]..starts[it as usize + 1]]);
        numbers.insert_unique(hash(list), number, rehash);
        (number, true)
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> &[T] {
        &self.items[self.span(number)]
    }

    /// Where a list lies among the items of all of them.
    #[inline]
    pub(super) fn span(&self, number: u32) -> Range<usize> {
        self.starts[number as usize]..self.starts[number as usize + 1]
    }

    pub(super) fn item_count(&self) -> usize {
        self.items.len()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.starts[..]) + 5 * self.numbers.capacity()
    }
}

/// An interner whose clones all give the same numbers. Each thread reads a copy of its own, and
/// takes the lock only for a list that is not in that copy.
///
/// Which list gets which number depends on the threads' timing, so nothing may be ordered by it.
#[derive(Clone)]
pub(super) struct SharedInterner<T> {
    original: Arc<Mutex<Interner<T>>>,
    pub(super) copy: Interner<T>,
}

impl<T: Copy + Eq + Hash> SharedInterner<T> {
    pub(super) fn new() -> Self {
        Self { original: Arc::new(Mutex::new(Interner::new())), copy: Interner::new() }
    }

    pub(super) fn intern(&mut self, list: &[T]) -> u32 {
        self.copy.find(list).unwrap_or_else(|| {
            let (number, _) = self.original.lock().intern(list);
            self.catch_up();
            number
        })
    }

    /// Copies the lists that other threads have added.
    pub(super) fn catch_up(&mut self) {
        let original = self.original.lock();
        for number in self.copy.len()..original.len() {
            self.copy.intern(original.get(number));
        }
    }

    /// Of the copy and the original.
    pub(super) fn bytes(&self) -> usize {
        2 * self.copy.bytes()
    }
}
