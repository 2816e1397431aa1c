use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Context, Cost, Features, Goal, Graph, Id, Mark, Message, Protocol, shown,
};

/// Raymond's lock (1989): an entry costs at most twice the diameter of a spanning tree.
///
/// Each process points along the tree towards the `token`. It queues the `request`s of its
/// neighbours and its own, and sends one on for them all. The token goes to the first in the
/// queue, and turns each pointer that it passes. It starts at the root, the first id listed.
#[derive(Clone, Debug, Hash)]
pub struct Raymond {
    id: Id,
    client: Client,
    /// Its own id while it has the token. A root that has crashed and recovered does not know.
    towards_token: Option<Id>,
    queue: VecDeque<Id>,
    has_asked: bool,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RaymondMessage {
    Request,
    Token,
}
use RaymondMessage::{Request, Token};

impl Raymond {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (client, queue) = Default::default();
        Self { id, client, towards_token: None, queue, has_asked: false }
    }

    fn point_at(&mut self, cx: &mut Context<'_, Self>, id: Id) {
        self.towards_token = Some(id);
        cx.mark(Mark::Parent(id));
    }

    fn serve_queue(&mut self, cx: &mut Context<'_, Self>) {
        if self.towards_token == Some(self.id)
            && !self.client.is_inside()
            && let Some(next) = self.queue.pop_front()
        {
            self.point_at(cx, next);
            self.has_asked = false;
            if next == self.id { self.client.enter(cx) } else { cx.send(next, Token) }
        }
        if let Some(neighbour) = self.towards_token.filter(|&id| id != self.id)
            && !self.queue.is_empty()
            && !self.has_asked
        {
            self.has_asked = true;
            cx.send(neighbour, Request);
        }
    }
}

impl Protocol for Raymond {
    const NAME: &'static str = "raymond";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.knows_tree().no_timeouts().always_ends();
    type Topology = Graph;
    type Message = RaymondMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if let Some(id) = cx.parent().or(self.client.starts_with_token(cx).then_some(self.id)) {
            self.point_at(cx, id);
        }
        self.client.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: RaymondMessage) {
        match message {
            Request => self.queue.push_back(from),
            Token => self.point_at(cx, self.id),
        }
        self.serve_queue(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.client.request(cx);
                self.queue.push_back(self.id);
            }
            Cue::Exit => self.client.exit(cx),
        }
        self.serve_queue(cx);
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let token = match self.towards_token {
            Some(id) if id == self.id => "here".into(),
            Some(id) => format!("towards {id}"),
            None => "unknown".into(),
        };
        vec![("token", token), ("queue", shown::list(&self.queue))]
    }
}

impl Message for RaymondMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request => "request",
            Token => "token",
        }
    }
}

impl Raymond {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: on any graph, requests and the token follow a spanning tree",
        assumes: "Raymond's lock assumes no failures: each message arrives exactly once",
        cost: |case| Cost::new("<= 2 x the tree's diameter an entry", 2.0 * case.tree_diameter()),
    };
}
