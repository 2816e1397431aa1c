//! The strongly connected components of a graph, by Tarjan's algorithm.

use std::ops::Range;

const UNSEEN: u32 = 0;
const FINISHED: u32 = u32::MAX;

/// A vertex on the path of the depth-first search.
struct Frame {
    vertex: u32,
    /// Its place in the order of the search, from 1.
    number: u32,
    /// Its edges that are still to be followed.
    edges: Range<usize>,
}

/// Visits each component after all those that it leads to. `edges_of` gives the numbers of a
/// vertex's edges, and `target` says where an edge leads, or that it is to be ignored.
pub(super) fn each(
    vertices: u32,
    edges_of: impl Fn(u32) -> Range<usize>,
    target: impl Fn(usize) -> Option<u32>,
    mut visit: impl FnMut(&[u32]),
) {
    // For each vertex, the lowest number that it is known to reach within its own component.
    let mut low = vec![UNSEEN; vertices as usize];
    let (mut path, mut unfinished, mut number) = (Vec::<Frame>::new(), Vec::new(), UNSEEN);

    // Most edges lead to a later state. Starting from the last, the search seldom goes deep, and
    // reads memory in order.
    for root in (0..vertices).rev() {
        let mut next = (low[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(vertex) = next.take() {
                number += 1;
                low[vertex as usize] = number;
                unfinished.push(vertex);
                path.push(Frame { vertex, number, edges: edges_of(vertex) });
            }
            let Some(frame) = path.last_mut() else { break };
            let here = frame.vertex as usize;
            while next.is_none() && !frame.edges.is_empty() {
                match target(frame.edges.start) {
                    // The edge stays, to be looked at again on the way back.
                    Some(there) if low[there as usize] == UNSEEN => next = Some(there),
                    there => {
                        low[here] = there.map_or(low[here], |it| low[here].min(low[it as usize]));
                        frame.edges.start += 1;
                    }
                }
            }
            if next.is_none() {
                if low[here] == frame.number {
                    let first = unfinished.iter().rposition(|&it| it == frame.vertex).unwrap_or(0);
                    visit(&unfinished[first..]);
                    unfinished.drain(first..).for_each(|member| low[member as usize] = FINISHED);
                }
                path.pop();
            }
        }
    }
}
