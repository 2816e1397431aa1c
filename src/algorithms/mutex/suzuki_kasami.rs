use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Protocol, shown,
};

/// Suzuki-Kasami (1985): n messages an entry, or none for the holder of the token.
///
/// Send a numbered `request` to all, and enter when the `token` comes. It carries the number of
/// each process's last request that was served, and a queue. A holder that is not inside adds to
/// the queue all who have asked since, and passes it to the first. The first listed starts with it.
#[derive(Clone, Debug, Hash)]
pub struct SuzukiKasami {
    id: Id,
    client: Client,
    /// The number of each process's latest request.
    asked: BTreeMap<Id, u64>,
    token: Option<Box<Turns>>,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Turns {
    served: BTreeMap<Id, u64>,
    queue: VecDeque<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SuzukiKasamiMessage {
    Request { number: u64 },
    Token(Box<Turns>),
}
use SuzukiKasamiMessage::{Request, Token};

impl SuzukiKasami {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, client: Client::default(), asked: BTreeMap::new(), token: None }
    }

    fn pass_if_wanted(&mut self, cx: &mut Context<'_, Self>) {
        let Some(mut token) = self.token.take_if(|_| !self.client.is_inside()) else { return };
        token.served.extend(self.asked.get_key_value(&self.id));
        let queued: BTreeSet<Id> = token.queue.iter().copied().collect();
        for (id, number) in &self.asked {
            if Some(number) > token.served.get(id) && !queued.contains(id) {
                token.queue.push_back(*id);
            }
        }
        match token.queue.pop_front() {
            Some(next) => cx.send(next, Token(token)),
            None => self.token = Some(token),
        }
    }
}

impl Protocol for SuzukiKasami {
    const NAME: &'static str = "suzuki-kasami";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends();
    type Topology = Complete;
    type Message = SuzukiKasamiMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.token = self.client.starts_with_token(cx).then(Box::default);
        self.client.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: Self::Message) {
        match message {
            Request { number } => {
                let latest = self.asked.entry(from).or_default();
                *latest = number.max(*latest);
            }
            Token(token) => {
                self.token = Some(token);
                if self.client.is_waiting() {
                    self.client.enter(cx);
                }
            }
        }
        self.pass_if_wanted(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request if self.token.is_some() => {
                self.client.request(cx);
                self.client.enter(cx);
            }
            Cue::Request => {
                self.client.request(cx);
                let number = self.asked.entry(self.id).or_default();
                *number += 1;
                cx.broadcast(Request { number: *number });
            }
            Cue::Exit => {
                self.client.exit(cx);
                self.pass_if_wanted(cx);
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let requests = self.asked.get(&self.id).unwrap_or(&0).to_string();
        let mut values = vec![
            ("requests sent", requests),
            ("has token", shown::yes_or_no(self.token.is_some())),
        ];
        values.extend(self.token.as_ref().map(|token| ("queue", shown::list(&token.queue))));
        values
    }
}

impl Message for SuzukiKasamiMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request { .. } => "request",
            Token(_) => "token",
        }
    }
}

impl SuzukiKasami {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: a request to everyone fetches the token",
        assumes: "Suzuki-Kasami assumes that no message is lost, that the token is never copied, and \
             that nobody crashes while it holds or awaits the token",
        cost: |case| Cost::new("<= n an entry", case.n()),
    };
}
