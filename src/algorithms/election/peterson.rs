use std::cmp::max_by_key;
use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Mark, Message, Output, Port, Protocol, Ring,
};

/// Peterson (1982): 2n probes a phase on a one-way ring with FIFO links.
///
/// Each active process holds a value, at first its id. Two `probe`s tell it the two active
/// values before it. It takes over the nearer one if that is the largest of the three, and
/// otherwise only forwards from then on. The last active process sends an `announce` lap with
/// its value, whose owner leads. Only their order tells the two probes apart.
#[derive(Clone, Debug, Hash)]
pub struct Peterson {
    id: Id,
    /// `None` once the process only forwards.
    value: Option<Id>,
    /// This phase's first probe.
    nearer: Option<Id>,
    phase: u32,
    /// Only to be shown: the value that it did not take over, and the larger one that beat it.
    eliminated: Option<(Id, Id)>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PetersonMessage {
    Probe { value: Id, phase: u32 },
    Announce { leader: Id, by: Id },
}
use PetersonMessage::{Announce, Probe};

impl Peterson {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, value: None, nearer: None, phase: 0, eliminated: None }
    }

    fn compete(&mut self, cx: &mut Context<'_, Self>, value: Id) {
        self.value = Some(value);
        cx.mark(Mark::StandsFor(value));
        cx.output(Output::Phase(self.phase));
        cx.send(Port::Right, Probe { value, phase: self.phase });
    }
}

impl Protocol for Peterson {
    const NAME: &'static str = "peterson";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.ranked().wakeable().always_ends();
    type Topology = Ring;
    type Message = PetersonMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.compete(cx, self.id);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, message: PetersonMessage) {
        match message {
            Probe { value, .. } => match (self.value, self.nearer.take()) {
                (None, _) => {
                    cx.note("forwarded");
                    cx.send(Port::Right, message);
                }
                (Some(own), None) if value == own => {
                    cx.output(Output::Leader(own));
                    cx.send(Port::Right, Announce { leader: own, by: self.id });
                }
                (Some(_), None) => {
                    self.nearer = Some(value);
                    cx.send(Port::Right, Probe { value, phase: self.phase });
                }
                (Some(own), Some(nearer)) if cx.rank(nearer) > cx.rank(own).max(cx.rank(value)) => {
                    self.phase += 1;
                    self.compete(cx, nearer);
                }
                (Some(own), Some(nearer)) => {
                    let larger = max_by_key(own, value, |&id| cx.rank(id));
                    cx.mark(Mark::Relay);
                    cx.mark(Mark::Beaten { id: nearer, by: larger });
                    self.value = None;
                    self.eliminated = Some((nearer, larger));
                }
            },
            Announce { by, .. } if by == self.id => cx.note("came round"),
            Announce { leader, .. } => {
                cx.output(Output::Leader(leader));
                cx.send(Port::Right, message);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let mut values = vec![("phase", self.phase.to_string())];
        values.extend(self.value.map(|value| ("stands for", value.to_string())));
        if let Some((loser, winner)) = self.eliminated {
            values
                .extend([("eliminated", loser.to_string()), ("in favour of", winner.to_string())]);
        }
        values
    }
}

impl Message for PetersonMessage {
    fn kind(&self) -> &'static str {
        match self {
            Probe { .. } => "probe",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Probe { value: origin, .. } | Announce { leader: origin, .. }) = *self;
        Some(origin)
    }

    fn phase(&self) -> Option<u32> {
        if let Probe { phase, .. } = *self { Some(phase) } else { None }
    }
}

impl Peterson {
    pub(crate) const ABOUT: About = About {
        summary: "Like franklin, but on a one-way ring",
        assumes: "Peterson assumes no failures, and FIFO links",
        cost: |case| {
            let n = case.n();
            Cost::new("<= 2n floor(log2 n) + 2n", 2.0 * n * n.log2().floor() + 2.0 * n)
        },
    };
}
