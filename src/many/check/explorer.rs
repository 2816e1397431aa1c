//! Breadth-first search through the state space, so that the first failure found is a shortest one.
//!
//! It takes the waiting states in batches. First all threads find the successors of a batch. Then one
//! thread numbers the new ones, in the order in which a search on one thread would have met them. So
//! the states, their numbers and the failure are the same on any number of threads.

use std::{panic, thread};

use super::census::Census;
use super::edges::{Edges, Termination};
use super::intern::hash;
use super::schedule::Schedule;
use super::space::StateSpace;
use super::visited::{Digest, Visited};
use super::worker::{Batch, Chunk, READ_AHEAD, STATES_PER_CHUNK, Worker};
use crate::base::error::Error;
use crate::base::memory;
use crate::driver::quietly;
use crate::many::findings::MAX_DEPTH;
use crate::model::event::Stop;
use crate::model::judge::Limit;
use crate::model::scenario::Stopper;

const MIB: usize = 1 << 20;
/// A thread is worth starting for this many states.
const STATES_PER_THREAD: u32 = 4 * STATES_PER_CHUNK;
/// A thread's stack, and the address space that the allocator sets aside for it.
const BYTES_PER_THREAD: usize = 160 * MIB;
/// To find the cycles, if one path leads through all the states.
const TERMINATION_BYTES_PER_STATE: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Options<'a> {
    pub(super) max_states: u64,
    pub(super) threads: usize,
    /// Whether a complete search is to hand over its [`Edges`].
    pub(super) keeps_edges: bool,
    pub(super) on_progress: &'a dyn Fn(u64),
    pub(super) stopper: &'a Stopper,
}

pub(super) enum Conclusion {
    Sound {
        has_cycle: bool,
        /// Whether the bound on timeouts cut any run short.
        is_bounded: bool,
    },
    Failed(Box<Schedule>),
    CutShort(Limit),
}

pub(super) struct Explorer<'a> {
    options: Options<'a>,
    /// The first works on the calling thread.
    workers: Vec<Worker<'a>>,
    visited: Visited,
    /// The number of each root, in the order in which the state space lists them.
    roots: Vec<u32>,
    /// For each depth, the number of the first state that is deeper.
    depth_ends: Vec<u32>,
    edges: Option<Edges>,
    /// Once one is reached no state is added, but those that wait are still judged.
    limit: Option<Limit>,
    /// How many bytes may be in use before the operating system is asked again what is left.
    unasked_bytes: usize,
    /// How many states have been judged.
    pub(super) explored: u32,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(space: StateSpace<'a>, options: Options<'a>) -> Self {
        Self {
            options: Options { max_states: options.max_states.min(Visited::MOST), ..options },
            visited: Visited::new(space.system.width()),
            workers: vec![Worker::new(space)],
            roots: Vec::new(),
            depth_ends: Vec::new(),
            edges: options.keeps_edges.then(Edges::new),
            limit: None,
            unasked_bytes: 2 * MIB,
            explored: 0,
        }
    }

    /// Adds all its states to the census.
    pub(super) fn count(&mut self, census: &mut Census, claims: usize) -> Result<(), Error> {
        let system = &mut self.workers[0].space.system;
        system.catch_up();
        census.take(system, &self.visited, claims)
    }

    /// Frees the states, and returns the space, the roots' numbers and any edges.
    pub(super) fn finish(mut self) -> (StateSpace<'a>, Vec<u32>, Option<Edges>) {
        let mut space = self.workers.swap_remove(0).space;
        space.system.catch_up();
        (space, self.roots, self.edges)
    }

    pub(super) fn run(&mut self) -> Result<Conclusion, Error> {
        self.add_roots()?;
        while self.explored < self.visited.len() {
            if let Some(interruption) = self.options.stopper.interruption() {
                return Ok(Conclusion::CutShort(interruption.into()));
            }
            // After each batch, since in another language even a few states can take seconds.
            (self.options.on_progress)(self.explored.into());
            self.watch_memory(self.workers.iter().map(Worker::bytes).sum());
            let end = self.end_of_depth();
            self.expand(end);
            if let Some(stop) = self.merge()? {
                self.explored += 1;
                return self.fail(self.explored - 1, stop);
            }
            // While every move leads to a later state there is no cycle, and every run ends. If one
            // does not, the edges are needed, so the search goes over its states again to get them.
            let has_back_edge = self.workers.iter().any(|it| it.has_back_edge);
            if has_back_edge && self.edges.is_none() && self.limit.is_none() {
                (self.edges, self.explored) = (Some(Edges::new()), 0);
            }
        }
        self.conclude()
    }

    fn add_roots(&mut self) -> Result<(), Error> {
        let mut space = self.workers[0].space.clone();
        space.roots(&mut |system, root| {
            self.watch_memory(system.bytes());
            let number = self.add(root.state, hash(root.state), None);
            self.roots.extend(number);
            self.limit.is_none()
        })
    }

    /// The first state that is deeper than the next one to be explored.
    fn end_of_depth(&mut self) -> u32 {
        let depth = self.depth_ends.partition_point(|&end| end <= self.explored);
        if depth == self.depth_ends.len() {
            self.depth_ends.push(self.visited.len());
        }
        // With a horizon, every run ends however deep it is.
        let plan = self.workers[0].space.system.setups.plan(0);
        let has_horizon = plan.clock.has_rounds() && plan.limits.ends_there;
        if depth > MAX_DEPTH as usize && !has_horizon {
            self.limit.get_or_insert(Limit::Depth);
        }
        self.depth_ends[depth]
    }

    /// Has the workers go through the next batch, which stops at the state `end` or before it.
    fn expand(&mut self, end: u32) {
        let wanted = ((end - self.explored) / STATES_PER_THREAD).max(1) as usize;
        while self.workers.len() < wanted.min(self.options.threads) {
            if has_room_for(BYTES_PER_THREAD + self.workers[0].bytes()) {
                self.workers.push(Worker::new(self.workers[0].space.clone()));
            } else {
                self.options.threads = self.workers.len();
            }
        }
        let batch = &Batch {
            visited: &self.visited,
            next: self.explored.into(),
            end,
            finds_successors: self.limit.is_none(),
            keeps_edges: self.edges.is_some(),
            stopper: self.options.stopper,
        };
        let (own, others) = self.workers.split_at_mut(1);
        thread::scope(|scope| {
            // This thread works too, so a helper that cannot be spawned only costs time.
            let helpers = Vec::from_iter(others.iter_mut().take(wanted - 1).filter_map(|worker| {
                thread::Builder::new().spawn_scoped(scope, || quietly(|| worker.work(batch))).ok()
            }));
            own[0].work(batch);
            for helper in helpers {
                helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
            }
        });
    }

    /// Adds what the workers have found. If a run fails in the next state, says how it ends.
    fn merge(&mut self) -> Result<Option<Stop>, Error> {
        let mut workers = std::mem::take(&mut self.workers);
        let mut chunks = Vec::new();
        for (owner, worker) in workers.iter_mut().enumerate() {
            chunks.extend(worker.chunks.drain(..).map(|chunk| (owner, chunk)));
        }
        chunks.sort_unstable_by_key(|(_, chunk)| chunk.states.start);
        let stop = chunks.into_iter().find_map(|(owner, chunk)| {
            self.add_chunk(&mut workers[owner], &chunk);
            chunk.stop
        });
        self.workers = workers;
        match stop {
            // Past a limit no successors are needed, so that state is taken again and only judged.
            Some(Err(_)) if self.limit.is_some() => Ok(None),
            stop => stop.transpose(),
        }
    }

    fn add_chunk(&mut self, worker: &mut Worker<'_>, chunk: &Chunk) {
        let width = worker.space.system.width();
        for place in chunk.found.clone() {
            if let Some(coming) =
                worker.found.get(place + READ_AHEAD).filter(|it| it.number.is_none())
            {
                self.visited.prefetch(Digest::of(coming.hash));
            }
            let found = &mut worker.found[place];
            if found.number.is_none() {
                let state = &worker.words[place * width..][..width];
                found.number = self.add(state, found.hash, Some(found.parent));
            }
        }
        if let (Some(edges), None) = (&mut self.edges, self.limit) {
            // No limit has been reached, so every successor has a number.
            let numbered = |&(place, label): &(u32, _)| {
                (worker.found[place as usize].number.unwrap_or(0), label)
            };
            let own = worker.edges[chunk.edges.clone()].iter().map(numbered);
            edges.extend(&worker.expanded[chunk.expanded.clone()], own);
        }
        self.explored = chunk.states.end;
    }

    /// The state's number. It has none if it is new and there is no room for it.
    #[inline]
    fn add(&mut self, state: &[u32], hash: u64, parent: Option<u32>) -> Option<u32> {
        if u64::from(self.visited.len()) < self.options.max_states {
            return Some(self.visited.add(state, Digest::of(hash), parent));
        }
        let known = self.visited.find(state, Digest::of(hash));
        self.limit = self.limit.or(known.is_none().then_some(Limit::States));
        known
    }

    /// Stops the search while there is still room for every table to grow once more.
    fn watch_memory(&mut self, table_bytes: usize) {
        let edge_bytes = self.edges.as_ref().map_or(0, Edges::bytes);
        let used = self.visited.bytes() + edge_bytes + table_bytes;
        if used > self.unasked_bytes && self.limit.is_none() {
            self.unasked_bytes = used + used / 16 + MIB;
            let needed = self.visited.next_growth() + edge_bytes / 2 + 2 * table_bytes + 16 * MIB;
            self.limit = (!has_room_for(needed)).then_some(Limit::Memory);
        }
    }

    /// Once every state has been judged, and none has failed.
    fn conclude(&mut self) -> Result<Conclusion, Error> {
        if let Some(limit) = self.limit {
            return Ok(Conclusion::CutShort(limit));
        }
        let is_bounded = self.workers.iter().any(|it| it.is_bounded);
        let has_back_edge = self.workers.iter().any(|it| it.has_back_edge);
        let Some(edges) = self.edges.as_ref().filter(|_| has_back_edge) else {
            return Ok(Conclusion::Sound { has_cycle: false, is_bounded });
        };
        if !has_room_for(self.visited.len() as usize * TERMINATION_BYTES_PER_STATE) {
            return Ok(Conclusion::CutShort(Limit::Memory));
        }
        match edges.termination() {
            Termination { trap: Some(number), .. } => self.fail(number, Stop::Endless),
            Termination { has_cycle, .. } => Ok(Conclusion::Sound { has_cycle, is_bounded }),
        }
    }

    fn fail(&mut self, last: u32, stop: Stop) -> Result<Conclusion, Error> {
        let parents = std::iter::successors(Some(last), |&it| self.visited.parent(it));
        let mut path = Vec::from_iter(parents);
        path.reverse();
        let mut schedule = Schedule { stop, ..self.retrace(&path)? };
        let edges = self.edges.as_ref().filter(|_| schedule.stop == Stop::Endless);
        if let Some(walk) = edges.and_then(|edges| edges.walk_into_cycle(last)) {
            path.extend(walk);
            let first_visit = path.iter().position(|it| Some(it) == path.last()).unwrap_or(0);
            let since = self.retrace(&path[..=first_visit])?.end;
            let stop = Stop::Loop { trapped: schedule.end, since };
            schedule = Schedule { stop, ..self.retrace(&path)? };
        }
        Ok(Conclusion::Failed(Box::new(schedule)))
    }

    /// Finds the moves along a path from a root again, since only its states are stored.
    fn retrace(&mut self, path: &[u32]) -> Result<Schedule, Error> {
        let (space, visited) = (&mut self.workers[0].space, &self.visited);
        space.system.catch_up();
        let root = self.roots.iter().position(|&it| it == path[0]);
        let is_next = |nth: usize, _, state: &[u32]| {
            visited.find(state, Digest::of(hash(state))) == Some(path[nth + 1])
        };
        Schedule::along(space, root.unwrap_or(0), path.len() - 1, &is_next)
    }
}

pub(super) fn has_room_for(bytes: usize) -> bool {
    bytes < MIB || memory::left().is_none_or(|it| it.amount >= bytes as u64)
}
