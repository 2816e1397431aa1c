//! What is fixed for a whole run and may be shown to handlers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::{Adjacency, Argument, Clocks, Demand, Features, Id, Index, Links, Names, Parameter};
use crate::base::error::Error;

/// The visits that each client of a lock makes.
#[derive(Clone, Debug)]
pub(crate) struct Workload {
    pub(crate) entries: u64,
    pub(crate) hold: RangeInclusive<u64>,
    pub(crate) think: RangeInclusive<u64>,
    /// Whether those two lengths are random choices of the process, so that a check tries each.
    pub(crate) is_drawn: bool,
}

/// Public only because the sealed half of `Topology` mentions it.
#[derive(Clone, Debug)]
pub struct World {
    /// On a ring, in its order.
    pub(crate) ids: Arc<[Id]>,
    pub(crate) names: Names,
    pub(crate) links: Links,
    /// By pair of indices, the lower first, in ascending order. Without any, every link weighs 1.
    pub(crate) weights: Arc<[((Index, Index), f64)]>,
    pub(crate) clocks: Clocks,
    pub(crate) highest: Id,
    pub(crate) seed: u64,
    /// Set once a handler has left a choice to the seed. Handlers share the world, so it is a cell.
    pub(crate) random_choice: OnceLock<()>,
    pub(crate) timeout_rounds: u64,
    pub(crate) workload: Workload,
    /// Only a store has any clients.
    pub(crate) demand: Demand,
    /// In ascending order. Without any, everyone is one.
    pub(crate) initiators: Arc<[Id]>,
    /// All ones where the lowest id wins.
    pub(crate) standing_mask: u64,
    pub(crate) arguments: BTreeMap<String, Argument>,
    /// These two only if the protocol knows them.
    pub(crate) diameter: Option<u64>,
    pub(crate) parents: Arc<[Index]>,
    /// Built on first use: a large ring without faults never looks up an id.
    indices_by_id: OnceLock<Vec<(Id, Index)>>,
}

impl World {
    /// A ring of the ids, with every default.
    pub(crate) fn new(ids: Arc<[Id]>) -> Self {
        Self {
            links: Links::Ring(ids.len() as Index),
            highest: ids.iter().copied().max().unwrap_or(0),
            ids,
            names: Names::default(),
            weights: Arc::default(),
            clocks: Clocks::default(),
            seed: 0,
            random_choice: OnceLock::new(),
            timeout_rounds: 0,
            workload: Workload { entries: 1, hold: 1..=1, think: 0..=0, is_drawn: false },
            demand: Demand::default(),
            initiators: Arc::default(),
            standing_mask: 0,
            arguments: BTreeMap::new(),
            diameter: None,
            parents: Arc::default(),
            indices_by_id: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn size(&self) -> Index {
        self.ids.len() as Index
    }

    #[inline]
    pub(crate) fn id(&self, index: Index) -> Id {
        self.ids[index as usize]
    }

    /// What `Context::rank` gives. In private names, a rank is always a process of an MPI job.
    #[inline]
    pub(crate) fn standing(&self, id: Id) -> u64 {
        id ^ self.standing_mask
    }

    pub(crate) fn is_initiator(&self, id: Id) -> bool {
        self.initiators.is_empty() || self.initiators.binary_search(&id).is_ok()
    }

    #[inline]
    pub(crate) fn index(&self, id: Id) -> Option<Index> {
        let sorted = self.indices_by_id.get_or_init(|| {
            let mut pairs: Vec<(Id, Index)> = self.ids.iter().copied().zip(0..).collect();
            pairs.sort_unstable();
            pairs
        });
        // Ids without gaps, as most are, need no search.
        let guess = usize::try_from(id.checked_sub(sorted.first()?.0)?).ok();
        let found = guess.and_then(|place| sorted.get(place)).filter(|pair| pair.0 == id);
        let search = || sorted.get(sorted.binary_search_by_key(&id, |pair| pair.0).ok()?);
        Some(found.or_else(search)?.1)
    }

    /// For an id that a user has given.
    pub(crate) fn require_index(&self, id: Id) -> Result<Index, Error> {
        self.index(id).ok_or(Error::UnknownId { id })
    }

    /// For handlers, where a stranger's id is a bug that the verdict should report.
    #[track_caller]
    pub(crate) fn index_of_member(&self, id: Id) -> Index {
        match self.index(id) {
            Some(index) => index,
            None => panic!("there is no process with id {id}"),
        }
    }

    /// The process as a sentence calls it.
    pub(crate) fn name(&self, index: Index) -> impl std::fmt::Display {
        self.names.of(self.id(index))
    }

    /// The processes as a sentence lists them, by ascending id.
    pub(crate) fn list(&self, indices: impl IntoIterator<Item = Index>) -> String {
        let mut ids: Vec<Id> = indices.into_iter().map(|index| self.id(index)).collect();
        ids.sort_unstable();
        self.names.list(ids)
    }

    /// Whom a broadcast is for. Unless there is a graph, that includes the sender.
    pub(crate) fn addressees(&self, index: Index) -> &[Id] {
        match &self.links {
            Links::Graph(graph) => graph.neighbour_ids(index),
            _ => &self.ids,
        }
    }

    pub(crate) fn weight(&self, one: Index, other: Index) -> f64 {
        let pair = (one.min(other), one.max(other));
        let found = self.weights.binary_search_by_key(&pair, |&(pair, _)| pair);
        found.map_or(1.0, |place| self.weights[place].1)
    }

    pub(crate) fn weighted_links(&self) -> Vec<(Id, Id, f64)> {
        self.links.pairs().map(|(a, b)| (self.id(a), self.id(b), self.weight(a, b))).collect()
    }

    /// The longest time that the protocol waits for anything, as far as it has declared.
    pub(crate) fn longest_wait(&self, features: &Features) -> u64 {
        let length = |&(number, default)| self.parameter(features, number).unwrap_or(default);
        features.lengths.iter().map(length).fold(self.timeout_rounds, u64::max)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn is_enabled(&self, features: &Features, switch: Parameter) -> bool {
        assert!(switch.number.is_none(), "{} is a number: use `parameter`", switch.name);
        self.argument(features, switch) == Some(Argument::Switch(true))
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn parameter(&self, features: &Features, number: Parameter) -> Option<u64> {
        assert!(number.number.is_some(), "{} is a switch: use `is_enabled`", number.name);
        match self.argument(features, number)? {
            Argument::Number(value) => Some(value),
            Argument::Switch(_) => None,
        }
    }

    /// No scenario can give an option that is not declared, so it would silently stay unset.
    #[inline(always)]
    #[track_caller]
    fn argument(&self, features: &Features, Parameter { name, .. }: Parameter) -> Option<Argument> {
        let is_declared = features.parameters.iter().any(|it| it.name == name);
        assert!(is_declared, "list {name} in `Features::parameters` to ask for it");
        self.arguments.get(name).copied()
    }

    #[inline]
    pub(crate) fn graph(&self) -> &Adjacency {
        match &self.links {
            Links::Graph(graph) => graph,
            _ => unreachable!("a protocol on a graph is given one"),
        }
    }

    #[inline]
    pub(crate) fn right_of(&self, index: Index) -> Index {
        if index + 1 == self.size() { 0 } else { index + 1 }
    }

    #[inline]
    pub(crate) fn left_of(&self, index: Index) -> Index {
        if index == 0 { self.size() - 1 } else { index - 1 }
    }
}
