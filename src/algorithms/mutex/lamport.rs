use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Protocol, shown,
};

/// Lamport's lock (1978): 3(n - 1) messages an entry, on FIFO links.
///
/// Send a timestamped `request` to all, and each sends a `reply`. Enter when first in the queue
/// of requests, once everyone has sent something later. Send `release` to all on leaving.
#[derive(Clone, Debug, Hash)]
pub struct Lamport {
    id: Id,
    client: Client,
    clock: u64,
    /// The time of our latest request.
    asked: u64,
    queue: BTreeSet<(u64, Id)>,
    /// Those who have sent something later than the request that we wait on.
    heard: BTreeSet<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LamportMessage {
    Request { time: u64 },
    Reply { time: u64 },
    Release { time: u64, asked: u64 },
}
use LamportMessage::{Release, Reply, Request};

impl Lamport {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (queue, heard) = Default::default();
        Self { id, client: Client::default(), clock: 0, asked: 0, queue, heard }
    }

    fn try_enter(&mut self, cx: &mut Context<'_, Self>) {
        let is_first = self.queue.first() == Some(&(self.asked, self.id));
        if self.client.is_waiting() && is_first && self.heard.len() == cx.members().len() - 1 {
            self.heard.clear();
            self.client.enter(cx);
        }
    }
}

impl Protocol for Lamport {
    const NAME: &'static str = "lamport";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends();
    type Topology = Complete;
    type Message = LamportMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.client.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: LamportMessage) {
        let (Request { time } | Reply { time } | Release { time, .. }) = message;
        self.clock = self.clock.max(time) + 1;
        if self.client.is_waiting() && (time, from) > (self.asked, self.id) {
            self.heard.insert(from);
        }
        match message {
            Request { time } => {
                self.queue.insert((time, from));
                cx.send(from, Reply { time: self.clock });
            }
            Reply { .. } => {}
            Release { asked, .. } => {
                self.queue.remove(&(asked, from));
            }
        }
        self.try_enter(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        self.clock += 1;
        match cue {
            Cue::Request => {
                self.client.request(cx);
                self.asked = self.clock;
                self.queue.insert((self.asked, self.id));
                cx.broadcast(Request { time: self.asked });
                self.try_enter(cx);
            }
            Cue::Exit => {
                self.client.exit(cx);
                self.queue.remove(&(self.asked, self.id));
                cx.broadcast(Release { time: self.clock, asked: self.asked });
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let queue = shown::list(self.queue.iter().map(|(_, id)| id));
        let mut values = vec![("clock", self.clock.to_string()), ("queue", queue)];
        // At any other time the set is empty, which would read as if no message had come.
        if self.client.is_waiting() {
            values.push(("has a later timestamp from", shown::list(&self.heard)));
        }
        values
    }
}

impl Message for LamportMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request { .. } => "request",
            Reply { .. } => "reply",
            Release { .. } => "release",
        }
    }
}

impl Lamport {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: everyone keeps a queue of timestamped requests",
        assumes: "Lamport's lock assumes no failures, and FIFO links",
        cost: |case| Cost::new("3(n - 1) an entry", 3.0 * (case.n() - 1.0)),
    };
}
