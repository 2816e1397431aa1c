//! What an audit remembers of the conversation with a program.

use std::collections::HashMap;
use std::mem;

use serde_json::Value;

use super::lines::Asked;
use super::program::Wanted;

/// Steps of further kinds are sampled as if they were of one.
const MOST_KINDS: usize = 100;
const MOST_BYTES_OF_ALL_STEPS: usize = 16 << 20;
const MOST_BYTES_OF_REPLIES: usize = 4 << 20;

/// A request with all that followed it, so that it can be repeated.
pub(super) struct Step {
    pub(super) request: String,
    pub(super) occasion: String,
    pub(super) wanted: Wanted,
    pub(super) answers: Vec<(Asked, Value)>,
    pub(super) reply: String,
}

/// The first eight steps of each kind, and then fewer and fewer of them. So a rare step, such as the
/// one in which a leader is named, is as sure to be in it as a common one.
#[derive(Default)]
pub(super) struct Sample {
    steps: Vec<Step>,
    /// For each kind, how many steps there have been, and the number of the next one to keep.
    kinds: HashMap<u64, (u64, u64)>,
    count: u64,
    /// Of all the steps that were ever kept.
    bytes: usize,
    /// The count at which the steps are next given out.
    due: u64,
    /// Whether it takes every step, for as long as those are not too many.
    pub(super) keeps_all: bool,
}

impl Sample {
    /// `step` is called only if this one is kept.
    pub(super) fn offer(&mut self, kind: u64, step: impl FnOnce() -> Step) {
        let has_room = self.kinds.len() < MOST_KINDS || self.kinds.contains_key(&kind);
        let (seen, next) = self.kinds.entry(if has_room { kind } else { 0 }).or_default();
        if *seen == 0 {
            self.due = 0;
        }
        if *seen == *next {
            let keeps_next = self.keeps_all && self.bytes < MOST_BYTES_OF_ALL_STEPS;
            *next += 1 + if keeps_next { 0 } else { *next / 8 };
            let step = step();
            self.bytes += step.request.len() + step.reply.len();
            self.steps.push(step);
        }
        *seen += 1;
        self.count += 1;
    }

    /// The steps that were kept since the last time. A fresh copy of a program may take a second to
    /// start, so there are none until a new kind has been seen, or eight times as many steps.
    pub(super) fn take_if_due(&mut self) -> Vec<Step> {
        if self.count < self.due {
            return Vec::new();
        }
        self.due = 8 * self.count;
        mem::take(&mut self.steps)
    }
}

/// The first replies, each under the request and the answers that led to it.
#[derive(Default)]
pub(super) struct Replies {
    by_request: HashMap<String, String>,
    bytes: usize,
}

impl Replies {
    /// Remembers this reply, and returns any other that the same words have had.
    pub(super) fn other_than(&mut self, said: String, reply: &str) -> Option<String> {
        if let Some(earlier) = self.by_request.get(&said) {
            return (earlier != reply).then(|| earlier.clone());
        }
        self.bytes = self.bytes.saturating_add(said.len() + reply.len());
        if self.bytes <= MOST_BYTES_OF_REPLIES {
            self.by_request.insert(said, reply.into());
        }
        None
    }
}
