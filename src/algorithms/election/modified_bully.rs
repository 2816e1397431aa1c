use std::cmp::{Ordering, max_by_key};

use serde::{Deserialize, Serialize};

use super::bully::send_to_all;
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Protocol, shown,
};

/// Bully without the cascade of elections: at most about 3n messages for one initiator.
///
/// Send `election` to all higher ids, which only answer `ok`. Send `grant` to the highest that
/// answered, which sends `coordinator` to all lower ids. Start again if it does not.
#[derive(Clone, Debug, Hash)]
pub struct ModifiedBully {
    id: Id,
    leader: Option<Id>,
    /// While we collect answers: the highest process known to be alive.
    highest: Option<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModifiedBullyMessage {
    Election,
    Ok,
    Grant,
    Coordinator,
}
use ModifiedBullyMessage::{Coordinator, Election, Grant, Ok};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wait {
    Answers,
    Coordinator,
}

impl ModifiedBully {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, leader: None, highest: None }
    }

    fn follows_higher_than(&self, cx: &Context<'_, Self>, id: Id) -> bool {
        self.leader.is_some_and(|leader| cx.rank(leader) > cx.rank(id))
    }

    fn lead(&mut self, cx: &mut Context<'_, Self>) {
        self.follow(cx, self.id);
        send_to_all(cx, Ordering::Less, Coordinator);
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        self.leader = Some(leader);
        self.highest = None;
        cx.cancel_timer(Wait::Answers);
        cx.cancel_timer(Wait::Coordinator);
        cx.output(Output::Leader(leader));
    }
}

impl Protocol for ModifiedBully {
    const NAME: &'static str = "modified-bully";
    const GOAL: Goal = Goal::HighestLeader;
    const INITIATED: bool = true;
    const FEATURES: Features = Features::NONE.ranked().always_ends();
    type Topology = Complete;
    type Message = ModifiedBullyMessage;
    type Timer = Wait;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if self.highest.is_none() {
            cx.mark(Mark::Candidate);
            self.highest = Some(self.id);
            send_to_all(cx, Ordering::Greater, Election);
            cx.cancel_timer(Wait::Coordinator);
            cx.set_timer(Wait::Answers, cx.timeout_rounds());
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: ModifiedBullyMessage) {
        match message {
            Election => {
                cx.send(from, Ok);
                // If the initiator crashes, it falls to those who answered.
                cx.set_timer(Wait::Coordinator, cx.timeout_rounds().saturating_mul(3));
            }
            Ok => self.highest = self.highest.map(|id| max_by_key(id, from, |&id| cx.rank(id))),
            // The initiator may have missed a leader that has only just come back, so ask.
            Grant if self.follows_higher_than(cx, self.id) => self.start(cx),
            Grant => self.lead(cx),
            Coordinator => {
                // A step down may be old news that a slow link delivered late, so ask again.
                let steps_down = self.follows_higher_than(cx, from);
                self.follow(cx, from);
                if steps_down {
                    self.start(cx);
                }
            }
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, wait: Wait) {
        match wait {
            Wait::Coordinator => self.start(cx),
            Wait::Answers => match self.highest.take() {
                Some(highest) if highest != self.id => {
                    cx.mark(Mark::Beaten { id: self.id, by: highest });
                    cx.send(highest, Grant);
                    cx.set_timer(Wait::Coordinator, cx.timeout_rounds());
                }
                _ => self.lead(cx),
            },
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let mut values = vec![("follows", shown::id(self.leader))];
        values.extend(self.highest.map(|id| ("best known alive", id.to_string())));
        values
    }
}

impl Message for ModifiedBullyMessage {
    fn kind(&self) -> &'static str {
        match self {
            Election => "election",
            Ok => "ok",
            Grant => "grant",
            Coordinator => "coordinator",
        }
    }
}

impl ModifiedBully {
    pub(crate) const ABOUT: About = About {
        summary: "Re-election: the initiator picks the highest that answers",
        assumes: super::REELECTION_ASSUMES,
        cost: |case| match (case.n(), case.is_winner_crashed()) {
            (n, false) => Cost::new("<= 3n - 2", 3.0 * n - 2.0),
            (n, true) => Cost::new("<= 3n - 4", 3.0 * n - 4.0),
        },
    };
}
