//! The figures of states that lie on cycles, so that each depends on the others.
//!
//! An expectation is then the limit of an iteration, which may creep so slowly that it seems to have
//! arrived. So it is approached from below and from above at once, as in Haddad and Monmege's interval
//! iteration. The two meet only once the *end components* are dealt with: the sets of states in which
//! a schedule can keep a run for ever. If one sends messages, the worst expectation is unbounded. One
//! that sends none is merged into a single state.

use super::figures::{Branch, Figures, Interval};
use crate::many::check::components;

/// An iteration gives up after looking at this many moves, and leaves its bounds apart.
const MOST_WORK: usize = 4_000_000_000;
/// A bound that changes by a smaller share than this has arrived.
const STANDSTILL: f64 = 1e-16;

/// A move of a state in the component. States are known by their places in it.
struct InnerMove {
    from: usize,
    /// Its edges that stay in the component.
    inner: Vec<Branch>,
    /// The figures of its other edges.
    leaving: Figures,
    can_leave: bool,
}

impl InnerMove {
    fn is_silent(&self) -> bool {
        self.inner.iter().all(|it| it.messages == 0.0)
    }
}

/// Fills in the figures of one strongly connected component, given those of all that it leads to.
/// `branches_of` gives a state's edges, and whether a run may end there.
pub(super) fn solve(
    members: &[u32],
    branches_of: &dyn Fn(u32) -> (Vec<Branch>, bool),
    figures: &mut [Figures],
) {
    // The last states first, since figures flow backwards along the edges.
    let mut members = members.to_vec();
    members.sort_unstable_by(|one, other| other.cmp(one));
    let moves = inner_moves(&members, branches_of, figures);
    let least = shortest_paths(members.len(), &moves);
    // Any state can reach any edge, and can go round a cycle through it as often as it likes.
    let most = match moves.iter().all(InnerMove::is_silent) {
        true => moves.iter().map(|it| it.leaving.most).fold(0.0, f64::max),
        false => f64::INFINITY,
    };

    let (_, can_stay) = end_components(members.len(), &moves, |_| true);
    let is_unbounded = (moves.iter().zip(can_stay))
        .any(|(it, can_stay)| (can_stay && !it.is_silent()) || it.leaving.worst[0].is_infinite());
    let merged = Merged::new(members.len(), &moves);
    let kindest = merged.expectations(|it| it.kindest, f64::min);
    let worst = (!is_unbounded).then(|| merged.expectations(|it| it.worst, f64::max));

    for ((&state, least), &class) in members.iter().zip(least).zip(&merged.classes) {
        let worst = worst.as_ref().map_or([f64::INFINITY; 2], |all| all[class]);
        figures[state as usize] = Figures { least, most, kindest: kindest[class], worst };
    }
}

/// In the order of their states. To end the run counts as a move that leaves the component.
fn inner_moves(
    members: &[u32],
    branches_of: &dyn Fn(u32) -> (Vec<Branch>, bool),
    figures: &[Figures],
) -> Vec<InnerMove> {
    let mut moves = Vec::new();
    for (from, &state) in members.iter().enumerate() {
        let (branches, is_end) = branches_of(state);
        let empty = |leaving, can_leave| InnerMove { from, inner: Vec::new(), leaving, can_leave };
        moves.extend(is_end.then(|| empty(Figures::END, true)));
        for of_move in branches.chunk_by(|_, next| !next.is_first) {
            let mut it = empty(Figures::NO_EDGE, false);
            for &branch in of_move {
                if let Ok(place) = members.binary_search_by(|member| branch.target.cmp(member)) {
                    it.inner.push(Branch { target: place as u32, ..branch });
                } else {
                    it.leaving.include(branch, &figures[branch.target as usize]);
                    it.can_leave = true;
                }
            }
            moves.push(it);
        }
    }
    moves
}

/// The fewest messages from each state, by Bellman and Ford.
fn shortest_paths(states: usize, moves: &[InnerMove]) -> Vec<f64> {
    let (mut least, mut has_changed) = (vec![f64::INFINITY; states], true);
    while std::mem::take(&mut has_changed) {
        for it in moves {
            let inner = it.inner.iter().map(|edge| edge.messages + least[edge.target as usize]);
            let by_this = inner.fold(it.leaving.least, f64::min);
            has_changed |= by_this < least[it.from];
            least[it.from] = least[it.from].min(by_this);
        }
    }
    least
}

/// The maximal end components that some of the moves form. Returns a class for each state, which
/// states share only within an end component, and for each move whether it stays within one.
fn end_components(
    states: usize,
    moves: &[InnerMove],
    is_allowed: fn(&InnerMove) -> bool,
) -> (Vec<usize>, Vec<bool>) {
    let mut stays = Vec::from_iter(moves.iter().map(|it| !it.can_leave && is_allowed(it)));
    loop {
        let kept = moves.iter().zip(&stays).filter(|(_, stays)| **stays);
        let edges = kept.flat_map(|(it, _)| it.inner.iter().map(|edge| (it.from, edge.target)));
        let edges = Vec::from_iter(edges);
        let first_edge = |state: u32| edges.partition_point(|&(from, _)| from < state as usize);
        let mut classes = vec![0; states];
        components::each(
            states as u32,
            |state| first_edge(state)..first_edge(state + 1),
            |edge| Some(edges[edge].1),
            |members| members.iter().for_each(|&it| classes[it as usize] = members[0] as usize),
        );
        let mut has_changed = false;
        for (it, stays) in moves.iter().zip(&mut stays).filter(|(_, stays)| **stays) {
            *stays = it.inner.iter().all(|edge| classes[edge.target as usize] == classes[it.from]);
            has_changed |= !*stays;
        }
        if !has_changed {
            return (classes, stays);
        }
    }
}

/// The component, with each end component that sends no messages merged into one state.
struct Merged<'a> {
    /// By state.
    classes: Vec<usize>,
    /// Sorted by class, and without those that stay within their class and send nothing.
    moves: Vec<&'a InnerMove>,
}

impl<'a> Merged<'a> {
    fn new(states: usize, moves: &'a [InnerMove]) -> Self {
        let (classes, stays) = end_components(states, moves, InnerMove::is_silent);
        let mut moves = Vec::from_iter(moves.iter().zip(stays).filter(|it| !it.1).map(|it| it.0));
        moves.sort_by_key(|it| classes[it.from]);
        Self { classes, moves }
    }

    /// By class, bounds on the expectation if the schedule always takes the move that `pick` prefers.
    fn expectations(
        &self,
        figure: fn(&Figures) -> Interval,
        pick: fn(f64, f64) -> f64,
    ) -> Vec<Interval> {
        // Gives each class the value of its best move plus `extra`. Returns the greatest change, and
        // the greatest as a share of the value.
        let sweep = |values: &mut [f64], side: usize, extra: f64, keep: fn(f64, f64) -> f64| {
            let (mut change, mut share) = (0.0_f64, 0.0_f64);
            for moves in self.moves.chunk_by(|a, b| self.classes[a.from] == self.classes[b.from]) {
                let after =
                    |edge: &Branch| edge.messages + values[self.classes[edge.target as usize]];
                let value_of = |it: &&InnerMove| {
                    let inner = it.inner.iter().map(|edge| edge.probability * after(edge));
                    figure(&it.leaving)[side] + inner.sum::<f64>()
                };
                let best = moves.iter().map(value_of).reduce(pick).unwrap_or(0.0) + extra;
                let value = &mut values[self.classes[moves[0].from]];
                let before = std::mem::replace(value, keep(*value, best));
                change = change.max((*value - before).abs());
                share = share.max((*value - before).abs() / value.max(1.0));
            }
            (change, share)
        };
        let sweeps = || 0..MOST_WORK / (self.moves.len() + 100);
        let (mut low, mut high) = (vec![0.0; self.classes.len()], vec![0.0; self.classes.len()]);
        // First charge one message more for every move. Once no value rises by as much as that, a
        // sweep without the charge can only lower them, and so they are upper bounds.
        if sweeps().any(|_| sweep(&mut high, 1, 1.0, f64::max).0 < 0.5) {
            sweeps().any(|_| sweep(&mut high, 1, 0.0, f64::min).1 <= STANDSTILL);
            sweeps().any(|_| sweep(&mut low, 0, 0.0, f64::max).1 <= STANDSTILL);
        } else {
            high.fill(f64::INFINITY);
        }
        low.into_iter().zip(high).map(Interval::from).collect()
    }
}
