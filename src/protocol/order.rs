//! The named arrangements of ids. A textbook cost may depend on them, so they stand below `scenario`.

/// A way to arrange the ids 1 to n round a ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Shuffled. A seed gives the same ring on every machine and in every release.
    #[default]
    Random,
    /// 1, 2, .., n.
    Ascending,
    /// n, .., 2, 1.
    Descending,
    /// 1, 5, 3, 7, 2, 6, 4, 8 for n = 8: half the candidates survive each phase.
    BitReversal,
}
