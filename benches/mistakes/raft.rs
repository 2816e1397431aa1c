//! Raft's election and log, from Figure 2 of the paper. An entry is just its term, since a term has
//! one leader. Invariants see to it that nothing that was committed is ever lost.

use std::collections::BTreeMap;

use ringleader::{Complete, Context, Features, Goal, Id, Invariant, Message, Output, Protocol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    /// xraft, issue 27.
    CountsDuplicatedVotes,
    /// little-raft, issue 44, and xraft, issue 33.
    CountsVotesOfOldTerms,
    /// Zeebe, issue 5356, and akka-raft, issue 56.
    ClearsVoteWhenFollowing,
    KeepsVotesOfLastCandidacy,
    DoesNotStoreVote,
    NeedsOneVoteTooMany,
    /// Figure 8 of the paper.
    CommitsOldTerms,
    VotesForLongerLog,
    VotesByLastTermAlone,
    TruncatesOnEveryAppend,
    /// Copycat, issue 265.
    CommitsBeyondWhatMatches,
    /// RavenDB, pull request 9330.
    AcknowledgesWholeLog,
    CountsAcksOfOldTerms,
    KeepsMatchesOfLastReign,
    DoesNotStoreLastEntry,
    FollowsOldLeader,
}
use Mistake::*;

pub const MISTAKES: &[Mistake] = &[
    CountsDuplicatedVotes,
    CountsVotesOfOldTerms,
    ClearsVoteWhenFollowing,
    KeepsVotesOfLastCandidacy,
    DoesNotStoreVote,
    NeedsOneVoteTooMany,
    CommitsOldTerms,
    VotesForLongerLog,
    VotesByLastTermAlone,
    TruncatesOnEveryAppend,
    CommitsBeyondWhatMatches,
    AcknowledgesWholeLog,
    CountsAcksOfOldTerms,
    KeepsMatchesOfLastReign,
    DoesNotStoreLastEntry,
    FollowsOldLeader,
];

const ENTRIES_PER_APPEND: usize = 2;

#[derive(Clone, Default)]
pub struct Raft {
    mistake: Option<Mistake>,
    term: u64,
    voted_for: Option<Id>,
    log: Vec<u64>,
    /// The entries that it has found to be committed.
    applied: Vec<u64>,
    /// The term in which it last applied any.
    applied_in: u64,
    role: Role,
    leader: Option<Id>,
    votes: Vec<Id>,
    /// By follower: how many entries are taken to match, and how many are known to.
    progress: BTreeMap<Id, (usize, usize)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Follower,
    Candidate,
    Leader,
}

/// A sender's term, and what it says.
#[derive(Clone, Debug)]
pub struct Rpc(u64, Body);

#[derive(Clone, Debug)]
enum Body {
    RequestVote { last_term: u64, length: usize },
    Vote,
    Append { after: usize, previous_term: u64, entries: Vec<u64>, committed: usize },
    Appended { length: usize },
    Refused { try_after: usize },
}
use Body::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timer {
    Election,
    Heartbeat,
}

impl Message for Rpc {
    fn kind(&self) -> &'static str {
        match self.1 {
            RequestVote { .. } => "request-vote",
            Vote => "vote",
            Append { .. } => "append",
            Appended { .. } => "appended",
            Refused { .. } => "refused",
        }
    }
}

type Cx<'a> = Context<'a, Raft>;

impl Raft {
    pub fn new(mistake: Option<Mistake>) -> Self {
        Self { mistake, ..Self::default() }
    }

    fn errs(&self, mistake: Mistake) -> bool {
        self.mistake == Some(mistake)
    }

    /// That of the last of so many entries.
    fn term_at(&self, length: usize) -> Option<u64> {
        length.checked_sub(1).map_or(Some(0), |last| self.log.get(last).copied())
    }

    /// How many entries come before the term that it has at this length, so that a leader can skip
    /// all of a term that conflicts.
    fn before_term_at(&self, length: usize) -> usize {
        let term = self.term_at(length).unwrap_or(u64::MAX);
        self.log.partition_point(|&entry| entry < term).min(length - 1)
    }

    fn wait(cx: &mut Cx<'_>) {
        let rounds = cx.draw(cx.timeout_rounds()..=2 * cx.timeout_rounds());
        cx.set_timer(Timer::Election, rounds);
    }

    fn enter(&mut self, cx: &mut Cx<'_>, term: u64, role: Role) {
        if self.role == Role::Leader {
            cx.cancel_timer(Timer::Heartbeat);
            Self::wait(cx);
        }
        (self.term, self.voted_for, self.role, self.leader) = (term, None, role, None);
        cx.output(Output::Term(term));
    }

    fn count_vote(&mut self, cx: &mut Cx<'_>, voter: Id) {
        if !self.votes.contains(&voter) || self.errs(CountsDuplicatedVotes) {
            self.votes.push(voter);
        }
        if self.votes.len() <= cx.members().len() / 2 + usize::from(self.errs(NeedsOneVoteTooMany))
        {
            return;
        }
        self.role = Role::Leader;
        cx.output(Output::Leader(cx.id()));
        cx.cancel_timer(Timer::Election);
        let keeps_matches = self.errs(KeepsMatchesOfLastReign);
        for &id in cx.members().iter().filter(|&&id| id != cx.id()) {
            let progress = self.progress.entry(id).or_default();
            *progress = (self.log.len(), if keeps_matches { progress.1 } else { 0 });
        }
        self.beat(cx);
    }

    /// About every other heartbeat, a client has brought a command.
    fn beat(&mut self, cx: &mut Cx<'_>) {
        self.log.extend((cx.draw(0..=1) == 1).then_some(self.term));
        self.progress.keys().for_each(|&id| self.append_at(cx, id));
        cx.set_timer(Timer::Heartbeat, cx.timeout_rounds() / 3);
    }

    fn append_at(&self, cx: &mut Cx<'_>, follower: Id) {
        let after = self.progress[&follower].0.min(self.log.len());
        let entries = self.log[after..].iter().copied().take(ENTRIES_PER_APPEND).collect();
        let (previous_term, committed) = (self.term_at(after).unwrap_or(0), self.applied.len());
        cx.send(follower, Rpc(self.term, Append { after, previous_term, entries, committed }));
    }

    fn commit(&mut self, length: usize) {
        if let Some(entries @ [_, ..]) = self.log.get(self.applied.len()..length) {
            self.applied.extend(entries);
            self.applied_in = self.term;
        }
    }

    fn is_up_to_date(&self, last_term: u64, length: usize) -> bool {
        let own_last_term = self.log.last().copied().unwrap_or(0);
        match self.mistake {
            Some(VotesForLongerLog) => length >= self.log.len(),
            Some(VotesByLastTermAlone) => last_term >= own_last_term,
            _ => (last_term, length) >= (own_last_term, self.log.len()),
        }
    }

    fn follow(&mut self, cx: &mut Cx<'_>, leader: Id, is_current: bool) {
        if is_current && self.leader.replace(leader) != Some(leader) {
            self.role = Role::Follower;
            self.voted_for.take_if(|_| self.mistake == Some(ClearsVoteWhenFollowing));
            cx.output(Output::Leader(leader));
        }
        Self::wait(cx);
    }

    /// Returns the length that now matches the leader's log.
    fn append(&mut self, after: usize, entries: &[u64], committed: usize) -> usize {
        for (place, &entry) in (after..).zip(entries) {
            if self.log.get(place) != Some(&entry) || self.errs(TruncatesOnEveryAppend) {
                self.log.truncate(place);
                self.log.push(entry);
            }
        }
        let (matching, whole) = (after + entries.len(), self.log.len());
        self.commit(committed.min(if self.errs(CommitsBeyondWhatMatches) {
            whole
        } else {
            matching
        }));
        if self.errs(AcknowledgesWholeLog) { whole } else { matching }
    }

    fn count_ack(&mut self, cx: &mut Cx<'_>, follower: Id, length: usize) {
        let progress = self.progress.entry(follower).or_default();
        *progress = (progress.0.max(length), progress.1.max(length));
        let mut lengths =
            Vec::from_iter(self.progress.values().map(|it| it.1).chain([self.log.len()]));
        lengths.sort_unstable();
        let at_majority = lengths[(cx.members().len() - 1) / 2];
        if self.term_at(at_majority) == Some(self.term) || self.errs(CommitsOldTerms) {
            self.commit(at_majority);
        }
    }
}

impl Protocol for Raft {
    const NAME: &'static str = "raft";
    const GOAL: Goal = Goal::LeaderByTerm;
    const FEATURES: Features = Features::NONE.timeout_round_trips(5).runs_for_timeouts(20);
    type Topology = Complete;
    type Message = Rpc;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Cx<'_>) {
        cx.output(Output::Term(self.term));
        Self::wait(cx);
    }

    fn receive(&mut self, cx: &mut Cx<'_>, from: Id, Rpc(term, body): Rpc) {
        if term > self.term {
            self.enter(cx, term, Role::Follower);
        }
        let (is_current, role) = (term == self.term, self.role);
        match body {
            RequestVote { last_term, length }
                if is_current
                    && self.is_up_to_date(last_term, length)
                    && *self.voted_for.get_or_insert(from) == from =>
            {
                cx.send(from, Rpc(term, Vote));
                Self::wait(cx);
            }
            Vote if role == Role::Candidate && (is_current || self.errs(CountsVotesOfOldTerms)) => {
                self.count_vote(cx, from)
            }
            Append { after, previous_term, entries, committed }
                if is_current || (self.errs(FollowsOldLeader) && role == Role::Follower) =>
            {
                self.follow(cx, from, is_current);
                let answer = match self.term_at(after) == Some(previous_term) {
                    true => Appended { length: self.append(after, &entries, committed) },
                    false => Refused { try_after: self.before_term_at(after) },
                };
                cx.send(from, Rpc(self.term, answer));
            }
            Append { .. } => cx.send(from, Rpc(self.term, Refused { try_after: usize::MAX })),
            Appended { length }
                if role == Role::Leader && (is_current || self.errs(CountsAcksOfOldTerms)) =>
            {
                self.count_ack(cx, from, length)
            }
            Refused { try_after }
                if role == Role::Leader && is_current && try_after < self.progress[&from].0 =>
            {
                self.progress.entry(from).or_default().0 = try_after;
                self.append_at(cx, from);
            }
            _ => {}
        }
    }

    fn timeout(&mut self, cx: &mut Cx<'_>, timer: Timer) {
        if timer == Timer::Heartbeat {
            return self.beat(cx);
        }
        if self.role != Role::Candidate || !self.errs(KeepsVotesOfLastCandidacy) {
            self.votes.clear();
        }
        self.enter(cx, self.term + 1, Role::Candidate);
        self.voted_for = Some(cx.id());
        let (last_term, length) = (self.log.last().copied().unwrap_or(0), self.log.len());
        cx.broadcast(Rpc(self.term, RequestVote { last_term, length }));
        Self::wait(cx);
        self.count_vote(cx, cx.id());
    }

    fn stable(&self) -> Option<Self> {
        let (role, leader, votes, progress) = Default::default();
        let mut stored = Self { role, leader, votes, progress, ..self.clone() };
        stored.voted_for.take_if(|_| self.errs(DoesNotStoreVote));
        stored
            .log
            .pop_if(|_| self.errs(DoesNotStoreLastEntry) && self.log.len() > self.applied.len());
        Some(stored)
    }

    fn invariants() -> Vec<Invariant<Self>> {
        fn in_pairs(all: &[(Id, &Raft)], holds: fn(&Raft, &Raft) -> bool) -> bool {
            all.iter().all(|(_, one)| all.iter().all(|(_, other)| holds(one, other)))
        }
        vec![
            Invariant::new("all apply the same entries", |all: &[(Id, &Self)]| {
                let longest = all.iter().map(|(_, it)| &it.applied).max_by_key(|it| it.len());
                longest.is_none_or(|longest| {
                    all.iter().all(|(_, it)| longest.starts_with(&it.applied))
                })
            }),
            Invariant::new("a later leader has all that was committed", |all| {
                in_pairs(all, |one, other| {
                    one.role != Role::Leader
                        || one.term < other.applied_in
                        || one.log.starts_with(&other.applied)
                })
            }),
        ]
    }
}
