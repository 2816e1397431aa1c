use std::sync::Arc;

use super::relay::{self, Hop, Wait};
use crate::protocol::{Complete, Context, Goal, Id, Message, Output, Protocol};

/// The ring re-election: two laps for each initiator, skipping crashed members.
///
/// An `election` message collects every live id. When it comes home, its initiator picks the
/// highest and sends a `coordinator` lap. Each hop is answered by an `ack`.
#[derive(Clone, Debug, Hash)]
pub struct RingElection {
    id: Id,
    /// The leader announced since the last election passed, or else our own id.
    highest_alive: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RingLap {
    Election { visited: Arc<[Id]> },
    Coordinator { leader: Id, by: Id },
}
use RingLap::{Coordinator, Election};

impl RingElection {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, highest_alive: id }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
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
    type Topology = Complete;
    type Message = Hop<RingLap>;
    type Timer = Wait<RingLap>;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.highest_alive = self.id;
        self.send_round(cx, Election { visited: [self.id].into() });
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, hop: Hop<RingLap>) {
        let Some(lap) = relay::accept(cx, from, hop) else { return };
        match lap {
            Election { visited } => match visited.iter().position(|&id| id == self.id) {
                None => {
                    self.highest_alive = self.id;
                    let visited = visited.iter().copied().chain([self.id]).collect();
                    relay::pass_beyond(cx, self.id, Election { visited });
                }
                // Those listed before us have crashed since, or the lap would have ended there.
                Some(home) => {
                    let leader = visited[home..].iter().copied().fold(self.id, Id::max);
                    self.follow(cx, leader);
                    self.send_round(cx, Coordinator { leader, by: self.id });
                }
            },
            Coordinator { by, .. } if by == self.id => cx.cancel_timer(Wait::Outcome),
            // A higher process was down when the ids were collected.
            Coordinator { leader, .. } if leader < self.highest_alive => self.start(cx),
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
            Election { visited } => visited.first().copied(),
            Coordinator { leader, .. } => Some(*leader),
        }
    }
}
