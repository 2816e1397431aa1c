use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Mark, Message, Output, Parameter, Protocol,
    shown,
};

/// The leader election of Raft (Ongaro and Ousterhout, 2014), without the log.
///
/// A follower that hears no `heartbeat` for a random time, from T to 2T, begins a new term and
/// sends `request-vote`. Each process has one `vote` a term, and a majority of all members makes
/// a leader. A higher term in any message makes a follower. The term and the vote survive a
/// crash. T is the run's [`timeout`](crate::Scenario::timeout).
///
/// ```
/// use ringleader::{Scenario, Verdict, election::Raft};
///
/// let report = Scenario::new(1..=5).enable(Raft::PRE_VOTE).crash(2, 50).run(Raft::new)?;
/// assert_eq!(report.verdict(), Verdict::Ok);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct Raft {
    id: Id,
    term: u64,
    voted_for: Option<Id>,
    role: Role,
}

#[derive(Clone, Debug, Hash)]
enum Role {
    /// Only pre-vote keeps track of whether a leader has been heard within the last T.
    Follower {
        leader: Option<Id>,
        heard_lately: bool,
    },
    PreCandidate {
        votes: BTreeSet<Id>,
    },
    Candidate {
        votes: BTreeSet<Id>,
    },
    /// Only check-quorum keeps track of who has answered since the last count.
    Leader {
        heard: BTreeSet<Id>,
    },
}
use Role::{Candidate, Follower, Leader, PreCandidate};

const UNLED: Role = Follower { leader: None, heard_lately: false };

/// Each carries its sender's term.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RaftMessage {
    RequestPreVote { term: u64 },
    PreVote { term: u64, granted: bool },
    RequestVote { term: u64 },
    Vote { term: u64, granted: bool },
    Heartbeat { term: u64 },
    Ack { term: u64 },
}
use RaftMessage::{Ack, Heartbeat, PreVote, RequestPreVote, RequestVote, Vote};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timer {
    Election,
    /// T has passed since the last heartbeat.
    Silence,
    Heartbeat,
    Quorum,
}

const HEARTBEATS_A_TIMEOUT: u64 = 3;

impl Raft {
    /// Before it raises its term, a process asks whether it would win. Those who have lately heard
    /// from a leader say no. From Ongaro's thesis, section 9.6.
    pub const PRE_VOTE: Parameter =
        Parameter::switch("pre-vote", "Ask whether it would win before beginning a term");

    /// A leader that has not heard from a majority for T steps down. From the thesis, section 6.2.
    pub const CHECK_QUORUM: Parameter =
        Parameter::switch("check-quorum", "A leader that hears from no majority steps down");

    /// An election timeout is drawn from T to T plus this many rounds. The default is T.
    pub const SPREAD: Parameter = Parameter::number(
        "spread",
        "ROUNDS",
        0..=u64::MAX,
        "Draw each election timeout from T..T+ROUNDS [default: T, the timeout]",
    );

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, term: 0, voted_for: None, role: UNLED }
    }

    /// Its current term.
    pub fn term(&self) -> u64 {
        self.term
    }

    fn restart_election_timer<P: Host>(cx: &mut Context<'_, P>) {
        let least = cx.timeout_rounds();
        let spread = cx.parameter(Self::SPREAD).unwrap_or(least);
        let rounds = cx.draw(least..=least.saturating_add(spread));
        cx.set_timer(Timer::Election.into(), rounds);
    }

    /// Takes a role in which it follows nobody.
    fn turn<P: Host>(&mut self, cx: &mut Context<'_, P>, role: Role) {
        match std::mem::replace(&mut self.role, role) {
            Leader { .. } => {
                cx.note("stepped down");
                cx.cancel_timer(Timer::Heartbeat.into());
                cx.cancel_timer(Timer::Quorum.into());
            }
            _ => cx.cancel_timer(Timer::Silence.into()),
        }
        cx.output(Output::Term(self.term));
    }

    fn sound_out<P: Host>(&mut self, cx: &mut Context<'_, P>, duties: &mut impl Duties<P>) {
        self.turn(cx, PreCandidate { votes: BTreeSet::new() });
        cx.mark(Mark::PreCandidate);
        cx.broadcast(duties.wrap(RequestPreVote { term: self.term }));
        Self::restart_election_timer(cx);
        self.count_vote(cx, duties, self.id);
    }

    fn stand<P: Host>(&mut self, cx: &mut Context<'_, P>, duties: &mut impl Duties<P>) {
        (self.term, self.voted_for) = (self.term + 1, Some(self.id));
        self.turn(cx, Candidate { votes: BTreeSet::new() });
        cx.mark(Mark::Candidate);
        cx.broadcast(duties.wrap(RequestVote { term: self.term }));
        Self::restart_election_timer(cx);
        self.count_vote(cx, duties, self.id);
    }

    fn count_vote<P: Host>(
        &mut self,
        cx: &mut Context<'_, P>,
        duties: &mut impl Duties<P>,
        voter: Id,
    ) {
        let (PreCandidate { votes } | Candidate { votes }) = &mut self.role else { return };
        votes.insert(voter);
        match (is_majority(cx, votes.len()), &self.role) {
            (true, PreCandidate { .. }) => self.stand(cx, duties),
            (true, _) => self.lead(cx, duties),
            (false, _) => {}
        }
    }

    fn lead<P: Host>(&mut self, cx: &mut Context<'_, P>, duties: &mut impl Duties<P>) {
        self.role = Leader { heard: BTreeSet::new() };
        cx.output(Output::Leader(self.id));
        cx.cancel_timer(Timer::Election.into());
        duties.take_office(cx, self.term);
        self.beat(cx, duties);
        if cx.is_enabled(Self::CHECK_QUORUM) {
            cx.set_timer(Timer::Quorum.into(), cx.timeout_rounds());
        }
    }

    fn beat<P: Host>(&self, cx: &mut Context<'_, P>, duties: &mut impl Duties<P>) {
        duties.beat(cx, self.term);
        cx.set_timer(Timer::Heartbeat.into(), (cx.timeout_rounds() / HEARTBEATS_A_TIMEOUT).max(1));
    }

    fn follow<P: Host>(&mut self, cx: &mut Context<'_, P>, leader: Id) {
        if matches!(self.role, Leader { .. }) {
            // Two lead in one term, which takes a voter that has lost its stable storage.
            self.turn(cx, UNLED);
        }
        if self.leader() != Some(leader) {
            cx.output(Output::Leader(leader));
        }
        let heard_lately = cx.is_enabled(Self::PRE_VOTE);
        self.role = Follower { leader: Some(leader), heard_lately };
        if heard_lately {
            cx.set_timer(Timer::Silence.into(), cx.timeout_rounds());
        }
    }

    pub(crate) fn begin<P: Host>(&self, cx: &mut Context<'_, P>) {
        cx.output(Output::Term(self.term));
        Self::restart_election_timer(cx);
    }

    /// Takes a message. Only a sender that `is_up_to_date` gets a vote.
    pub(crate) fn hear<P: Host>(
        &mut self,
        cx: &mut Context<'_, P>,
        duties: &mut impl Duties<P>,
        from: Id,
        message: RaftMessage,
        is_up_to_date: bool,
    ) {
        let is_newer = message.term() > self.term;
        // A candidate that cannot win must not hold back those who can. A leader has no timer yet.
        let mut has_cause_to_wait = is_newer && (is_up_to_date || self.leader() == Some(self.id));
        if is_newer {
            (self.term, self.voted_for) = (message.term(), None);
            self.turn(cx, UNLED);
        }
        let (term, is_current) = (self.term, message.term() == self.term);
        match (message, &mut self.role) {
            (RequestPreVote { .. }, role) => {
                let is_led = matches!(role, Leader { .. } | Follower { heard_lately: true, .. });
                let granted = is_current && is_up_to_date && !is_led;
                cx.send(from, duties.wrap(PreVote { term, granted }));
            }
            (RequestVote { .. }, role) => {
                let granted =
                    is_current && is_up_to_date && *self.voted_for.get_or_insert(from) == from;
                if granted && matches!(role, PreCandidate { .. }) {
                    cx.mark(Mark::Defeated);
                    *role = UNLED;
                }
                has_cause_to_wait |= granted;
                cx.send(from, duties.wrap(Vote { term, granted }));
            }
            (Heartbeat { .. }, _) => {
                if is_current {
                    self.follow(cx, from);
                    has_cause_to_wait = true;
                }
                duties.acknowledge(cx, from, term);
            }
            _ if !is_current => cx.note("old term"),
            (PreVote { granted: true, .. }, PreCandidate { .. })
            | (Vote { granted: true, .. }, Candidate { .. }) => self.count_vote(cx, duties, from),
            (Ack { .. }, Leader { heard }) if cx.is_enabled(Self::CHECK_QUORUM) => {
                heard.insert(from);
            }
            (PreVote { .. } | Vote { .. } | Ack { .. }, _) => {}
        }
        if has_cause_to_wait {
            Self::restart_election_timer(cx);
        }
    }

    pub(crate) fn time_out<P: Host>(
        &mut self,
        cx: &mut Context<'_, P>,
        duties: &mut impl Duties<P>,
        timer: Timer,
    ) {
        match (timer, &mut self.role) {
            (Timer::Election, _) if cx.is_enabled(Self::PRE_VOTE) => self.sound_out(cx, duties),
            (Timer::Election, _) => self.stand(cx, duties),
            (Timer::Silence, Follower { heard_lately, .. }) => *heard_lately = false,
            (Timer::Heartbeat, _) => self.beat(cx, duties),
            (Timer::Quorum, Leader { heard }) if is_majority(cx, heard.len() + 1) => {
                heard.clear();
                cx.set_timer(Timer::Quorum.into(), cx.timeout_rounds());
            }
            (Timer::Quorum, _) => {
                self.turn(cx, UNLED);
                Self::restart_election_timer(cx);
            }
            (Timer::Silence, _) => {}
        }
    }

    /// The leader of its current term, if it knows of one. That may be itself.
    pub fn leader(&self) -> Option<Id> {
        match self.role {
            Follower { leader, .. } => leader,
            PreCandidate { .. } | Candidate { .. } => None,
            Leader { .. } => Some(self.id),
        }
    }
}

fn is_majority<P: Host>(cx: &Context<'_, P>, count: usize) -> bool {
    2 * count > cx.members().len()
}

/// A protocol that runs this election: `Raft` itself, or the store that adds a log to it.
pub(crate) trait Host: Protocol<Topology = Complete, Timer: From<Timer>> {}

impl<P: Protocol<Topology = Complete, Timer: From<Timer>>> Host for P {}

/// What the election leaves to its host.
pub(crate) trait Duties<P: Host> {
    /// Makes a request for a vote, or the answer to one, a message of the host's.
    fn wrap(&self, message: RaftMessage) -> P::Message;

    fn take_office(&mut self, _cx: &mut Context<'_, P>, _term: u64) {}

    /// Sends every follower a heartbeat.
    fn beat(&mut self, cx: &mut Context<'_, P>, term: u64);

    /// Answers a heartbeat, unless the host does so afterwards.
    fn acknowledge(&self, _cx: &mut Context<'_, P>, _leader: Id, _term: u64) {}
}

struct NoLog;

impl Duties<Raft> for NoLog {
    fn wrap(&self, message: RaftMessage) -> RaftMessage {
        message
    }

    fn beat(&mut self, cx: &mut Context<'_, Raft>, term: u64) {
        cx.broadcast(Heartbeat { term });
    }

    fn acknowledge(&self, cx: &mut Context<'_, Raft>, leader: Id, term: u64) {
        cx.send(leader, Ack { term });
    }
}

impl Protocol for Raft {
    const NAME: &'static str = "raft";
    const GOAL: Goal = Goal::LeaderByTerm;
    const FEATURES: Features = Features::NONE
        .timeout_round_trips(5)
        .runs_for_timeouts(20)
        .parameters(&[Self::PRE_VOTE, Self::CHECK_QUORUM, Self::SPREAD]);
    type Topology = Complete;
    type Message = RaftMessage;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.begin(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: RaftMessage) {
        self.hear(cx, &mut NoLog, from, message, true);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        self.time_out(cx, &mut NoLog, timer);
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { role: UNLED, ..*self })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let (role, detail) = match &self.role {
            Follower { leader, .. } => ("follower", Some(("follows", shown::id(*leader)))),
            PreCandidate { votes } => ("pre-candidate", Some(("pre-votes", shown::list(votes)))),
            Candidate { votes } => ("candidate", Some(("votes", shown::list(votes)))),
            Leader { .. } => ("leader", None),
        };
        let (term, vote) = (self.term.to_string(), shown::id(self.voted_for));
        [("role", role.into()), ("term", term), ("voted for", vote)]
            .into_iter()
            .chain(detail)
            .collect()
    }
}

impl RaftMessage {
    fn term(&self) -> u64 {
        let (RequestPreVote { term }
        | PreVote { term, .. }
        | RequestVote { term }
        | Vote { term, .. }
        | Heartbeat { term }
        | Ack { term }) = *self;
        term
    }
}

impl Message for RaftMessage {
    fn kind(&self) -> &'static str {
        match self {
            RequestPreVote { .. } => "request-pre-vote",
            PreVote { .. } => "pre-vote",
            RequestVote { .. } => "request-vote",
            Vote { .. } => "vote",
            Heartbeat { .. } => "heartbeat",
            Ack { .. } => "ack",
        }
    }
}

impl Raft {
    pub(crate) const ABOUT: About = About {
        summary: "Terms, random timeouts and majorities: the election that real systems run",
        assumes: "Raft assumes that the term and the vote survive a crash, and that a majority can \
             reach each other well within the timeout",
        cost: |case| Cost::new("2(n - 1) for each candidacy or heartbeat", 2.0 * (case.n() - 1.0)),
    };
}
