use serde::{Deserialize, Serialize};

use super::relay::{self, Hop, Wait};
use super::visited::Visited;
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Output, Protocol, shown,
};

/// The ring re-election: two laps for each initiator, skipping crashed members.
///
/// An `election` message collects every live id. When it comes home, its initiator picks the
/// highest and sends a `coordinator` lap. Each hop is answered by an `ack`.
#[derive(Clone, Debug, Hash)]
pub struct RingElection {
    id: Id,
    leader: Option<Id>,
    /// The leader announced since the last election passed, or else our own id.
    highest_alive: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RingLap {
    Election { visited: Visited },
    Coordinator { leader: Id, by: Id },
}
use RingLap::{Coordinator, Election};

impl RingElection {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, leader: None, highest_alive: id }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        self.leader = Some(leader);
        self.highest_alive = leader;
        cx.output(Output::Leader(leader));
    }

    fn send_round(&self, cx: &mut Context<'_, Self>, lap: RingLap) {
        relay::pass_beyond(cx, self.id, lap);
        relay::await_outcome(cx, 1);
    }
}

impl Protocol for RingElection {
    const NAME: &'static str = "ring";
    const GOAL: Goal = Goal::HighestLeader;
    const INITIATED: bool = true;
    const FEATURES: Features = Features::NONE.ranked().always_ends();
    type Topology = Complete;
    type Message = Hop<RingLap>;
    type Timer = Wait<RingLap>;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.highest_alive = self.id;
        self.send_round(cx, Election { visited: vec![self.id].into() });
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, hop: Hop<RingLap>) {
        let Some(lap) = relay::accept(cx, from, hop) else { return };
        match lap {
            Election { visited } => match visited.since(self.id) {
                None => {
                    self.highest_alive = self.id;
                    relay::pass_beyond(cx, self.id, Election { visited: visited.and(self.id) });
                }
                // Those listed before us have crashed since, or the lap would have ended there.
                Some(alive) => {
                    let leader = alive.into_iter().max_by_key(|&id| cx.rank(id)).unwrap_or(self.id);
                    self.follow(cx, leader);
                    self.send_round(cx, Coordinator { leader, by: self.id });
                }
            },
            // We sent it before we crashed, so it does not end the election that we hold now.
            Coordinator { by, .. } if by == self.id && self.leader.is_none() => {
                cx.note("stale lap")
            }
            Coordinator { by, .. } if by == self.id => cx.cancel_timer(Wait::Outcome),
            // A higher process was down when the ids were collected.
            Coordinator { leader, .. } if cx.rank(leader) < cx.rank(self.highest_alive) => {
                self.start(cx)
            }
            Coordinator { leader, .. } => {
                self.follow(cx, leader);
                relay::pass_beyond(cx, self.id, lap);
            }
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, wait: Wait<RingLap>) {
        match wait {
            Wait::Outcome => self.start(cx),
            // The winner died between the laps.
            Wait::Ack(silent, Coordinator { leader, .. }) if silent == leader => self.start(cx),
            // The one who would have stopped the lap is gone, so it ends here.
            Wait::Ack(silent, Coordinator { by, .. }) if silent == by => cx.note("lap ended"),
            Wait::Ack(silent, lap) => {
                cx.note(format_args!("skipped {silent}"));
                relay::pass_beyond(cx, silent, lap);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![
            ("follows", shown::id(self.leader)),
            ("best known alive", self.highest_alive.to_string()),
        ]
    }
}

impl Message for RingLap {
    fn kind(&self) -> &'static str {
        match self {
            Election { .. } => "election",
            Coordinator { .. } => "coordinator",
        }
    }

    fn origin(&self) -> Option<Id> {
        match self {
            Election { visited } => visited.first(),
            Coordinator { leader, .. } => Some(*leader),
        }
    }
}

impl RingElection {
    pub(crate) const ABOUT: About = About {
        summary: "Re-election: one lap collects the live ids",
        assumes: super::REELECTION_ASSUMES,
        cost: |case| match (case.n(), case.is_winner_crashed()) {
            (n, false) => Cost::new("4n", 4.0 * n),
            (n, true) => Cost::new("4n - 2", 4.0 * n - 2.0),
        },
    };
}
