use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Protocol, shown,
};

/// A central coordinator: 3 messages an entry.
///
/// The highest id coordinates, and makes no entries itself. The others send it a `request`, get
/// a `grant` in the order of arrival, and send a `release` when they leave.
#[derive(Clone, Debug, Hash)]
pub struct Central {
    id: Id,
    coordinator: Id,
    client: Client,
    /// At the coordinator: the holder, then those who wait.
    queue: VecDeque<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CentralMessage {
    Request,
    Grant,
    Release,
}
use CentralMessage::{Grant, Release, Request};

impl Central {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, coordinator: id, client: Client::default(), queue: VecDeque::new() }
    }
}

impl Protocol for Central {
    const NAME: &'static str = "central";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends().servers(1);
    type Topology = Complete;
    type Message = CentralMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.coordinator = cx.highest();
        if self.id == self.coordinator {
            cx.mark(Mark::Role("coordinator".into()));
        } else {
            self.client.start(cx);
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: CentralMessage) {
        match message {
            Request => {
                self.queue.push_back(from);
                if self.queue.len() == 1 {
                    cx.send(from, Grant);
                }
            }
            Grant if self.client.is_waiting() => self.client.enter(cx),
            Release if self.queue.front() == Some(&from) => {
                self.queue.pop_front();
                if let Some(&next) = self.queue.front() {
                    cx.send(next, Grant);
                }
            }
            Grant | Release => cx.note("ignored"),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.client.request(cx);
                cx.send(self.coordinator, Request);
            }
            Cue::Exit => {
                self.client.exit(cx);
                cx.send(self.coordinator, Release);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        if self.id == self.coordinator {
            vec![("queue", shown::list(&self.queue))]
        } else {
            vec![("coordinator", self.coordinator.to_string())]
        }
    }
}

impl Message for CentralMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request => "request",
            Grant => "grant",
            Release => "release",
        }
    }
}

impl Central {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: a coordinator grants it",
        assumes: "the central lock assumes that neither the coordinator (the highest id) nor a holder \
             crashes, and that each message arrives once",
        cost: |_| Cost::new("3 an entry", 3.0),
    };
}
