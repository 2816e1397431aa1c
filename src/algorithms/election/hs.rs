use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Mark, Message, Output, Port, Protocol, Ring,
};

/// Hirschberg and Sinclair's election on a two-way ring (1980).
///
/// In phase k a candidate sends a `probe` 2ᵏ hops each way. A larger id swallows it. A smaller
/// id forwards it or, at the last hop, bounces it back as a `reply`. Two replies start the next
/// phase. The process whose probes come round from both sides has won, and sends an `announce`
/// lap. The counts depend on the ring alone, not on the schedule.
#[derive(Clone, Debug, Hash)]
pub struct Hs {
    id: Id,
    phase: u8,
    /// By port: this phase's reply has come.
    replied: [bool; 2],
    /// By port: our own probe has come round.
    came_round: [bool; 2],
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HsMessage {
    Probe { origin: Id, phase: u8, hops_left: u32 },
    Reply { origin: Id, phase: u8 },
    Announce { leader: Id },
}
use HsMessage::{Announce, Probe, Reply};

impl Hs {
    pub(crate) const ABOUT: About = About {
        summary: "Hirschberg-Sinclair: probes go both ways round a ring, twice as far each phase",
        assumes: "HS assumes no failures: no process crashes and no message is lost",
        cost: |case| {
            let n = case.n();
            Cost::new("<= 8n(1 + ceil(log2 n)) + n", 8.0 * n * (1.0 + n.log2().ceil()) + n)
        },
    };

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, phase: 0, replied: [false; 2], came_round: [false; 2] }
    }

    fn probe(&mut self, cx: &mut Context<'_, Self>) {
        self.replied = [false; 2];
        cx.output(Output::Phase(self.phase.into()));
        for port in [Port::Left, Port::Right] {
            cx.send(port, Probe { origin: self.id, phase: self.phase, hops_left: 1 << self.phase });
        }
    }
}

impl Protocol for Hs {
    const NAME: &'static str = "hs";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.ranked().wakeable().always_ends();
    type Topology = Ring;
    type Message = HsMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.probe(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Port, message: HsMessage) {
        match message {
            Probe { origin, .. } if cx.rank(origin) < cx.rank(self.id) => cx.mark(Mark::Swallowed),
            Probe { origin, .. } if origin == self.id => {
                cx.note("came round");
                if hear_last_side(&mut self.came_round, from) {
                    announce(cx, self.id);
                }
            }
            Probe { origin, phase, hops_left: 1 } => {
                cx.mark(Mark::Bounced);
                cx.send(from, Reply { origin, phase });
            }
            Probe { origin, phase, hops_left } => {
                cx.note("forwarded");
                cx.send(from.opposite(), Probe { origin, phase, hops_left: hops_left - 1 });
            }
            Reply { origin, .. } if origin != self.id => {
                cx.note("relayed");
                cx.send(from.opposite(), message);
            }
            Reply { phase, .. } => {
                cx.note("came home");
                if phase == self.phase && hear_last_side(&mut self.replied, from) {
                    self.phase += 1;
                    self.probe(cx);
                }
            }
            Announce { leader } if leader == self.id => cx.note("came round"),
            Announce { leader } => {
                cx.note("forwarded");
                announce(cx, leader);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let replies = self.replied.iter().filter(|&&has_come| has_come).count();
        vec![("phase", self.phase.to_string()), ("replies", replies.to_string())]
    }
}

fn announce(cx: &mut Context<'_, Hs>, leader: Id) {
    cx.output(Output::Leader(leader));
    cx.send(Port::Right, Announce { leader });
}

/// Records that one side has been heard, and says whether that was the last one missing.
fn hear_last_side(sides: &mut [bool; 2], port: Port) -> bool {
    let is_new = !std::mem::replace(&mut sides[port as usize], true);
    is_new && *sides == [true; 2]
}

impl Message for HsMessage {
    fn kind(&self) -> &'static str {
        match self {
            Probe { .. } => "probe",
            Reply { .. } => "reply",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Probe { origin, .. } | Reply { origin, .. } | Announce { leader: origin }) = *self;
        Some(origin)
    }

    fn phase(&self) -> Option<u32> {
        match *self {
            Probe { phase, .. } | Reply { phase, .. } => Some(phase.into()),
            Announce { .. } => None,
        }
    }
}
