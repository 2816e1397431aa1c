//! What comes out of a run.

mod call;
mod history;
mod outcome;
mod verdict;
pub(crate) mod words;

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use crate::model::event::Stop;
use crate::model::scenario::{Aimed, Clock, Engine, Pace};
use crate::protocol::{Case, Goal, Id, Names, Order, Traffic};
pub use call::Call;
pub use outcome::Durations;
pub(crate) use outcome::Outcome;
pub(crate) use verdict::Ruling;
pub use verdict::{Limit, Verdict};

/// What a run did and what it cost. `Display` gives the verdict and its explanation.
///
/// In every run, [`messages`](Self::messages) + [`duplicated`](Self::duplicated) = all those
/// [`delivered`](Self::delivered) + [`dropped`](Self::dropped) + [`in_flight`](Self::in_flight).
///
/// `==` takes in the [`engine`](Self::engine) and the [`elapsed`](Self::elapsed) time, so a report
/// equals that of its replay, but not that of a second run.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub(crate) algorithm: &'static str,
    pub(crate) goal: Goal,
    pub(crate) engine: Option<Engine>,
    pub(crate) seed: u64,
    pub(crate) pace: Pace,
    pub(crate) names: Names,
    pub(crate) ruling: Ruling,
    pub(crate) outcome: Outcome,
    pub(crate) results: Vec<(String, String)>,
    pub(crate) dimensions: Dimensions,
    pub(crate) ranks: Option<usize>,
    pub(crate) stop: Stop,
    pub(crate) aimed: Vec<Aimed>,
    /// How many fired. With the messages, they are the work that the run took.
    pub(crate) timeouts: u64,
    pub(crate) rounds: Option<u64>,
    pub(crate) sent: BTreeMap<&'static str, u64>,
    pub(crate) delivered: BTreeMap<&'static str, u64>,
    pub(crate) duplicated: u64,
    pub(crate) dropped: u64,
    pub(crate) in_flight: u64,
    pub(crate) phases: Vec<Phase>,
    pub(crate) processes: Vec<Process>,
    pub(crate) elapsed: Duration,
}

/// The network that a run had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dimensions {
    pub(crate) links: u64,
    pub(crate) is_graph: bool,
    pub(crate) diameter: Option<u64>,
    pub(crate) tree_diameter: Option<u64>,
    pub(crate) standing_mask: u64,
}

impl Report {
    /// The protocol's [`NAME`](crate::Protocol::NAME).
    pub fn algorithm(&self) -> &str {
        self.algorithm
    }

    /// The protocol's [`GOAL`](crate::Protocol::GOAL), as the scenario's
    /// [`wins`](crate::Scenario::wins) has turned it.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// The engine that ran it, or `None` if a check or an [`Execution`](crate::Execution) chose the steps.
    pub fn engine(&self) -> Option<Engine> {
        self.engine
    }

    pub(crate) fn engine_name(&self) -> String {
        self.engine.map_or("check".into(), |engine| engine.to_string())
    }

    /// What its times count. A timed check has rounds, but no engine.
    pub(crate) fn clock(&self) -> Clock {
        if self.rounds.is_some() { Clock::Rounds } else { Clock::of(self.engine) }
    }

    /// The scenario's [`seed`](crate::Scenario::seed).
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether the goal was met.
    pub fn verdict(&self) -> Verdict {
        self.ruling.verdict
    }

    /// With [`Verdict::Limit`], which one.
    pub fn limit(&self) -> Option<Limit> {
        self.ruling.limit
    }

    /// How many links there are, if the run was on a graph.
    pub fn links(&self) -> Option<u64> {
        self.dimensions.is_graph.then_some(self.dimensions.links)
    }

    /// On [`Engine::Mpi`], how many ranks took part.
    pub fn ranks(&self) -> Option<usize> {
        self.ranks
    }

    /// With [`Goal::LeaderByTerm`], the highest term reached.
    pub fn terms(&self) -> Option<u64> {
        self.outcome.terms
    }

    /// With [`Goal::LeaderByTerm`], how many terms had a leader after the first that did.
    pub fn leader_changes(&self) -> Option<u64> {
        self.outcome.leader_changes
    }

    /// With [`Goal::LeaderByTerm`], the rounds at whose end no majority followed a live leader.
    /// Where leaders may resign, those at whose end nobody led. A paused process does not lead.
    pub fn leaderless_rounds(&self) -> Option<u64> {
        self.outcome.leaderless_rounds
    }

    /// The lengths, in rounds, of the spells without a leader after the first election. A spell that
    /// the run's end cuts short counts for as long as it had lasted. Where there are terms, a leader is
    /// one that a majority follows, and otherwise any running process that holds itself leader.
    pub fn outages(&self) -> &[u64] {
        &self.outcome.outages
    }

    /// The verdict as a sentence for people, such as "2 and 4 both lead: 1,2 follow 2; 3,4
    /// follow 4". Its wording may change between releases.
    pub fn explanation(&self) -> &str {
        &self.ruling.explanation
    }

    /// The id that every live process names. It may have crashed since, so look at the
    /// [`verdict`](Self::verdict) too. Where there are terms, the live leader that a majority follows.
    /// Where leaders may resign, the one that holds itself leader at the end. It is never a paused process.
    pub fn leader(&self) -> Option<Id> {
        self.outcome.leader
    }

    /// The most live processes that held themselves leader at one time.
    pub fn peak_leaders(&self) -> usize {
        self.outcome.peak_leaders
    }

    /// In an election, the rounds at whose end more than one live process held itself leader.
    pub fn overlap_rounds(&self) -> Option<u64> {
        self.outcome.overlap_rounds
    }

    /// With [`Goal::Agreement`], the value that was decided, unless there were two or none.
    pub fn decided(&self) -> Option<u64> {
        self.outcome.decided
    }

    /// With [`Goal::MinimumSpanningTree`], the links that both ends hold to be in the tree. Each has
    /// its lower id first, and they are in ascending order.
    pub fn tree(&self) -> Option<&[(Id, Id)]> {
        self.outcome.tree.as_ref().map(|(links, _)| &links[..])
    }

    /// The total weight of the [`tree`](Self::tree).
    pub fn tree_weight(&self) -> Option<f64> {
        self.outcome.tree.as_ref().map(|&(_, weight)| weight)
    }

    /// The protocol's own [`results`](crate::Protocol::results), as names and values.
    pub fn results(&self) -> &[(String, String)] {
        &self.results
    }

    /// A process's name, if the scenario [gave](crate::Scenario::names) it one.
    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.0.get(&id).map(String::as_str)
    }

    /// The round in which the winner found out, if there is one and the engine has rounds.
    pub fn elected_round(&self) -> Option<u64> {
        self.outcome.elected_round
    }

    /// The last round in which anything happened, if the engine has rounds.
    pub fn rounds(&self) -> Option<u64> {
        self.rounds
    }

    /// All messages sent, those to crashed processes included.
    pub fn messages(&self) -> u64 {
        self.sent.values().sum()
    }

    /// The [kinds](crate::Message::kind) of message that were sent, in alphabetical order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.sent.keys().copied()
    }

    /// The messages of one kind that were sent.
    pub fn sent(&self, kind: &str) -> u64 {
        self.sent.get(kind).copied().unwrap_or(0)
    }

    /// The messages of one kind that reached a handler.
    pub fn delivered(&self, kind: &str) -> u64 {
        self.delivered.get(kind).copied().unwrap_or(0)
    }

    /// The extra copies that the network made.
    pub fn duplicated(&self) -> u64 {
        self.duplicated
    }

    /// The messages that were lost, cut off, or reached a crashed process.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// The messages still on their way when the run was stopped.
    pub fn in_flight(&self) -> u64 {
        self.in_flight
    }

    /// The phases in order, if the protocol has any.
    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// Each process, in ring order.
    pub fn processes(&self) -> &[Process] {
        &self.processes
    }

    /// Completed visits to the critical section.
    pub fn entries(&self) -> u64 {
        self.processes.iter().map(Process::entries).sum()
    }

    /// Whether the run was stopped before its end, so that its counts are too low.
    pub(crate) fn is_cut_short(&self) -> bool {
        !matches!(self.stop, Stop::Finished | Stop::RunFor(_))
    }

    /// Whether a time limit or a canceller stopped it, and not anything in the run itself.
    pub(crate) fn is_interrupted(&self) -> bool {
        matches!(self.stop, Stop::TimeLimit | Stop::Cancelled)
    }

    pub(crate) fn messages_per_entry(&self) -> Option<f64> {
        let entries = self.entries();
        (entries > 0).then(|| self.messages() as f64 / entries as f64)
    }

    /// The times from a request to its entry, if anyone entered.
    pub fn waits(&self) -> Option<Durations> {
        self.outcome.waits
    }

    /// The times from an exit to the next entry, where someone was already waiting.
    pub fn handoffs(&self) -> Option<Durations> {
        self.outcome.handoffs
    }

    /// The wall-clock time of the run, starting and joining the threads included.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// What a textbook formula needs to know of the run.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only the command line has formulas")
    )]
    pub(crate) fn case(&self, order: Option<Order>) -> Case<'_> {
        let Dimensions { links, diameter, tree_diameter, standing_mask, .. } = self.dimensions;
        let best = self.processes.iter().max_by_key(|process| process.id ^ standing_mask);
        let processes = self.processes.len();
        let is_winner_crashed = processes > 1 && best.is_some_and(|process| !process.is_alive);
        Case {
            processes,
            links,
            order,
            is_winner_crashed,
            diameter,
            tree_diameter,
            run: PhantomData,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict(), self.explanation())
    }
}

/// One process at the end of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    id: Id,
    traffic: Traffic,
    pub(crate) is_alive: bool,
    pub(crate) leader: Option<Id>,
    pub(crate) entries: u64,
    pub(crate) decided: Option<u64>,
}

impl Process {
    /// Without what only the judge knows.
    pub(crate) fn new(id: Id, traffic: Traffic) -> Self {
        Self { id, traffic, is_alive: true, leader: None, entries: 0, decided: None }
    }

    /// Its id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// False if it crashed and did not recover.
    pub fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// The leader that it named last. A crash makes it forget.
    pub fn leader(&self) -> Option<Id> {
        self.leader
    }

    /// The value that it decided last, even before a crash.
    pub fn decided(&self) -> Option<u64> {
        self.decided
    }

    /// The messages that it sent.
    pub fn sent(&self) -> u64 {
        self.traffic.sent
    }

    /// The messages that were delivered to it.
    pub fn delivered(&self) -> u64 {
        self.traffic.delivered
    }

    /// Its completed visits to the critical section.
    pub fn entries(&self) -> u64 {
        self.entries
    }
}

/// One phase of a protocol such as [`Hs`](crate::election::Hs).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase {
    pub(crate) number: u32,
    pub(crate) candidates: u64,
    pub(crate) messages: u64,
}

impl Phase {
    /// Which phase it is. The built-in algorithms count from 0.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How many processes [began](crate::Output::Phase) it.
    pub fn candidates(&self) -> u64 {
        self.candidates
    }

    /// How many messages [of this phase](crate::Message::phase) were sent.
    pub fn messages(&self) -> u64 {
        self.messages
    }
}
