use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::log::{Entry, Fit, Log, Position, Progress};
use crate::algorithms::election::Raft;
use crate::algorithms::election::raft::{self, Duties, RaftMessage};
use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Operation, Parameter, Protocol,
    Request, shown,
};

/// Raft (Ongaro and Ousterhout, 2014, Figure 2): the election of [`Raft`], with its options, and a log.
///
/// A process will `forward` each request to its leader, who puts it in the log and has the others
/// `append` it. An entry is committed once a majority has it, or a later one, of the leader's own
/// term. So a leader begins with an empty entry. Everyone applies the committed entries in order, and
/// answers its own clients. Reads go through the log too. A vote goes only to a candidate whose log
/// is at least as up to date, so every leader has all that was committed.
#[derive(Clone, Debug, Hash)]
pub struct RaftLog {
    election: Raft,
    log: Log,
    /// How many entries have been applied, and the values that they have left.
    applied: usize,
    values: BTreeMap<u64, Option<u64>>,
    /// By client: the last of its requests to be applied. A request may be in the log twice.
    sessions: BTreeMap<u32, u64>,
    /// By client: the request that this process is to answer.
    held: BTreeMap<u32, Request>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RaftLogMessage {
    /// A request for a vote or its answer, and where the sender's log ends.
    Election(RaftMessage, Position),
    /// The election's heartbeat, and the answer to that.
    Append {
        term: u64,
        after: Position,
        entries: Vec<Entry>,
        commit: usize,
    },
    Appended {
        term: u64,
        fit: Option<Fit>,
    },
    Forward(Request),
}
use RaftLogMessage::{Append, Appended, Election, Forward};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timer {
    Election(raft::Timer),
    /// The requests that are still held may have found no leader, or been lost on their way to it.
    Retry,
}

impl RaftLog {
    /// The leader answers its own clients' reads from its own state. If it has been cut off and
    /// replaced, that state is stale.
    pub const LOCAL_READS: Parameter =
        Parameter::switch("local-reads", "Unsafe: the leader answers a read from its own state");

    /// The leader commits any entry that a majority has, and appends no empty one. A later leader
    /// may then overwrite a committed entry, as in the paper's Figure 8.
    pub const COMMIT_OLD_TERMS: Parameter = Parameter::switch(
        "commit-old-terms",
        "Unsafe: commit entries of earlier terms by counting",
    );

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        let (log, applied, values, sessions, held) = Default::default();
        Self { election: Raft::new(id), log, applied, values, sessions, held }
    }

    fn leads(&self, cx: &Context<'_, Self>) -> bool {
        self.election.leader() == Some(cx.id())
    }

    /// Without a leader the request waits for the next retry.
    fn submit(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        match self.election.leader() {
            Some(_) if self.leads(cx) => self.append(cx, request, cx.id()),
            Some(leader) => cx.send(leader, Forward(request)),
            None => {}
        }
    }

    fn append(&mut self, cx: &mut Context<'_, Self>, request: Request, origin: Id) {
        let command = Some((request, origin));
        let is_pending = self.log.entries.iter().skip(self.applied).any(|it| it.command == command);
        if !is_pending && self.sessions.get(&request.client()) < Some(&request.id()) {
            self.log.entries.push(Entry { term: self.election.term(), command });
            self.log.beat(cx, self.election.term());
        }
    }

    fn hear_from_follower(&mut self, cx: &mut Context<'_, Self>, follower: Id, fit: Fit) {
        let Some(progress) = self.log.followers.get_mut(&follower) else { return };
        match fit {
            Fit::Matches(index) => progress.matched = progress.matched.max(index),
            Fit::RetryAfter(index) => progress.sent = progress.sent.min(index),
        }
        if progress.sent < self.log.entries.len() {
            replicate(&mut self.log, cx, self.election.term(), follower);
        }
    }

    /// A follower whose client is waiting hears of the commit at once.
    fn commit(&mut self, cx: &mut Context<'_, Self>) {
        let (index, term) = (self.log.on_a_majority(), self.election.term());
        if self.log.term_at(index) == Some(term) || cx.is_enabled(Self::COMMIT_OLD_TERMS) {
            let before = std::mem::replace(&mut self.log.commit, index);
            let news = self.log.entries.iter().take(index).skip(before);
            let mut origins = Vec::from_iter(news.filter_map(|entry| Some(entry.command?.1)));
            origins.sort_unstable();
            origins.dedup();
            origins.into_iter().for_each(|origin| replicate(&mut self.log, cx, term, origin));
        }
    }

    fn apply_committed(&mut self, cx: &mut Context<'_, Self>) {
        while self.applied < self.log.commit.min(self.log.entries.len()) {
            self.applied += 1;
            let Some((request, _)) = self.log.entries[self.applied - 1].command else { continue };
            let (client, operation) = (request.client(), request.operation());
            if self.sessions.get(&client) >= Some(&request.id()) {
                continue;
            }
            self.sessions.insert(client, request.id());
            let answer = operation.apply(self.values.entry(operation.key()).or_default());
            match self.held.get(&client).copied().filter(|held| held.id() <= request.id()) {
                Some(held) if held == request => cx.respond(held, answer),
                // Its client has gone on, so the session will keep it from being applied.
                Some(overtaken) => cx.refuse(overtaken),
                None => continue,
            }
            self.held.remove(&client);
            if self.held.is_empty() {
                cx.cancel_timer(Timer::Retry);
            }
        }
    }

    /// Ends every step.
    fn follow_up(&mut self, cx: &mut Context<'_, Self>) {
        if self.leads(cx) {
            self.commit(cx);
        } else {
            self.log.followers.clear();
        }
        self.apply_committed(cx);
    }
}

fn replicate(log: &mut Log, cx: &mut Context<'_, RaftLog>, term: u64, follower: Id) {
    if let Some((after, entries)) = log.next_for(follower) {
        cx.send(follower, Append { term, after, entries, commit: log.commit });
    }
}

impl Duties<RaftLog> for Log {
    fn wrap(&self, message: RaftMessage) -> RaftLogMessage {
        Election(message, self.end())
    }

    fn take_office(&mut self, cx: &mut Context<'_, RaftLog>, term: u64) {
        let progress = Progress { sent: self.entries.len(), matched: 0 };
        for &follower in cx.members().iter().filter(|&&id| id != cx.id()) {
            self.followers.insert(follower, progress);
        }
        if !cx.is_enabled(RaftLog::COMMIT_OLD_TERMS) {
            self.entries.push(Entry { term, command: None });
        }
    }

    fn beat(&mut self, cx: &mut Context<'_, RaftLog>, term: u64) {
        cx.members().iter().for_each(|&member| replicate(self, cx, term, member));
    }
}

impl Protocol for RaftLog {
    const NAME: &'static str = "raft-log";
    const GOAL: Goal = Goal::Linearizable;
    const FEATURES: Features = Raft::FEATURES.parameters(&[
        Raft::PRE_VOTE,
        Raft::CHECK_QUORUM,
        Raft::SPREAD,
        Self::LOCAL_READS,
        Self::COMMIT_OLD_TERMS,
    ]);
    type Topology = Complete;
    type Message = RaftLogMessage;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.election.begin(cx);
    }

    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        if let read @ Operation::Read { key } = request.operation()
            && self.leads(cx)
            && cx.is_enabled(Self::LOCAL_READS)
        {
            return cx.respond(request, read.apply(self.values.entry(key).or_default()));
        }
        if self.held.is_empty() {
            cx.set_timer(Timer::Retry, cx.timeout_rounds());
        }
        self.held.insert(request.client(), request);
        self.submit(cx, request);
        self.follow_up(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: RaftLogMessage) {
        let Self { election, log, .. } = self;
        match message {
            Election(message, end) => {
                let is_up_to_date = end >= log.end();
                election.hear(cx, log, from, message, is_up_to_date);
            }
            Append { term, after, entries, commit } => {
                election.hear(cx, log, from, RaftMessage::Heartbeat { term }, true);
                let fit = (term == election.term()).then(|| log.accept(after, &entries, commit));
                cx.send(from, Appended { term: election.term(), fit });
            }
            Appended { term, fit } => {
                election.hear(cx, log, from, RaftMessage::Ack { term }, true);
                if let Some(fit) = fit.filter(|_| self.leads(cx) && term == self.election.term()) {
                    self.hear_from_follower(cx, from, fit);
                }
            }
            Forward(request) if self.leads(cx) => self.append(cx, request, from),
            Forward(_) => cx.note("not the leader"),
        }
        self.follow_up(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        match timer {
            Timer::Election(timer) => self.election.time_out(cx, &mut self.log, timer),
            Timer::Retry => {
                cx.set_timer(Timer::Retry, cx.timeout_rounds());
                self.held.clone().into_values().for_each(|request| self.submit(cx, request));
            }
        }
        self.follow_up(cx);
    }

    fn stable(&self) -> Option<Self> {
        let log = Log { entries: self.log.entries.clone(), ..Log::default() };
        Some(Self { election: self.election.stable()?, log, ..Self::new(0) })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let (term, length) = self.log.end();
        let value =
            |(key, value): (&u64, &Option<u64>)| Some(format!("key {key} is {}", (*value)?));
        let values = Vec::from_iter(self.values.iter().filter_map(value));
        let mut all = self.election.show();
        all.push(("log", format!("ends at {length}, in term {term}")));
        all.push(("committed", self.log.commit.to_string()));
        all.push(("has", if values.is_empty() { "nothing".into() } else { shown::list(values) }));
        all
    }
}

impl From<raft::Timer> for Timer {
    fn from(timer: raft::Timer) -> Self {
        Self::Election(timer)
    }
}

impl fmt::Debug for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Election(timer) => timer.fmt(f),
            Self::Retry => f.write_str("Retry"),
        }
    }
}

impl Message for RaftLogMessage {
    fn kind(&self) -> &'static str {
        match self {
            Election(message, _) => message.kind(),
            Append { .. } => "append",
            Appended { .. } => "appended",
            Forward(_) => "forward",
        }
    }
}

impl RaftLog {
    pub(crate) const ABOUT: About = About {
        summary: "A store on Raft: the leader puts every operation in a replicated log",
        assumes: "Raft assumes that the term, the vote and the log survive a crash, and that a \
             majority can reach each other well within the timeout",
        cost: |case| {
            Cost::new("beside heartbeats and forwarding, 2(n - 1)", 2.0 * (case.n() - 1.0))
        },
    };
}
