//! The edges between the states, and what they show about termination.
//!
//! They take about as much memory as the states do, so a search keeps them only when it must.

use std::collections::HashSet;
use std::ops::Range;

use super::components;
use super::words::{Words, append};

/// What an edge stands for: which reaction of a process, if any, and whether the move is a fault.
#[derive(Clone, Copy)]
pub(super) struct EdgeLabel(u32);

impl EdgeLabel {
    #[inline]
    pub(super) fn new(reaction: Option<u32>, is_fault: bool) -> Self {
        Self(reaction.map_or(0, |it| it + 1) << 1 | u32::from(is_fault))
    }

    #[inline]
    pub(super) fn reaction(self) -> Option<u32> {
        (self.0 >> 1).checked_sub(1)
    }

    #[inline]
    fn is_fault(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The edges of each state, in the order of its successors.
pub(super) struct Edges {
    /// Where each state's edges begin, and where the last one's end.
    starts: Vec<usize>,
    targets: Vec<u32>,
    labels: Words,
    /// By state, whether a run may end there.
    is_end: Vec<bool>,
}

pub(super) struct Termination {
    pub(super) has_cycle: bool,
    /// The first state from which no end can be reached.
    pub(super) trap: Option<u32>,
}

impl Edges {
    pub(super) fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new(), labels: Words::new(1), is_end: Vec::new() }
    }

    /// Adds the next states: how many edges each has and whether it is an end, and all their edges.
    pub(super) fn extend(
        &mut self,
        states: &[(u32, bool)],
        edges: impl ExactSizeIterator<Item = (u32, EdgeLabel)> + Clone,
    ) {
        let mut end = self.targets.len();
        let ends = states.iter().map(|&(count, _)| {
            end += count as usize;
            end
        });
        append(&mut self.starts, ends);
        append(&mut self.is_end, states.iter().map(|&(_, is_end)| is_end));
        append(&mut self.targets, edges.clone().map(|(target, _)| target));
        self.labels.push(edges.map(|(_, label)| label.0));
    }

    pub(super) fn states(&self) -> u32 {
        self.is_end.len() as u32
    }

    #[inline]
    pub(super) fn of(&self, state: u32) -> Range<usize> {
        self.starts[state as usize]..self.starts[state as usize + 1]
    }

    #[inline]
    pub(super) fn target(&self, edge: usize) -> u32 {
        self.targets[edge]
    }

    #[inline]
    pub(super) fn label(&self, edge: usize) -> EdgeLabel {
        let mut word = [0];
        self.labels.read(edge, &mut word);
        EdgeLabel(word[0])
    }

    #[inline]
    pub(super) fn is_end(&self, state: u32) -> bool {
        self.is_end[state as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.targets[..]) + self.labels.bytes() + 9 * self.is_end.len()
    }

    /// The states that follow this one, without a fault, up to the first that comes a second time.
    pub(super) fn walk_into_cycle(&self, mut state: u32) -> Option<Vec<u32>> {
        let (mut walk, mut seen) = (Vec::new(), HashSet::new());
        while seen.insert(state) {
            state = self.target(self.of(state).find(|&edge| !self.label(edge).is_fault())?);
            walk.push(state);
        }
        Some(walk)
    }

    /// Leaves the faults out, since a run must be able to end without a further one.
    pub(super) fn termination(&self) -> Termination {
        let target = |edge| (!self.label(edge).is_fault()).then(|| self.target(edge));
        let (mut can_end, mut has_cycle) = (self.is_end.clone(), false);
        let visit = |members: &[u32]| {
            let next = |state| self.of(state).filter_map(target);
            has_cycle =
                has_cycle || members.len() > 1 || next(members[0]).any(|it| it == members[0]);
            let leads_to_an_end =
                |&state: &u32| self.is_end(state) || next(state).any(|it| can_end[it as usize]);
            if members.iter().any(leads_to_an_end) {
                members.iter().for_each(|&state| can_end[state as usize] = true);
            }
        };
        components::each(self.states(), |state| self.of(state), target, visit);
        Termination { has_cycle, trap: (0..self.states()).find(|&it| !can_end[it as usize]) }
    }
}

#[cfg(test)]
mod tests {
    use super::{EdgeLabel, Edges};

    /// Against the definitions, on every graph of three states and every choice of ends. Each
    /// missing edge is there as a fault, which must not count.
    #[test]
    fn termination_agrees_with_the_transitive_closure() {
        for bits in 0..1 << 12 {
            let has_edge = |from: usize, to: usize| bits >> (3 * from + to) & 1 == 1;
            let is_end = |state: usize| bits >> (9 + state) & 1 == 1;
            let mut reaches = [0, 1, 2].map(|from| [0, 1, 2].map(|to| has_edge(from, to)));
            for via in 0..3 {
                for (from, to) in (0..9).map(|pair| (pair / 3, pair % 3)) {
                    reaches[from][to] |= reaches[from][via] && reaches[via][to];
                }
            }
            let mut edges = Edges::new();
            for from in 0..3 {
                let edge = |to| (to as u32, EdgeLabel::new(None, !has_edge(from, to)));
                edges.extend(&[(3, is_end(from))], (0..3).map(edge));
            }
            let can_end =
                |from: usize| (0..3).any(|to| is_end(to) && (to == from || reaches[from][to]));
            let found = edges.termination();
            assert_eq!(found.has_cycle, (0..3).any(|state| reaches[state][state]));
            assert_eq!(found.trap, (0..3).find(|&state| !can_end(state as usize)));
        }
    }
}
