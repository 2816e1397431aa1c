//! One thread's share of a search: judging states, and finding their successors.
//!
//! A worker only reads the visited states. It keeps the successors that it finds, each once, for the
//! explorer to add afterwards.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashTable;

use super::edges::EdgeLabel;
use super::intern::hash;
use super::space::StateSpace;
use super::system::Status;
use super::visited::{Digest, Visited};
use crate::base::error::Error;
use crate::model::event::Stop;
use crate::model::scenario::Stopper;

/// Workers take this many states at a time.
pub(super) const STATES_PER_CHUNK: u32 = 128;
/// A batch ends once a worker holds this much, so that what it holds stays in the processor's cache.
const BYTES_PER_BATCH: usize = 2 << 20;
/// Looking up this many states takes longer than fetching a slot from memory.
pub(super) const READ_AHEAD: usize = 16;

/// The states that the workers go through together, without adding any.
pub(super) struct Batch<'a> {
    pub(super) visited: &'a Visited,
    /// The first state that no worker has taken.
    pub(super) next: AtomicU32,
    pub(super) end: u32,
    /// If not, the states are only judged.
    pub(super) finds_successors: bool,
    pub(super) keeps_edges: bool,
    pub(super) stopper: &'a Stopper,
}

/// What a worker made of some consecutive states.
pub(super) struct Chunk {
    /// Those that it has dealt with in full.
    pub(super) states: Range<u32>,
    /// Its parts of the worker's lists of these names.
    pub(super) found: Range<usize>,
    pub(super) expanded: Range<usize>,
    pub(super) edges: Range<usize>,
    /// If it stopped early: how a run fails in the next state, or what went wrong there.
    pub(super) stop: Option<Result<Stop, Error>>,
}

/// A successor.
pub(super) struct Found {
    pub(super) hash: u64,
    /// The first state that it follows.
    pub(super) parent: u32,
    /// The last state that it follows by a move that is no fault.
    last_parent: Option<u32>,
    /// Among the visited states, if it is there.
    pub(super) number: Option<u32>,
}

/// Aligned, so that two threads do not write to one cache line.
#[repr(align(128))]
pub(super) struct Worker<'a> {
    pub(super) space: StateSpace<'a>,
    pub(super) chunks: Vec<Chunk>,
    pub(super) found: Vec<Found>,
    /// The states in `found`, one after another.
    pub(super) words: Vec<u32>,
    /// Finds a state's place in `found`.
    places: HashTable<u32>,
    /// If edges are kept: for each state, how many it has and whether a run may end there.
    pub(super) expanded: Vec<(u32, bool)>,
    /// Each leads to a place in `found`.
    pub(super) edges: Vec<(u32, EdgeLabel)>,
    /// Whether it has met a state that the bound on timeouts cuts short.
    pub(super) is_bounded: bool,
    /// Whether it has met a move, other than a fault, that does not lead to a later state.
    pub(super) has_back_edge: bool,
}

impl<'a> Worker<'a> {
    pub(super) fn new(space: StateSpace<'a>) -> Self {
        let (chunks, found, words, places, expanded, edges, is_bounded, has_back_edge) =
            Default::default();
        Self { space, chunks, found, words, places, expanded, edges, is_bounded, has_back_edge }
    }

    /// Takes chunks until the batch is over.
    pub(super) fn work(&mut self, batch: &Batch<'_>) {
        self.found.clear();
        self.words.clear();
        self.places.clear();
        self.expanded.clear();
        self.edges.clear();
        self.space.system.catch_up();
        let most_bytes = self.bytes() + BYTES_PER_BATCH;
        loop {
            let first = batch.next.fetch_add(STATES_PER_CHUNK, Relaxed);
            if first >= batch.end {
                break;
            }
            let chunk = self.expand_all(batch, first..batch.end.min(first + STATES_PER_CHUNK));
            // Chunks are taken in order and each is finished, so ending the batch leaves no gap.
            let is_stopped = batch.stopper.interruption().is_some();
            if chunk.stop.is_some() || is_stopped || self.bytes() > most_bytes {
                batch.next.store(batch.end, Relaxed);
            }
            self.chunks.push(chunk);
        }
        self.look_up(batch.visited);
    }

    fn expand_all(&mut self, batch: &Batch<'_>, mut states: Range<u32>) -> Chunk {
        let (found, expanded, edges) = (self.found.len(), self.expanded.len(), self.edges.len());
        let (mut state, mut stop) = (vec![0; self.space.system.width()], None);
        for number in states.clone() {
            batch.visited.read(number, &mut state);
            stop = self.expand(batch, number, &state).transpose();
            if stop.is_some() {
                states.end = number;
                break;
            }
        }
        let (found, expanded, edges) =
            (found..self.found.len(), expanded..self.expanded.len(), edges..self.edges.len());
        Chunk { states, found, expanded, edges, stop }
    }

    /// Judges a state and, unless a run fails there, notes its successors.
    #[inline]
    fn expand(
        &mut self,
        batch: &Batch<'_>,
        number: u32,
        state: &[u32],
    ) -> Result<Option<Stop>, Error> {
        let Self { space, found, words, places, edges, .. } = self;
        let (status, first_edge) = (space.open(state), edges.len());
        let failure = space.system.failure(state, status);
        if failure.is_some() || !batch.finds_successors {
            return Ok(failure);
        }
        for (next, way) in space.successors(state)? {
            let hash = hash(next);
            // Without a branch for each word, so that it is done several words at a time.
            let is_next = |&place: &u32| {
                let pairs = words[place as usize * next.len()..].iter().zip(next);
                pairs.fold(0, |differences, (one, other)| differences | (one ^ other)) == 0
            };
            let place = places.find(hash, is_next).copied().unwrap_or_else(|| {
                let place = found.len() as u32;
                found.push(Found { hash, parent: number, last_parent: None, number: None });
                words.extend_from_slice(next);
                *places.insert_unique(hash, place, |&it| found[it as usize].hash).get()
            });
            let is_fault = way.is_fault();
            if !is_fault {
                found[place as usize].last_parent = Some(number);
            }
            if batch.keeps_edges {
                edges.push((place, EdgeLabel::new(way.reaction, is_fault)));
            }
        }
        if batch.keeps_edges {
            self.expanded.push(((edges.len() - first_edge) as u32, status.is_end()));
        }
        self.is_bounded |= status == Status::OutOfTimeouts;
        Ok(None)
    }

    /// Finds out which successors have been visited before.
    fn look_up(&mut self, visited: &Visited) {
        for (place, state) in self.words.chunks_exact(self.space.system.width()).enumerate() {
            if let Some(coming) = self.found.get(place + READ_AHEAD) {
                visited.prefetch(Digest::of(coming.hash));
            }
            let found = &mut self.found[place];
            found.number = visited.find(state, Digest::of(found.hash));
            self.has_back_edge |= found.number.is_some() && found.number <= found.last_parent;
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let found = size_of_val(&self.found[..]) + size_of_val(&self.words[..]);
        found + size_of_val(&self.edges[..]) + self.space.system.bytes()
    }
}
