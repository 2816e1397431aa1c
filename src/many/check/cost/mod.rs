//! The exact cost of a protocol in messages, from the edges of a complete search.
//!
//! The states form a Markov decision process. In each state the schedule picks a move, and then the
//! random choices pick one of that move's edges. Each state gets the [`Figures`] of the runs that go on
//! from it, one strongly connected component at a time, and the last ones first.

mod cycles;
mod figures;

use super::components;
use super::edges::Edges;
use super::schedule::Schedule;
use super::space::StateSpace;
use crate::base::error::Error;
use figures::Branch;
pub(super) use figures::Figures;

/// What a reaction adds to the edges that stand for it.
#[derive(Clone, Copy)]
struct Weight {
    messages: f64,
    probability: f64,
    /// Whether the edge is the first of its move's.
    is_first: bool,
}

impl Weight {
    /// Of a move in which no process takes a step.
    const NONE: Self = Self { messages: 0.0, probability: 1.0, is_first: true };

    fn leading_to(self, target: u32) -> Branch {
        let Self { messages, probability, is_first } = self;
        Branch { target, messages, probability, is_first }
    }
}

struct Decisions<'a> {
    edges: &'a Edges,
    /// By reaction.
    weights: Vec<Weight>,
}

impl Decisions<'_> {
    #[inline]
    fn branches(&self, state: u32) -> impl Iterator<Item = Branch> {
        self.edges.of(state).map(|edge| {
            let reaction = self.edges.label(edge).reaction();
            let weight = reaction.map_or(Weight::NONE, |it| self.weights[it as usize]);
            weight.leading_to(self.edges.target(edge))
        })
    }

    /// The figures of every state.
    fn solve(&self) -> Vec<Figures> {
        let edges = self.edges;
        let mut figures = vec![Figures::END; edges.states() as usize];
        let visit = |members: &[u32]| match *members {
            [state] if edges.of(state).all(|edge| edges.target(edge) != state) => {
                figures[state as usize] =
                    Figures::of_state(self.branches(state), edges.is_end(state), &figures);
            }
            _ => cycles::solve(
                members,
                &|state| (self.branches(state).collect(), edges.is_end(state)),
                &mut figures,
            ),
        };
        components::each(
            edges.states(),
            |state| edges.of(state),
            |it| Some(edges.target(it)),
            visit,
        );
        figures
    }

    /// A run from `root` that sends the most messages, as the place of each edge among its state's.
    /// It follows only edges that keep the most within reach, and visits no state twice.
    fn costliest_path(&self, root: u32, figures: &[Figures]) -> Vec<usize> {
        let most = |state: u32| figures[state as usize].most;
        let (mut path, mut is_seen) = (Vec::new(), vec![false; figures.len()]);
        let mut state = root;
        while !(self.edges.is_end(state) && most(state) == 0.0) {
            is_seen[state as usize] = true;
            let next = self.branches(state).enumerate().find(|(_, it)| {
                !is_seen[it.target as usize] && it.messages + most(it.target) == most(state)
            });
            state = match next {
                Some((place, branch)) => {
                    path.push((state, place));
                    branch.target
                }
                None => path.pop().expect("some run attains the most").0,
            };
        }
        path.into_iter().map(|(_, place)| place).collect()
    }
}

/// The memory that [`measure`] needs for each state.
pub(super) const BYTES_PER_STATE: usize = size_of::<Figures>() + 16;

/// The figures of all runs, and a costliest run if there is one. `roots` are the numbers of the
/// space's roots. From every state some run must end.
pub(super) fn measure(
    space: &mut StateSpace<'_>,
    roots: &[u32],
    edges: &Edges,
) -> Result<(Figures, Option<Schedule>), Error> {
    let decisions = Decisions { edges, weights: weights(space) };
    let figures = decisions.solve();

    // Round 0 is like one more state. Its moves are the setups, and its edges lead to the roots.
    let mut starts = Vec::new();
    space.roots(&mut |_, root| {
        let boots = root.boots.iter().map(|&it| decisions.weights[it as usize]);
        let together = boots.fold(Weight::NONE, |all, it| Weight {
            messages: all.messages + it.messages,
            probability: all.probability * it.probability,
            is_first: all.is_first && it.is_first,
        });
        starts.push(together.leading_to(roots[starts.len()]));
        true
    })?;
    let all = Figures::of_state(starts.iter().copied(), false, &figures);

    let is_costliest = |it: &Branch| it.messages + figures[it.target as usize].most == all.most;
    let root = starts.iter().position(is_costliest).filter(|_| all.most.is_finite());
    let costliest = root.map(|root| {
        let path = decisions.costliest_path(roots[root], &figures);
        Schedule::along(space, root, path.len(), &|nth, place, _| place == path[nth])
    });
    Ok((all, costliest.transpose()?))
}

fn weights(space: &StateSpace<'_>) -> Vec<Weight> {
    let table = space.system.steps.table();
    let weights = table.reactions.iter().zip(&table.causes).map(|(reaction, cause)| Weight {
        messages: reaction.sends.len() as f64,
        probability: cause.probability,
        is_first: cause.is_first,
    });
    let mut weights = Vec::from_iter(weights);
    // Rounding may leave a step's probabilities a little short of 1, or over it.
    for step in weights.chunk_by_mut(|_, next| !next.is_first) {
        let total: f64 = step.iter().map(|it| it.probability).sum();
        step.iter_mut().for_each(|it| it.probability /= total);
    }
    weights
}
