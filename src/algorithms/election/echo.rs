use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Graph, Id, Mark, Message, Output, Protocol, shown,
};

/// Chang's echo (1982), with extinction: at most 2mn + n - 1 messages on a graph with m links.
///
/// Everyone starts a `wave`, joins any better one and passes it on, and swallows a worse one.
/// Having heard its wave from all neighbours, a process answers its parent, from whom it first
/// came. Only the best wave comes home, and its origin sends `announce` down the wave's tree.
#[derive(Clone, Debug, Hash)]
pub struct Echo {
    /// The origin of the wave that it is in.
    wave: Id,
    /// `None` in its own wave.
    parent: Option<Id>,
    /// How many neighbours have sent it this wave.
    heard: usize,
    /// Those among them that answered, sorted.
    children: Vec<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EchoMessage {
    Wave { origin: Id, is_answer: bool },
    Announce { leader: Id },
}
use EchoMessage::{Announce, Wave};

impl Echo {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { wave: id, parent: None, heard: 0, children: Vec::new() }
    }

    fn join(&mut self, cx: &mut Context<'_, Self>, origin: Id, parent: Option<Id>) {
        (self.wave, self.parent, self.heard) = (origin, parent, usize::from(parent.is_some()));
        self.children.clear();
        for &neighbour in cx.neighbours().iter().filter(|&&id| Some(id) != parent) {
            cx.send(neighbour, Wave { origin, is_answer: false });
        }
        self.answer_if_all_heard(cx);
    }

    fn answer_if_all_heard(&mut self, cx: &mut Context<'_, Self>) {
        if self.heard == cx.neighbours().len() {
            match self.parent {
                Some(parent) => cx.send(parent, Wave { origin: self.wave, is_answer: true }),
                None => self.follow(cx, self.wave),
            }
        }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        cx.output(Output::Leader(leader));
        for child in std::mem::take(&mut self.children) {
            cx.send(child, Announce { leader });
        }
    }
}

impl Protocol for Echo {
    const NAME: &'static str = "echo";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.ranked().always_ends();
    type Topology = Graph;
    type Message = EchoMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.join(cx, cx.id(), None);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: EchoMessage) {
        match message {
            Wave { origin, .. } if cx.rank(origin) < cx.rank(self.wave) => cx.mark(Mark::Swallowed),
            Wave { origin, .. } if origin != self.wave => {
                cx.mark(Mark::Beaten { id: cx.id(), by: origin });
                cx.mark(Mark::Parent(from));
                cx.note("joined");
                self.join(cx, origin, Some(from));
            }
            Wave { is_answer, .. } => {
                if is_answer {
                    self.children.insert(self.children.partition_point(|&id| id < from), from);
                }
                self.heard += 1;
                self.answer_if_all_heard(cx);
            }
            Announce { leader } => self.follow(cx, leader),
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![
            ("wave", self.wave.to_string()),
            ("parent", shown::id(self.parent)),
            ("neighbours heard", self.heard.to_string()),
        ]
    }
}

impl Message for EchoMessage {
    fn kind(&self) -> &'static str {
        match self {
            Wave { .. } => "wave",
            Announce { .. } => "announce",
        }
    }

    fn origin(&self) -> Option<Id> {
        let (Wave { origin, .. } | Announce { leader: origin }) = *self;
        Some(origin)
    }
}

impl Echo {
    pub(crate) const ABOUT: About = About {
        summary: "On any graph: everyone starts a wave, and only the best one echoes back",
        assumes: "the echo election assumes no failures: each message arrives exactly once",
        cost: |case| Cost::new("<= 2mn + n - 1", (2.0 * case.links() + 1.0) * case.n() - 1.0),
    };
}
