use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Protocol, shown,
};

/// Paxos for one decision, as in Lamport's "Paxos Made Simple" (2001).
///
/// Every process is an acceptor and a learner, and each [initiator](crate::Scenario::initiator)
/// proposes its own id. A proposer sends `prepare` with a new ballot. An acceptor answers with a
/// `promise` to take part in no lower ballot, and says what it has last accepted. With the promises
/// of a majority, the proposer sends `accept` with the latest value among them, or with its own
/// if there is none. When a majority has `accepted`, it tells everyone what is `decided`.
///
/// A process that recovers proposes too. So does one that knows no decision, and has heard from no
/// current proposer for a random time from T to 2T, where T is the [`timeout`](crate::Scenario::timeout).
#[derive(Clone, Debug, Hash)]
pub struct Paxos {
    id: Id,
    /// The highest ballot that it knows of. This and the next two are in stable storage.
    promised: Ballot,
    accepted: Option<Proposal>,
    decided: Option<u64>,
    /// How far it has got with the ballot `promised`, if that is its own.
    stage: Stage,
}

#[derive(Clone, Debug, Hash)]
enum Stage {
    Idle,
    Preparing { promises: BTreeSet<Id>, latest: Option<Proposal> },
    Accepting { votes: BTreeSet<Id>, value: u64 },
}
use Stage::{Accepting, Idle, Preparing};

/// A number, and then the proposer's id, so that no two proposers use the same ballot.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ballot(u64, Id);

/// A value, after the ballot in which it was put forward.
type Proposal = (Ballot, u64);

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PaxosMessage {
    Prepare { ballot: Ballot },
    Promise { ballot: Ballot, accepted: Option<Proposal> },
    Accept { ballot: Ballot, value: u64 },
    Accepted { ballot: Ballot },
    Refuse { promised: Ballot },
    Decided { value: u64 },
}
use PaxosMessage::{Accept, Accepted, Decided, Prepare, Promise, Refuse};

/// It is time for a higher ballot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Retry;

impl Paxos {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, promised: Ballot::default(), accepted: None, decided: None, stage: Idle }
    }

    fn propose(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Propose(self.id));
        self.promised = Ballot(self.promised.0 + 1, self.id);
        self.stage = Preparing { promises: BTreeSet::new(), latest: None };
        self.tell_all(cx, Prepare { ballot: self.promised });
    }

    /// Gives up any lower ballot, its own included, and leaves this one time to finish.
    fn join(&mut self, cx: &mut Context<'_, Self>, ballot: Ballot) {
        if ballot > self.promised && !matches!(std::mem::replace(&mut self.stage, Idle), Idle) {
            cx.mark(Mark::Defeated);
        }
        self.promised = ballot;
        wait_for_others(cx);
    }

    fn decide(&mut self, cx: &mut Context<'_, Self>, value: u64) {
        (self.decided, self.stage) = (Some(value), Idle);
        cx.output(Output::Decide(value));
        cx.cancel_timer(Retry);
    }

    /// What a process tells itself is no message.
    fn tell(&mut self, cx: &mut Context<'_, Self>, to: Id, message: PaxosMessage) {
        if to == self.id { self.receive(cx, to, message) } else { cx.send(to, message) }
    }

    fn tell_all(&mut self, cx: &mut Context<'_, Self>, message: PaxosMessage) {
        cx.broadcast(message);
        self.tell(cx, self.id, message);
    }
}

/// The wait is random, so that two who propose next are unlikely to do so together.
fn wait_for_others(cx: &mut Context<'_, Paxos>) {
    let least = cx.timeout_rounds();
    let rounds = cx.draw(least..=least.saturating_mul(2));
    cx.set_timer(Retry, rounds);
}

fn is_majority(cx: &Context<'_, Paxos>, group: &BTreeSet<Id>) -> bool {
    2 * group.len() > cx.members().len()
}

impl Protocol for Paxos {
    const NAME: &'static str = "paxos";
    const GOAL: Goal = Goal::Agreement;
    // Without a majority it would try for ever.
    const FEATURES: Features =
        Features::NONE.starts_everyone().timeout_round_trips(2).runs_for_timeouts(100);
    type Topology = Complete;
    type Message = PaxosMessage;
    type Timer = Retry;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        match self.decided {
            Some(value) => self.decide(cx, value),
            None if cx.is_initiator() => self.propose(cx),
            None => wait_for_others(cx),
        }
    }

    fn wake(&mut self, cx: &mut Context<'_, Self>, from: Id, message: PaxosMessage) {
        self.receive(cx, from, message);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: PaxosMessage) {
        if let Some(value) = self.decided {
            if matches!(message, Prepare { .. } | Accept { .. }) {
                cx.send(from, Decided { value });
            }
            return;
        }
        match (message, &mut self.stage) {
            // The acceptor.
            (Prepare { ballot } | Accept { ballot, .. }, _) if ballot < self.promised => {
                cx.mark(Mark::Refused);
                cx.send(from, Refuse { promised: self.promised });
            }
            (Prepare { ballot }, _) => {
                self.join(cx, ballot);
                self.tell(cx, from, Promise { ballot, accepted: self.accepted });
            }
            (Accept { ballot, value }, _) => {
                self.join(cx, ballot);
                self.accepted = Some((ballot, value));
                self.tell(cx, from, Accepted { ballot });
            }

            // The proposer.
            (Promise { ballot, accepted }, Preparing { promises, latest })
                if ballot == self.promised =>
            {
                promises.insert(from);
                *latest = accepted.max(*latest);
                if is_majority(cx, promises) {
                    let value = latest.map_or(self.id, |(_, value)| value);
                    self.stage = Accepting { votes: BTreeSet::new(), value };
                    self.tell_all(cx, Accept { ballot, value });
                }
            }
            (Accepted { ballot }, Accepting { votes, value }) if ballot == self.promised => {
                votes.insert(from);
                if is_majority(cx, votes) {
                    let value = *value;
                    self.tell_all(cx, Decided { value });
                }
            }
            (Refuse { promised }, _) if promised > self.promised => self.join(cx, promised),
            (Promise { .. } | Accepted { .. } | Refuse { .. }, _) => {}

            // The learner.
            (Decided { value }, _) => self.decide(cx, value),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Retry) {
        self.propose(cx);
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { stage: Idle, ..*self })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let accepted = self.accepted.map(|(ballot, value)| format!("{value} in ballot {ballot:?}"));
        let mut values = vec![
            ("promised", format!("{:?}", self.promised)),
            ("accepted", accepted.unwrap_or("nothing".into())),
        ];
        values.extend(match &self.stage {
            Idle => self.decided.map(|value| ("decided", value.to_string())),
            Preparing { promises, .. } => Some(("promises from", shown::list(promises))),
            Accepting { votes, .. } => Some(("accepted by", shown::list(votes))),
        });
        values
    }
}

/// Process 5's ballot with the number 2 is "2.5".
impl fmt::Debug for Ballot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Message for PaxosMessage {
    fn kind(&self) -> &'static str {
        match self {
            Prepare { .. } => "prepare",
            Promise { .. } => "promise",
            Accept { .. } => "accept",
            Accepted { .. } => "accepted",
            Refuse { .. } => "refuse",
            Decided { .. } => "decided",
        }
    }
}

impl Paxos {
    pub(crate) const ABOUT: About = About {
        summary: "Agreement on one value, by ballots and majorities",
        assumes: "Paxos assumes that promises and accepted values survive a crash, and it decides only \
             while a majority can reach each other",
        cost: |case| Cost::new("5(n - 1) for a ballot that succeeds", 5.0 * (case.n() - 1.0)),
    };
}
