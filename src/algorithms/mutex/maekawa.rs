use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Client, Cue};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Protocol, shown,
};

/// Maekawa's lock (1985): 3(K - 1) messages an uncontended entry, with K about 2√n, on FIFO links.
///
/// The members fill a grid. Send a timestamped `request` to the K in your row and column, enter
/// after a `grant` from each, and `release` them on leaving. Each has one vote, and any two such
/// quorums meet.
///
/// To break cycles of waiting, a voter sends `inquire` to its holder when an earlier request
/// comes, and `failed` to every request that is not next in line. A process that has failed
/// somewhere will `yield` the votes that are inquired after.
#[derive(Clone, Debug, Hash)]
pub struct Maekawa {
    id: Id,
    client: Client,
    clock: u64,
    quorum: Vec<Id>,
    bid: Bid,
    /// The request that has our vote.
    vote: Option<Stamp>,
    queue: BTreeSet<Stamp>,
    /// A process is in its own quorum, and what it tells itself is no message.
    to_self: VecDeque<MaekawaMessage>,
}

/// The time of a request, and whose it is.
type Stamp = (u64, Id);

/// How our own request stands.
#[derive(Clone, Debug, Default, Hash)]
struct Bid {
    votes: BTreeSet<Id>,
    inquirers: BTreeSet<Id>,
    has_failed: bool,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MaekawaMessage {
    Request { time: u64 },
    Grant,
    Release,
    Inquire,
    Yield,
    Failed,
}
use MaekawaMessage::{Failed, Grant, Inquire, Release, Request, Yield};

impl Maekawa {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (client, quorum, bid, queue, to_self) = Default::default();
        Self { id, client, clock: 0, quorum, bid, vote: None, queue, to_self }
    }

    fn tell(&mut self, cx: &mut Context<'_, Self>, to: Id, message: MaekawaMessage) {
        if to == self.id { self.to_self.push_back(message) } else { cx.send(to, message) }
    }

    fn tell_quorum(&mut self, cx: &mut Context<'_, Self>, message: MaekawaMessage) {
        for member in self.quorum.clone() {
            self.tell(cx, member, message.clone());
        }
    }

    fn hear_self(&mut self, cx: &mut Context<'_, Self>) {
        while let Some(message) = self.to_self.pop_front() {
            self.hear(cx, self.id, message);
        }
    }

    fn hear(&mut self, cx: &mut Context<'_, Self>, from: Id, message: MaekawaMessage) {
        let holds_our_vote = self.vote.is_some_and(|(_, holder)| holder == from);
        match message {
            Request { time } => {
                self.clock = self.clock.max(time);
                self.enqueue(cx, (time, from));
            }
            Release if holds_our_vote => self.vote_for_next(cx),
            Yield if holds_our_vote => {
                self.queue.extend(self.vote);
                self.vote_for_next(cx);
            }
            Grant if self.client.is_waiting() => {
                self.bid.votes.insert(from);
                if self.bid.votes.len() == self.quorum.len() {
                    self.bid = Bid::default();
                    self.client.enter(cx);
                }
            }
            Inquire if self.bid.votes.contains(&from) => {
                self.bid.inquirers.insert(from);
                self.yield_if_failed(cx);
            }
            Failed if self.client.is_waiting() => {
                self.bid.has_failed = true;
                self.yield_if_failed(cx);
            }
            // Such as an inquiry that our release will answer.
            Release | Yield | Grant | Inquire | Failed => cx.note("ignored"),
        }
    }

    fn enqueue(&mut self, cx: &mut Context<'_, Self>, request: Stamp) {
        let next = self.queue.first().copied();
        self.queue.insert(request);
        let Some(holder) = self.vote else { return self.vote_for_next(cx) };
        match next.filter(|&next| next < holder) {
            // The holder has been asked already. Without a word to the request that is pushed
            // back, it would keep its other votes, and the lock could deadlock.
            Some(next) => self.tell(cx, request.max(next).1, Failed),
            None if request < holder => self.tell(cx, holder.1, Inquire),
            None => self.tell(cx, request.1, Failed),
        }
    }

    fn vote_for_next(&mut self, cx: &mut Context<'_, Self>) {
        self.vote = self.queue.pop_first();
        if let Some((_, holder)) = self.vote {
            self.tell(cx, holder, Grant);
        }
    }

    fn yield_if_failed(&mut self, cx: &mut Context<'_, Self>) {
        while self.bid.has_failed
            && let Some(voter) = self.bid.inquirers.pop_first()
        {
            self.bid.votes.remove(&voter);
            self.tell(cx, voter, Yield);
        }
    }
}

/// The row and the column of `id`, in rows of ⌈√n⌉. Two quorums meet even if the last row is
/// short, since of the two corners that they could share, only one can be missing.
fn quorum(members: &[Id], id: Id) -> Vec<Id> {
    let width = (members.len() - 1).isqrt() + 1;
    let place = members.iter().take_while(|&&member| member != id).count();
    let row = members[place - place % width..].iter().take(width);
    let column = members[place % width..].iter().step_by(width);
    row.chain(column.filter(|&&member| member != id)).copied().collect()
}

impl Protocol for Maekawa {
    const NAME: &'static str = "maekawa";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.no_timeouts().always_ends();
    type Topology = Complete;
    type Message = MaekawaMessage;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.quorum = quorum(cx.members(), self.id);
        self.client.start(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: MaekawaMessage) {
        self.hear(cx, from, message);
        self.hear_self(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.client.request(cx);
                self.clock += 1;
                self.tell_quorum(cx, Request { time: self.clock });
            }
            Cue::Exit => {
                self.client.exit(cx);
                self.tell_quorum(cx, Release);
            }
        }
        self.hear_self(cx);
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![
            ("clock", self.clock.to_string()),
            ("quorum", shown::list(&self.quorum)),
            ("votes", shown::list(&self.bid.votes)),
            ("voted for", shown::id(self.vote.map(|(_, holder)| holder))),
            ("queue", shown::list(self.queue.iter().map(|(_, id)| id))),
        ]
    }
}

impl Message for MaekawaMessage {
    fn kind(&self) -> &'static str {
        match self {
            Request { .. } => "request",
            Grant => "grant",
            Release => "release",
            Inquire => "inquire",
            Yield => "yield",
            Failed => "failed",
        }
    }
}

impl Maekawa {
    pub(crate) const ABOUT: About = About {
        summary: "Lock: a row and a column of a grid must vote for a request",
        assumes: "Maekawa's lock assumes no failures, and FIFO links",
        cost: |case| Cost::new("6(sqrt n - 1) an uncontended entry", 6.0 * (case.n().sqrt() - 1.0)),
    };
}
