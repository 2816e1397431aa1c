use std::convert::Infallible;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Mark, Message, Output, Parameter, Port, Protocol,
    Ring,
};

/// Itai and Rodeh (1981), in Fokkink and Pang's form for FIFO links: random numbers in place of ids.
///
/// Each active process sends a `probe` with a random number to the right. It swallows a lower one,
/// forwards an equal one as not unique, and turns passive on a higher one. A probe that has made
/// n hops is its own. If it is still unique the process leads, and otherwise it chooses again.
/// The id serves only to `announce` the winner.
#[derive(Clone, Debug, Hash)]
pub struct ItaiRodeh {
    id: Id,
    /// `None` once the process only forwards.
    draw: Option<u64>,
    phase: Phase,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ItaiRodehMessage {
    Probe { draw: u64, hops: u32, unique: bool, phase: Phase },
    Announce { leader: Id },
}
use ItaiRodehMessage::{Announce, Probe};

/// Only reports use the phase. Its hash is empty, or a check would have infinitely many states.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Phase(u32);

impl ItaiRodeh {
    /// Each draw is from 1 to this. The default is n, and at least 2.
    pub const DRAWS: Parameter =
        Parameter::number("draws", "K", 2..=u64::MAX, "Draw from 1..K [default: n]");

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, draw: None, phase: Phase(0) }
    }

    fn compete(&mut self, cx: &mut Context<'_, Self>) {
        let most = cx.parameter(Self::DRAWS).unwrap_or(cx.size().max(2) as u64);
        let draw = cx.draw(1..=most);
        self.draw = Some(draw);
        cx.output(Output::Phase(self.phase.0));
        cx.send(Port::Right, Probe { draw, hops: 1, unique: true, phase: self.phase });
    }
}

impl Protocol for ItaiRodeh {
    const NAME: &'static str = "itai-rodeh";
    const GOAL: Goal = Goal::AnyLeader;
    const FEATURES: Features = Features::NONE.knows_size().always_ends().parameters(&[Self::DRAWS]);
    type Topology = Ring;
    type Message = ItaiRodehMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.compete(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, message: ItaiRodehMessage) {
        match message {
            Probe { hops, unique, .. } if hops as usize == cx.size() => {
                cx.note("came round");
                match self.draw.take() {
                    Some(_) if unique => {
                        cx.output(Output::Leader(self.id));
                        cx.send(Port::Right, Announce { leader: self.id });
                    }
                    Some(_) => {
                        self.phase.0 += 1;
                        self.compete(cx);
                    }
                    None => {}
                }
            }
            Probe { draw, .. } if Some(draw) < self.draw => cx.mark(Mark::Swallowed),
            Probe { draw, hops, unique, phase } => {
                if self.draw.take_if(|own| *own < draw).is_some() {
                    cx.mark(Mark::Defeated);
                } else {
                    cx.note("forwarded");
                }
                let unique = unique && self.draw != Some(draw);
                cx.send(Port::Right, Probe { draw, hops: hops + 1, unique, phase });
            }
            Announce { leader } if leader == self.id => cx.note("came round"),
            Announce { leader } => {
                cx.output(Output::Leader(leader));
                cx.send(Port::Right, message);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let draw = self.draw.map_or("none".into(), |draw| draw.to_string());
        vec![("draw", draw), ("phase", self.phase.0.to_string())]
    }
}

impl Message for ItaiRodehMessage {
    fn kind(&self) -> &'static str {
        match self {
            Probe { .. } => "probe",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        if let Announce { leader } = *self { Some(leader) } else { None }
    }

    fn phase(&self) -> Option<u32> {
        if let Probe { phase, .. } = *self { Some(phase.0) } else { None }
    }
}

impl Hash for Phase {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Debug for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ItaiRodeh {
    pub(crate) const ABOUT: About = About {
        summary: "Random draws break the symmetry of a ring without ids",
        assumes: "Itai-Rodeh assumes no failures, and FIFO links",
        cost: |case| {
            let n = case.n();
            Cost::new("on average, if K is n, about n ln n + 3n", n * n.ln() + 3.0 * n)
        },
    };
}
