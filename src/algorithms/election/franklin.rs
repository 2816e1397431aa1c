use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Mark, Message, Output, Port, Protocol, Ring,
};

/// Franklin (1982): 2n probes a phase on a two-way ring with FIFO links.
///
/// Each active process sends a `probe` both ways, and stays active if it is larger than its
/// nearest active neighbour on each side. The others only forward. The last one hears from
/// itself, and sends an `announce` lap.
#[derive(Clone, Debug, Hash)]
pub struct Franklin {
    id: Id,
    /// `None` while it is active.
    beaten_by: Option<Id>,
    phase: u32,
    /// By port, oldest first: one neighbour may be a phase ahead of the other.
    waiting: [Vec<(Id, u32)>; 2],
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FranklinMessage {
    Probe { origin: Id, phase: u32 },
    Announce { leader: Id },
}
use FranklinMessage::{Announce, Probe};

impl Franklin {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, beaten_by: None, phase: 0, waiting: Default::default() }
    }

    fn probe(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Phase(self.phase));
        for port in [Port::Left, Port::Right] {
            cx.send(port, Probe { origin: self.id, phase: self.phase });
        }
    }

    fn end_phase(&mut self, cx: &mut Context<'_, Self>) {
        let [(left, _), (right, _)] = self.waiting.each_mut().map(|side| side.remove(0));
        let rival = std::cmp::max_by_key(left, right, |&id| cx.rank(id));
        if rival == self.id {
            cx.output(Output::Leader(self.id));
            cx.send(Port::Right, Announce { leader: self.id });
        } else if cx.rank(rival) < cx.rank(self.id) {
            self.phase += 1;
            self.probe(cx);
        } else {
            cx.mark(Mark::Beaten { id: self.id, by: rival });
            self.beaten_by = Some(rival);
            for from in [Port::Left, Port::Right] {
                for (origin, phase) in std::mem::take(&mut self.waiting[from as usize]) {
                    cx.send(from.opposite(), Probe { origin, phase });
                }
            }
        }
    }
}

impl Protocol for Franklin {
    const NAME: &'static str = "franklin";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.ranked().wakeable().always_ends();
    type Topology = Ring;
    type Message = FranklinMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.probe(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Port, message: FranklinMessage) {
        match message {
            Probe { origin, phase } if self.beaten_by.is_none() => {
                self.waiting[from as usize].push((origin, phase));
                if self.waiting.iter().all(|side| !side.is_empty()) {
                    self.end_phase(cx);
                }
            }
            Probe { .. } => {
                cx.note("forwarded");
                cx.send(from.opposite(), message);
            }
            Announce { leader } if leader == self.id => cx.note("came round"),
            Announce { leader } => {
                cx.output(Output::Leader(leader));
                cx.send(Port::Right, message);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let mut values = vec![("phase", self.phase.to_string())];
        values.extend(self.beaten_by.map(|rival| ("beaten by", rival.to_string())));
        values
    }
}

impl Message for FranklinMessage {
    fn kind(&self) -> &'static str {
        match self {
            Probe { .. } => "probe",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Probe { origin, .. } | Announce { leader: origin }) = *self;
        Some(origin)
    }

    fn phase(&self) -> Option<u32> {
        if let Probe { phase, .. } = *self { Some(phase) } else { None }
    }
}

impl Franklin {
    pub(crate) const ABOUT: About = About {
        summary: "Each active process compares itself with its two nearest active neighbours",
        assumes: "Franklin assumes no failures, and FIFO links",
        cost: |case| {
            let n = case.n();
            Cost::new("<= 2n floor(log2 n) + 3n", 2.0 * n * n.log2().floor() + 3.0 * n)
        },
    };
}
