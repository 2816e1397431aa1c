//! Seeded random numbers that never change between releases.
//!
//! `rand` may change its shuffles and ranges, so only ChaCha8's raw output is used. Each random
//! choice has a key of its own instead of a shared generator, so their order does not matter
//! and every engine gets the same numbers.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};

/// What the numbers are for. The values are part of what a seed means.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Order = 0,
    LeftLink = 1,
    RightLink = 2,
    Hold = 3,
    Think = 4,
    Handler = 5,
    Shape = 6,
    Chaos = 7,
    Weights = 8,
    Client = 16,
}

/// A stream of seeded numbers.
pub(crate) struct Random(ChaCha8Rng);

impl Random {
    #[inline]
    pub(crate) fn new(seed: u64, purpose: Purpose, key: [u64; 3]) -> Self {
        let mut bytes = [0; 32];
        for (chunk, word) in bytes.chunks_mut(8).zip([seed, key[0], key[1], key[2]]) {
            chunk.copy_from_slice(&word.to_le_bytes());
        }
        let mut generator = ChaCha8Rng::from_seed(bytes);
        generator.set_stream(purpose as u64);
        Self(generator)
    }

    #[inline]
    pub(crate) fn number(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    pub(crate) fn within(&mut self, range: &RangeInclusive<u64>) -> u64 {
        let span = u128::from(range.end() - range.start()) + 1;
        range.start() + ((u128::from(self.number()) * span) >> 64) as u64
    }

    /// True with this probability.
    #[inline]
    pub(crate) fn happens(&mut self, probability: f64) -> bool {
        ((self.number() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    /// Fisher-Yates.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.within(&(0..=last as u64)) as usize);
        }
    }
}

/// The order of ids that a seed gives.
pub(crate) fn shuffle<T>(items: &mut [T], seed: u64) {
    Random::new(seed, Purpose::Order, [0; 3]).shuffle(items);
}
