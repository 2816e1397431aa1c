use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Protocol, shown,
};

/// The Bully of the textbooks: up to about n² messages.
///
/// It simplifies Garcia-Molina's (1982), whose winner halts the others before it takes over.
///
/// Send `election` to all higher ids. Each answers `ok` and starts its own election, unless it
/// is in one. With no answer in time, send `coordinator` to all lower ids. Start again if an
/// `ok` is not followed by a `coordinator`.
#[derive(Clone, Debug, Hash)]
pub struct Bully {
    id: Id,
    leader: Option<Id>,
    /// `None` outside an election.
    awaiting: Option<Wait>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BullyMessage {
    Election,
    Ok,
    Coordinator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wait {
    Ok,
    Coordinator,
}

impl Bully {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, leader: None, awaiting: None }
    }

    fn wait(&mut self, cx: &mut Context<'_, Self>, wait: Wait, round_trips: u64) {
        self.stop_waiting(cx);
        self.awaiting = Some(wait);
        cx.set_timer(wait, cx.timeout_rounds().saturating_mul(round_trips));
    }

    fn stop_waiting(&mut self, cx: &mut Context<'_, Self>) {
        if let Some(wait) = self.awaiting.take() {
            cx.cancel_timer(wait);
        }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        self.stop_waiting(cx);
        cx.output(Output::Leader(leader));
        // A step down may be old news that a slow link delivered late, so ask again.
        let steps_down =
            self.leader.replace(leader).is_some_and(|old| cx.rank(old) > cx.rank(leader));
        if steps_down && leader != self.id {
            self.start(cx);
        }
    }
}

/// Sends to all members that are higher, or to all that are lower.
pub(super) fn send_to_all<P: Protocol<Topology = Complete>>(
    cx: &mut Context<'_, P>,
    side: Ordering,
    message: P::Message,
) {
    for &member in cx.members() {
        if cx.rank(member).cmp(&cx.rank(cx.id())) == side {
            cx.send(member, message.clone());
        }
    }
}

impl Protocol for Bully {
    const NAME: &'static str = "bully";
    const GOAL: Goal = Goal::HighestLeader;
    const INITIATED: bool = true;
    const FEATURES: Features = Features::NONE.ranked().always_ends();
    type Topology = Complete;
    type Message = BullyMessage;
    type Timer = Wait;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        // Without this guard the number of messages is exponential.
        if self.awaiting.is_none() {
            cx.mark(Mark::Candidate);
            send_to_all(cx, Ordering::Greater, BullyMessage::Election);
            self.wait(cx, Wait::Ok, 1);
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: BullyMessage) {
        match message {
            BullyMessage::Election => {
                cx.send(from, BullyMessage::Ok);
                self.start(cx);
            }
            BullyMessage::Ok if self.awaiting == Some(Wait::Ok) => {
                cx.mark(Mark::Defeated);
                self.wait(cx, Wait::Coordinator, 3);
            }
            BullyMessage::Ok => {}
            BullyMessage::Coordinator => self.follow(cx, from),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, wait: Wait) {
        self.awaiting = None;
        match wait {
            Wait::Ok => {
                self.follow(cx, self.id);
                send_to_all(cx, Ordering::Less, BullyMessage::Coordinator);
            }
            Wait::Coordinator => self.start(cx),
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let awaited = match self.awaiting {
            Some(Wait::Ok) => "ok",
            Some(Wait::Coordinator) => "coordinator",
            None => "nothing",
        };
        vec![("follows", shown::id(self.leader)), ("waits for", awaited.into())]
    }
}

impl Message for BullyMessage {
    fn kind(&self) -> &'static str {
        match self {
            Self::Election => "election",
            Self::Ok => "ok",
            Self::Coordinator => "coordinator",
        }
    }
}

impl Bully {
    pub(crate) const ABOUT: About = About {
        summary: "Re-election: every higher id takes over",
        assumes: super::REELECTION_ASSUMES,
        cost: |case| match (case.n(), case.is_winner_crashed()) {
            (n, false) => Cost::new("n^2 - 1", n * n - 1.0),
            (n, true) => Cost::new("(n - 1)^2 + n - 2", (n - 1.0).powi(2) + n - 2.0),
        },
    };
}
