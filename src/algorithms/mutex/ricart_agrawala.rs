use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Protocol, shown,
};

/// Ricart-Agrawala (1981): 2(n - 1) messages an entry, in any order of delivery.
///
/// Send a timestamped `request` to all, and enter after a `reply` from each. A process holds
/// back its reply while it is inside, or waits with an earlier request.
#[derive(Clone, Debug, Hash)]
pub struct RicartAgrawala {
    id: Id,
    client: Client,
    clock: u64,
    /// The time of our latest request.
    asked: u64,
    replied: BTreeSet<Id>,
    held_back: BTreeSet<(u64, Id)>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RicartAgrawalaMessage {
    Request { time: u64 },
    Reply { asked: u64 },
}
use RicartAgrawalaMessage::{Reply, Request};

impl RicartAgrawala {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (replied, held_back) = Default::default();
        Self { id, client: Client::default(), clock: 0, asked: 0, replied, held_back }
    }

    fn try_enter(&mut self, cx: &mut Context<'_, Self>) {
        if self.replied.len() == cx.members().len() - 1 {
            self.replied.clear();
            self.client.enter(cx);
        }
    }
}

impl Protocol for RicartAgrawala {
    const NAME: &'static str = "ricart-agrawala";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends();
    type Topology = Complete;
    type Message = RicartAgrawalaMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.client.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: Self::Message) {
        match message {
            Request { time } => {
                self.clock = self.clock.max(time);
                let asked_first = self.client.is_waiting() && (self.asked, self.id) < (time, from);
                if self.client.is_inside() || asked_first {
                    cx.note("held back");
                    self.held_back.insert((time, from));
                } else {
                    cx.send(from, Reply { asked: time });
                }
            }
            Reply { asked } if asked == self.asked && self.client.is_waiting() => {
                self.replied.insert(from);
                self.try_enter(cx);
            }
            Reply { .. } => cx.note("ignored"),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.client.request(cx);
                self.clock += 1;
                self.asked = self.clock;
                cx.broadcast(Request { time: self.asked });
                self.try_enter(cx);
            }
            Cue::Exit => {
                self.client.exit(cx);
                for (asked, waiting) in std::mem::take(&mut self.held_back) {
                    cx.send(waiting, Reply { asked });
                }
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![
            ("clock", self.clock.to_string()),
            ("replies", shown::list(&self.replied)),
            ("held back", shown::list(self.held_back.iter().map(|(_, id)| id))),
        ]
    }
}

impl Message for RicartAgrawalaMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request { .. } => "request",
            Reply { .. } => "reply",
        }
    }
}

impl RicartAgrawala {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: everyone must reply to a request",
        assumes: "Ricart-Agrawala assumes no failures: it needs a reply from everyone",
        cost: |case| Cost::new("2(n - 1) an entry", 2.0 * (case.n() - 1.0)),
    };
}
