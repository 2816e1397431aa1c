//! Compact storage for millions of rows of small numbers.

/// Rows of 32-bit words. Most checks never need the upper halves, and do not store them.
pub(super) struct Words {
    width: usize,
    low: Vec<u16>,
    high: Option<Vec<u16>>,
    /// All the words so far, or-ed together.
    bits: u32,
}

impl Words {
    pub(super) fn new(width: usize) -> Self {
        Self { width, low: Vec::new(), high: None, bits: 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        2 * (self.low.len() + self.high.as_ref().map_or(0, Vec::len))
    }

    /// What the upper halves will take, if they may soon be needed.
    pub(super) fn bytes_to_widen(&self) -> usize {
        if self.high.is_none() && self.bits >> 14 != 0 { self.bytes() } else { 0 }
    }

    #[inline]
    fn row<'a>(&self, halves: &'a [u16], number: usize) -> &'a [u16] {
        &halves[number * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn read(&self, number: usize, state: &mut [u32]) {
        for (word, &low) in state.iter_mut().zip(self.row(&self.low, number)) {
            *word = low.into();
        }
        if let Some(high) = &self.high {
            for (word, &high) in state.iter_mut().zip(self.row(high, number)) {
                *word |= u32::from(high) << 16;
            }
        }
    }

    /// Without a branch for each word, so that it is done several words at a time.
    #[inline]
    pub(super) fn equals(&self, number: usize, state: &[u32]) -> bool {
        let words = state.iter().zip(self.row(&self.low, number));
        let differences = match &self.high {
            None => words.fold(0, |all, (word, &low)| all | (word ^ u32::from(low))),
            Some(high) => {
                words.zip(self.row(high, number)).fold(0, |all, ((word, &low), &high)| {
                    all | (word ^ (u32::from(high) << 16 | u32::from(low)))
                })
            }
        };
        differences == 0
    }

    /// Adds one row, or several.
    #[inline]
    pub(super) fn push(&mut self, words: impl ExactSizeIterator<Item = u32> + Clone) {
        self.bits = words.clone().fold(self.bits, |bits, word| bits | word);
        if self.bits >> 16 != 0 {
            let high = self.high.get_or_insert_with(|| vec![0; self.low.len()]);
            append(high, words.clone().map(|word| (word >> 16) as u16));
        }
        append(&mut self.low, words.map(|word| word as u16));
    }
}

/// Grows the list by an eighth at a time. Doubling could waste half of a limit on address space.
#[inline]
pub(super) fn append<T>(list: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) {
    if list.capacity() - list.len() < items.len() {
        list.reserve_exact(list.len() / 8 + items.len() + 64);
    }
    list.extend(items);
}
