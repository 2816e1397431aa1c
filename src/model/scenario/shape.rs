//! From a scenario's shape or list of links to the network that a protocol runs on.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Settings, check_size};
use crate::base::error::{Error, require};
use crate::base::memory;
use crate::base::random::{Purpose, Random};
use crate::protocol::{Adjacency, Id, Index, LinkKind, Links, World};

/// Messages grow with the square of this.
const MAX_COMPLETE: usize = 100_000;
pub(super) const MAX_LINKS: usize = 50_000_000;

/// A graph that the ids fill in the order listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shape {
    /// Each is linked to the next, and the last to the first.
    Ring,
    /// Each is linked to the next.
    Line,
    /// The first is linked to all the others.
    Star,
    /// A binary tree, level by level.
    Tree,
    /// Rows of ⌈√n⌉, of which the last may be short.
    Grid,
    /// Linked where the places in the list differ in one bit. It needs a power of two.
    Hypercube,
    /// Everyone is linked to everyone.
    Complete,
    /// Connected, with about 2n links. A seed gives the same graph in every release.
    Random,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Shape {
    fn links(self, n: Index, seed: u64) -> Result<Vec<(Index, Index)>, Error> {
        if self == Self::Hypercube && !n.is_power_of_two() {
            let why = format!("a hypercube needs a power of two processes, not {n}");
            return Err(Error::invalid(why));
        }
        if self.most_links(n.into()) > MAX_LINKS as u64 {
            let limit =
                (1..n).take_while(|&n| self.most_links(n.into()) <= MAX_LINKS as u64).count();
            let reason = format!("since a graph has at most {MAX_LINKS} links; use fewer");
            return Err(Error::TooLarge { limit, reason });
        }
        require_memory(self.most_links(n.into()))?;
        let each_to =
            |earlier: fn(Index) -> Index| (1..n).map(|index| (earlier(index), index)).collect();
        Ok(match self {
            Self::Ring => Links::Ring(n).pairs().collect(),
            Self::Complete => Links::Complete(n).pairs().collect(),
            Self::Line => each_to(|index| index - 1),
            Self::Star => each_to(|_| 0),
            Self::Tree => each_to(|index| (index - 1) / 2),
            Self::Grid => {
                let width = (n - 1).isqrt() + 1;
                let across =
                    (1..n).filter(|index| index % width != 0).map(|index| (index - 1, index));
                across.chain((width..n).map(|index| (index - width, index))).collect()
            }
            Self::Hypercube => {
                let mut links = Vec::new();
                for index in 0..n {
                    let unset_bits = (0..n.ilog2()).filter(|bit| index & 1 << bit == 0);
                    links.extend(unset_bits.map(|bit| (index, index | 1 << bit)));
                }
                links
            }
            Self::Random => {
                // A random tree keeps it connected. A link that is drawn twice counts once.
                let mut random = Random::new(seed, Purpose::Shape, [0; 3]);
                let mut below = |bound: Index| random.within(&(0..=u64::from(bound) - 1)) as Index;
                let mut links: Vec<_> = (1..n).map(|index| (below(index), index)).collect();
                links.extend((0..=n).map(|_| (below(n), below(n))).filter(|(a, b)| a != b));
                links
            }
        })
    }

    pub(crate) fn most_links(self, n: u64) -> u64 {
        match self {
            Self::Ring | Self::Line | Self::Star | Self::Tree => n,
            Self::Grid | Self::Random => 2 * n,
            Self::Hypercube => n * u64::from(n.max(1).ilog2()) / 2,
            Self::Complete => n * n.saturating_sub(1) / 2,
        }
    }

    /// Where everyone is as far out as everyone else, no search can rule any out.
    pub(crate) fn known_diameter(self, n: Index) -> Option<u64> {
        match self {
            Self::Ring => Links::Ring(n).diameter(),
            Self::Complete => Links::Complete(n).diameter(),
            Self::Hypercube => Some(n.ilog2().into()),
            _ => None,
        }
    }
}

/// Checks the ids, and links them as `topology` needs. `algorithm` is for the refusals.
pub(crate) fn lay_out(
    settings: &Settings,
    topology: LinkKind,
    algorithm: &str,
) -> Result<World, Error> {
    check_size(settings.ids.len())?;
    let weights = settings.weights.as_deref().unwrap_or_default();
    require(weights.iter().all(|it| it.is_finite()), "a link's weight must be a finite number")?;
    let mut sorted = settings.ids.to_vec();
    sorted.sort_unstable();
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::DuplicateId { id: pair[0] });
    }
    drop(sorted);
    let mut world = link(settings, topology, algorithm)?;
    world.names = settings.names.clone();
    Ok(world)
}

/// The ids, in ring order if it is a ring, and their links.
fn link(settings: &Settings, kind: LinkKind, algorithm: &str) -> Result<World, Error> {
    let mut world = World::new(settings.ids.clone());
    let n = world.size();
    if kind == LinkKind::Complete && n as usize > MAX_COMPLETE {
        let reason = "the most for an algorithm in which everyone knows everyone; use fewer, or \
                      an algorithm that knows only its neighbours";
        return Err(Error::TooLarge { limit: MAX_COMPLETE, reason: reason.into() });
    }
    let given = match (&settings.links, settings.shape, kind) {
        (Some(_), Some(_), _) => return Err(Error::invalid("give `links` or a `shape`, not both")),
        (None, None | Some(Shape::Ring), LinkKind::Ring) => return Ok(world),
        (None, None | Some(Shape::Complete), LinkKind::Complete) => {
            world.links = Links::Complete(n);
            return Ok(world);
        }
        (None, shape, _) => shape.unwrap_or(Shape::Ring).links(n, settings.seed)?,
        (Some(links), None, _) => indices_of(links, &world)?,
    };
    let graph = Arc::new(Adjacency::new(&world.ids, given.iter().copied()));
    if let Some(apart) = graph.tree(0).parents.iter().position(Option::is_none) {
        let (one, other) = (world.id(0), world.ids[apart]);
        return Err(Error::invalid(format!("the graph has no path between {one} and {other}")));
    }
    let odd_one = |degree: Index| {
        let degrees = (0..n).map(|index| (world.id(index), graph.neighbour_ids(index).len()));
        let (id, has) = degrees.into_iter().find(|&(_, has)| has != degree as usize)?;
        Some(format!("{id} has {has} {}", if has == 1 { "neighbour" } else { "neighbours" }))
    };
    let refuse = |needs: &str, odd: String| {
        let advice = "use an algorithm for any graph, such as echo or raymond";
        Err(Error::invalid(format!("{algorithm} needs {needs}, but {odd}; {advice}")))
    };
    world.links = match kind {
        LinkKind::Graph => Links::Graph(graph),
        LinkKind::Complete => match odd_one(n - 1) {
            Some(odd) => return refuse("a link between every two processes", odd),
            None => Links::Complete(n),
        },
        LinkKind::Ring => match odd_one(2.min(n - 1)) {
            Some(odd) => return refuse("a ring, in which each process has two neighbours", odd),
            None => return Ok(World::new(round_the_cycle(&graph, &world, given.first().copied()))),
        },
    };
    Ok(world)
}

/// While a graph is built, each link is held both ways in two lists, which may be half empty.
fn require_memory(links: u64) -> Result<(), Error> {
    memory::require(links * 128, "building the graph")
}

fn indices_of(links: &[(Id, Id)], world: &World) -> Result<Vec<(Index, Index)>, Error> {
    require(links.len() <= MAX_LINKS, &format!("a graph has at most {MAX_LINKS} links"))?;
    require_memory(links.len() as u64)?;
    let index = |id| world.require_index(id);
    let pair = |&(a, b): &(Id, Id)| match a == b {
        true => Err(Error::invalid(format!("{a} cannot be linked to itself"))),
        false => Ok((index(a)?, index(b)?)),
    };
    links.iter().map(pair).collect()
}

/// The first link points to the right, and the first id stays first.
fn round_the_cycle(graph: &Adjacency, world: &World, first: Option<(Index, Index)>) -> Arc<[Id]> {
    let onwards = |&(behind, here): &(Index, Index)| {
        Some((here, graph.neighbours(here).find(|&next| next != behind).unwrap_or(behind)))
    };
    let walk = std::iter::successors(first.or(Some((0, 0))), onwards).map(|(index, _)| index);
    walk.skip_while(|&index| index != 0)
        .take(world.ids.len())
        .map(|index| world.id(index))
        .collect()
}
