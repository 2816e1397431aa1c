use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Message, Port, Protocol, Ring, shown,
};

/// A token ring: 1 message an entry while everyone is waiting.
///
/// Only the holder of the `token` enters, once, and then passes it to the right. The first
/// process listed starts with it. It stops after a whole lap of processes that are done.
#[derive(Clone, Debug, Hash)]
pub struct TokenRing {
    id: Id,
    client: Client,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Token {
    /// Everyone from this process up to the receiver has made all its visits.
    done_from: Option<Id>,
}

impl TokenRing {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, client: Client::default() }
    }

    fn pass(&self, cx: &mut Context<'_, Self>, done_from: Option<Id>) {
        let done_from = self.client.is_done().then(|| done_from.unwrap_or(self.id));
        cx.send(Port::Right, Token { done_from });
    }
}

impl Protocol for TokenRing {
    const NAME: &'static str = "token-ring";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends();
    type Topology = Ring;
    type Message = Token;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if self.client.starts_with_token(cx) {
            self.client.request(cx);
            self.client.enter(cx);
        } else {
            self.client.start(cx);
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, token: Token) {
        if self.client.is_waiting() {
            self.client.enter(cx);
        } else if token.done_from == Some(self.id) && self.client.is_done() {
            cx.note("stopped");
        } else {
            self.pass(cx, token.done_from);
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => self.client.request(cx),
            Cue::Exit => {
                self.client.exit(cx);
                self.pass(cx, None);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("has token", shown::yes_or_no(self.client.is_inside()))]
    }
}

impl Message for Token {
    fn kind(&self) -> &'static str {
        "token"
    }
}

impl TokenRing {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: a token circles",
        assumes: "the token ring assumes that the token is never lost or copied, and that nobody crashes",
        cost: |_| Cost::new("1 an entry, and a last lap", 1.0),
    };
}
