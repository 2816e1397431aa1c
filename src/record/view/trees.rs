//! The links of the trees that a protocol builds, each with the time for which it is one.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::timeline::{Period, Reach, TreeLink};

#[derive(Default)]
pub(super) struct Trees {
    pub(super) links: Vec<TreeLink>,
    /// For each process that has a parent, the place of that link in `links`.
    to_parent: HashMap<usize, usize>,
    /// The same for each process and each neighbour whose link it has taken into a spanning tree.
    branches: HashMap<(usize, usize), usize>,
}

impl Trees {
    /// A root is its own parent. `root` is the process whose tree this is, if that is known.
    pub(super) fn set_parent(
        &mut self,
        time: u64,
        child: usize,
        parent: usize,
        root: Option<usize>,
    ) {
        self.leave(time, child);
        if parent != child {
            self.to_parent.insert(child, self.links.len());
            let period = Period { from: time, until: None };
            self.links.push(TreeLink { period, link: (child, parent), reach: Reach::Parent, root });
        }
    }

    /// A link is in a spanning tree once both its ends have taken it.
    pub(super) fn branch(&mut self, time: u64, index: usize, neighbour: usize) {
        let Entry::Vacant(place) = self.branches.entry((index, neighbour)) else { return };
        place.insert(self.links.len());
        let half = self.branches.get(&(neighbour, index)).and_then(|&it| self.links.get_mut(it));
        let reach = if half.is_some() { Reach::Whole } else { Reach::Half };
        if let Some(half) = half {
            half.period.until = Some(time);
        }
        let period = Period { from: time, until: None };
        self.links.push(TreeLink { period, link: (index, neighbour), reach, root: None });
    }

    /// The process in whose tree this one is, if that is another's and is known.
    pub(super) fn root_of(&self, index: usize) -> Option<usize> {
        self.links[*self.to_parent.get(&index)?].root
    }

    pub(super) fn has_branches(&self) -> bool {
        !self.branches.is_empty()
    }

    pub(super) fn leave(&mut self, time: u64, child: usize) {
        if let Some(link) = self.to_parent.remove(&child) {
            self.links[link].period.until = Some(time);
        }
    }
}
