//! The costs of the runs that go on from one state, and how they follow from its successors'.

/// An expectation is given only if its bounds agree to this many parts in one.
const PRECISION: f64 = 1e-10;
/// Allows for the rounding errors in the bounds themselves.
const ROUNDING: f64 = 1e-14;

/// One edge: a way in which a move can turn out.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub(super) target: u32,
    pub(super) messages: f64,
    pub(super) probability: f64,
    /// Whether it is the first of its move's edges.
    pub(super) is_first: bool,
}

/// A lower and an upper bound.
pub(super) type Interval = [f64; 2];

/// Numbers of messages. Where there is no bound, they are infinite.
#[derive(Clone, Copy, Debug)]
pub(in crate::many::check) struct Figures {
    pub(in crate::many::check) least: f64,
    pub(in crate::many::check) most: f64,
    /// The expectation under the schedule that makes it least, among those that end the run.
    pub(super) kindest: Interval,
    /// The expectation under the schedule that makes it greatest.
    pub(super) worst: Interval,
}

impl Figures {
    /// Of a run that ends here.
    pub(super) const END: Self = Self { least: 0.0, most: 0.0, kindest: [0.0; 2], worst: [0.0; 2] };
    /// Of a move before any of its edges is [included](Self::include).
    pub(super) const NO_EDGE: Self = Self { least: f64::INFINITY, ..Self::END };
    /// Of a state before any of its moves is [offered](Self::or).
    pub(in crate::many::check) const NO_MOVE: Self =
        Self { kindest: [f64::INFINITY; 2], ..Self::NO_EDGE };

    /// Adds one edge to the figures of a move. `after` are those of its target.
    #[inline]
    pub(super) fn include(&mut self, Branch { messages, probability, .. }: Branch, after: &Self) {
        self.least = self.least.min(messages + after.least);
        self.most = self.most.max(messages + after.most);
        for side in 0..2 {
            self.kindest[side] += probability * (messages + after.kindest[side]);
            self.worst[side] += probability * (messages + after.worst[side]);
        }
    }

    /// The figures if the schedule may pick either.
    #[inline]
    pub(in crate::many::check) fn or(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            kindest: [0, 1].map(|side| self.kindest[side].min(other.kindest[side])),
            worst: [0, 1].map(|side| self.worst[side].max(other.worst[side])),
        }
    }

    /// For a state whose successors all have their figures.
    #[inline]
    pub(super) fn of_state(
        branches: impl Iterator<Item = Branch>,
        is_end: bool,
        known: &[Self],
    ) -> Self {
        let (mut state, mut branches) =
            (if is_end { Self::END } else { Self::NO_MOVE }, branches.peekable());
        let mut of_move = Self::NO_EDGE;
        while let Some(branch) = branches.next() {
            of_move.include(branch, &known[branch.target as usize]);
            if branches.peek().is_none_or(|next| next.is_first) {
                state = state.or(std::mem::replace(&mut of_move, Self::NO_EDGE));
            }
        }
        state
    }

    /// The least and the greatest expectation. `None` if their bounds are too far apart.
    pub(in crate::many::check) fn expectations(&self) -> Option<[f64; 2]> {
        Some([shortest_within(self.kindest)?, shortest_within(self.worst)?])
    }
}

/// The number with the fewest digits between two bounds, so that 211/16 comes out as 13.1875.
fn shortest_within([low, high]: Interval) -> Option<f64> {
    if low.is_infinite() {
        return Some(low);
    }
    let (middle, slack) = (low.midpoint(high), (high - low).abs() / 2.0 + ROUNDING * high);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    let mut within = rounded.filter(|it| (it - middle).abs() <= slack);
    within.next().filter(|_| high.is_finite() && high - low <= PRECISION * high.max(1.0))
}
