use serde::{Deserialize, Serialize};

use super::relay::{self, Hop, Wait};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Protocol, shown,
};

/// Chang-Roberts as a re-election, skipping crashed members: concurrent elections merge.
///
/// An `election` message carries only the highest id so far, and a process that already takes
/// part swallows lower ones. The process that gets its own id back sends the `coordinator` lap.
/// Each hop is answered by an `ack`.
#[derive(Clone, Debug, Hash)]
pub struct ModifiedRing {
    id: Id,
    taking_part: bool,
    leader: Option<Id>,
    /// The leader announced since the last election passed, or else our own id.
    highest_alive: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ModifiedRingLap {
    Election { highest: Id },
    Coordinator { leader: Id },
}
use ModifiedRingLap::{Coordinator, Election};

impl ModifiedRing {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, taking_part: false, leader: None, highest_alive: id }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        self.leader = Some(leader);
        cx.output(Output::Leader(leader));
    }

    fn take_part(&mut self, cx: &mut Context<'_, Self>, lap: ModifiedRingLap) {
        self.taking_part = true;
        self.highest_alive = self.id;
        relay::pass_beyond(cx, self.id, lap);
        // One lap to reach the winner, its own lap, and the announcement.
        relay::await_outcome(cx, 3);
    }
}

impl Protocol for ModifiedRing {
    const NAME: &'static str = "modified-ring";
    const GOAL: Goal = Goal::HighestLeader;
    const INITIATED: bool = true;
    const FEATURES: Features = Features::NONE.ranked().always_ends();
    type Topology = Complete;
    type Message = Hop<ModifiedRingLap>;
    type Timer = Wait<ModifiedRingLap>;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.mark(Mark::Candidate);
        self.take_part(cx, Election { highest: self.id });
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, hop: Self::Message) {
        let Some(lap) = relay::accept(cx, from, hop) else { return };
        match lap {
            Election { highest } if cx.rank(highest) > cx.rank(self.id) => self.take_part(cx, lap),
            Election { highest } if highest == self.id => {
                self.follow(cx, self.id);
                self.take_part(cx, Coordinator { leader: self.id });
            }
            Election { .. } if self.taking_part => cx.mark(Mark::Swallowed),
            // Our own id travels on in place of the lower one.
            Election { .. } => {
                cx.mark(Mark::Swallowed);
                self.start(cx);
            }
            // A higher process was down when the winner's id went round.
            Coordinator { leader } if cx.rank(leader) < cx.rank(self.highest_alive) => {
                self.start(cx)
            }
            // We sent it before we crashed, so it does not end the election that we hold now.
            Coordinator { leader } if leader == self.id && self.leader.is_none() => {
                cx.note("stale lap");
            }
            Coordinator { leader } => {
                self.taking_part = false;
                self.highest_alive = leader;
                cx.cancel_timer(Wait::Outcome);
                if leader != self.id {
                    self.follow(cx, leader);
                    relay::pass_beyond(cx, self.id, lap);
                }
            }
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, wait: Self::Timer) {
        match wait {
            Wait::Ack(silent, lap) if lap.origin() != Some(silent) => {
                cx.note(format_args!("skipped {silent}"));
                relay::pass_beyond(cx, silent, lap);
            }
            // The id on its way round is a dead process's, or the election has stalled.
            Wait::Ack(..) | Wait::Outcome => self.start(cx),
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![
            ("follows", shown::id(self.leader)),
            ("taking part", shown::yes_or_no(self.taking_part)),
            ("best known alive", self.highest_alive.to_string()),
        ]
    }
}

impl Message for ModifiedRingLap {
    fn kind(&self) -> &'static str {
        match self {
            Election { .. } => "election",
            Coordinator { .. } => "coordinator",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Election { highest: origin } | Coordinator { leader: origin }) = *self;
        Some(origin)
    }
}

impl ModifiedRing {
    pub(crate) const ABOUT: About = About {
        summary: "Re-election: only the highest id so far travels",
        assumes: super::REELECTION_ASSUMES,
        cost: |case| match (case.n(), case.is_winner_crashed()) {
            (n, false) => Cost::new("<= 6n - 2", 6.0 * n - 2.0),
            (n, true) => Cost::new("<= 6n - 5", 6.0 * n - 5.0),
        },
    };
}
