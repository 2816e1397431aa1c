//! The diameter of a connected graph, without a search from every process.
//!
//! A process is *open* while it might be an end of a shortest path that is longer than any found so
//! far. Each breadth-first search closes some, much as in the method of Takes and Kosters (2011).

use super::{Adjacency, Index};

/// Visits to a process or a link that we are willing to make: some seconds' worth.
const EFFORT: usize = 1_500_000_000;
/// After every so many searches, their progress tells how many more are needed.
const TRIAL_SEARCHES: usize = 8;

/// `None` if it would take too long to find, which is usually clear early on.
pub(super) fn find(graph: &Adjacency) -> Option<u64> {
    let size = graph.size() as usize;
    let most_searches = EFFORT / (graph.slots() + size);
    // Each open process, and how far at most any other open process is from it.
    let mut open: Vec<(Index, u32)> = (0..graph.size()).map(|index| (index, u32::MAX)).collect();
    // By index: how far at least some process is from it.
    let mut least_reach = vec![0; size];
    let (mut root, mut longest, mut open_before) = (0, 0, size);
    for searches in 1..=most_searches {
        let tree = graph.tree(root);
        let reach = tree.depth(*tree.reached.last()?);
        longest = longest.max(reach);
        // A longer path has two open ends, and is no longer than the way through the root.
        let farthest_open = open.iter().map(|&(index, _)| tree.depth(index)).max()?;
        open.retain_mut(|(index, most)| {
            *most = (tree.depth(*index) + farthest_open).min(*most);
            *most > longest
        });
        let Some(&(rim, _)) = open.iter().max_by_key(|&&(_, most)| most) else {
            return Some(longest.into());
        };
        for (index, least) in (0..).zip(&mut least_reach) {
            *least = tree.depth(index).max(reach - tree.depth(index)).max(*least);
        }
        // A second search from it would tell nothing new.
        least_reach[root as usize] = u32::MAX;
        // A process at the rim may find a longer path, and one at the centre closes the most.
        let centre = || (0..graph.size()).min_by_key(|&index| least_reach[index as usize]);
        root = if searches % 2 == 0 { centre()? } else { rim };

        if searches % TRIAL_SEARCHES == 0 {
            // Progress tends to slow down, so this estimate is a low one.
            let still_needed = TRIAL_SEARCHES * open.len() / (open_before - open.len());
            if still_needed > most_searches {
                return None;
            }
            open_before = open.len();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Random};

    /// A cycle through `cycle` processes, trees that hang from it, and `chords` more links.
    fn graph(seed: u64, size: Index, cycle: Index, chords: Index) -> Adjacency {
        let mut random = Random::new(seed, Purpose::Shape, [0; 3]);
        let mut below = |bound: Index| random.within(&(0..=u64::from(bound) - 1)) as Index;
        let mut links: Vec<_> = (0..cycle).map(|index| (index, (index + 1) % cycle)).collect();
        links.extend((cycle..size).map(|index| (below(index), index)));
        links.extend((0..chords).map(|_| (below(size), below(size))));
        let ids: Vec<u64> = (0..size.into()).collect();
        Adjacency::new(&ids, links.into_iter().filter(|(a, b)| a != b))
    }

    #[test]
    fn a_long_cycle_is_given_up_and_a_large_lopsided_tree_is_not() {
        assert_eq!(find(&graph(0, 60_000, 60_000, 0)), None);
        let ids: Vec<u64> = (0..90_000).collect();
        let tree = Adjacency::new(&ids, (1..90_000).map(|index| ((index - 1) / 2, index)));
        assert_eq!(find(&tree), Some(31));
    }

    #[test]
    fn it_is_what_a_search_from_every_process_finds() {
        let small = (0..300).map(|seed| (seed, 1 + seed as Index % 40, 1, seed as Index % 7));
        let large =
            (0..9).map(|seed| (seed, 400, [1, 90, 400][seed as usize % 3], 70 * seed as Index));
        for (seed, size, cycle, chords) in small.chain(large).chain([(0, 301, 301, 0)]) {
            let graph = graph(seed, size, cycle, chords);
            let reach = |root| graph.tree(root).parents.iter().flatten().map(|it| it.1).max();
            let expected = (0..size).filter_map(reach).max();
            assert_eq!(find(&graph), expected.map(u64::from), "{seed} {size} {cycle} {chords}");
        }
    }
}
