//! The random choices of one seed's chaos.

use crate::base::random::{Purpose, Random};

pub(super) struct Dice(Random);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Random::new(seed, Purpose::Chaos, [0; 3]))
    }

    pub(super) fn below(&mut self, bound: u64) -> u64 {
        self.0.within(&(0..=bound - 1))
    }

    pub(super) fn happens(&mut self, probability: f64) -> bool {
        self.0.happens(probability)
    }

    /// From 1 to `most`. Short lengths are as likely as long ones.
    pub(super) fn length(&mut self, most: u64) -> u64 {
        let longest = most >> self.below(u64::from(most.ilog2()) + 1);
        1 + self.below(longest)
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// Each with this probability, and at least one if there is any.
    pub(super) fn some_of<T: Copy>(&mut self, items: &[T], probability: f64) -> Vec<T> {
        let some = Vec::from_iter(items.iter().copied().filter(|_| self.happens(probability)));
        if some.is_empty() && !items.is_empty() { vec![self.pick(items)] } else { some }
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    /// Up to `most` of them, in a random order.
    pub(super) fn sample<T: Copy>(&mut self, items: &[T], most: usize) -> Vec<T> {
        let mut items = items.to_vec();
        self.0.shuffle(&mut items);
        items.truncate(most);
        items
    }
}
