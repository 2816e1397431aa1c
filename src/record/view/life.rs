//! One process's status over time, and what beat it.

use std::borrow::Cow;

use super::looks::Status;
use super::time::Time;
use super::timeline::Span;
use super::vocabulary::Vocabulary;
use crate::protocol::{Id, Names};

pub(super) struct Life {
    pub(super) id: Id,
    /// How sentences call it.
    pub(super) name: String,
    pub(super) spans: Vec<Span>,
    /// When, and the sentence that tells it.
    pub(super) defeats: Vec<(u64, String)>,
    words: Vocabulary,
    /// What it is when no output says more, with the word for that. `None` is idle.
    at_rest: Option<(Status, Cow<'static, str>)>,
    term: Option<u64>,
    phase: Option<u32>,
    /// The id that it last competed for, if its protocol hands ids on.
    stands_for: Option<Id>,
    /// Its own id has entered an election, and has not been beaten since.
    is_running: bool,
    /// A decision is for good, so a crash does not take it back.
    decided: Option<u64>,
}

impl Life {
    pub(super) fn new(id: Id, name: String, words: Vocabulary) -> Self {
        let mut life = Self {
            id,
            name,
            spans: Vec::new(),
            defeats: Vec::new(),
            words,
            at_rest: None,
            term: None,
            phase: None,
            stands_for: None,
            is_running: false,
            decided: None,
        };
        life.set(0, Status::Idle);
        life
    }

    pub(super) fn status(&self) -> Status {
        self.spans.last().map_or(Status::Idle, |span| span.status)
    }

    /// Whether neither an output nor a mark has given it a part in the election.
    pub(super) fn is_unplaced(&self) -> bool {
        matches!(self.status(), Status::Idle | Status::Active)
    }

    /// It sends a message, and so is not idle.
    pub(super) fn act(&mut self, time: u64) {
        if self.at_rest.is_none() {
            self.at_rest = self.words.active.map(|word| (Status::Active, word.into()));
            if self.status() == Status::Idle {
                self.rest(time);
            }
        }
    }

    pub(super) fn take_role(&mut self, time: u64, word: Cow<'static, str>) {
        use Status::{Decided, Follower, Inside, Leader, Proposer, Waiting};
        self.at_rest = Some((Status::Role, word));
        if !matches!(self.status(), Leader | Follower | Waiting | Inside | Proposer | Decided) {
            self.rest(time);
        }
    }

    pub(super) fn rest(&mut self, time: u64) {
        match self.at_rest.clone() {
            Some((status, word)) => self.show_as(time, status, word.to_string(), word),
            None => self.set(time, Status::Idle),
        }
    }

    pub(super) fn crash(&mut self, time: u64) {
        self.at_rest = None;
        (self.term, self.phase, self.stands_for, self.is_running) = (None, None, None, false);
        self.set(time, Status::Crashed);
    }

    pub(super) fn recover(&mut self, time: u64) {
        match self.decided {
            Some(value) => self.decide(time, value),
            None => self.set(time, Status::Idle),
        }
    }

    pub(super) fn propose(&mut self, time: u64, value: u64) {
        if self.decided.is_none() {
            self.is_running = true;
            self.show(time, Status::Proposer, format!("proposes {value}"));
        }
    }

    pub(super) fn decide(&mut self, time: u64, value: u64) {
        (self.decided, self.is_running) = (Some(value), false);
        self.show(time, Status::Decided, format!("decided {value}"));
    }

    /// It names no leader any more, whether it led or followed.
    pub(super) fn resign(&mut self, when: &Time, cause: &str) {
        if self.status() == Status::Leader {
            self.lose(when.now, &format!("resigns in {when}{cause}"));
        }
        self.is_running = false;
        self.rest(when.now);
    }

    /// A leader that runs again goes on leading meanwhile, and a proposer has its own caption.
    pub(super) fn run(&mut self, time: u64) {
        if !matches!(self.status(), Status::Leader | Status::Proposer | Status::Decided) {
            self.is_running = true;
            self.compete(time);
        }
    }

    pub(super) fn begin_phase(&mut self, time: u64, phase: u32) {
        self.phase = Some(phase);
        match self.status() {
            Status::Candidate => self.compete(time),
            Status::Idle | Status::Active | Status::Defeated => self.run(time),
            _ => {}
        }
    }

    /// It ends whatever part it had in the term before. `cause` is empty, or begins with a comma.
    pub(super) fn begin_term(&mut self, when: &Time, term: u64, cause: &str) {
        if let Some(old) = self.term.filter(|_| self.is_running) {
            let what =
                if self.status() == Status::Leader { "stops leading" } else { "gives up on" };
            self.lose(when.now, &format!("{what} term {old} in {when}{cause}"));
        }
        self.term = Some(term);
        self.follow_nobody(when.now);
    }

    pub(super) fn follow(&mut self, when: &Time, leader: Id, names: &Names) {
        if self.is_running {
            let what = self.term.map_or(String::new(), |term| format!(" term {term}"));
            self.lose(
                when.now,
                &format!("loses{what} to {}, and learns so in {when}", names.of(leader)),
            );
        }
        self.show(when.now, Status::Follower, format!("follows {leader}"));
    }

    pub(super) fn lead(&mut self, time: u64) {
        // To win without running again, it must have been carried by another. Where the process
        // shows no state, as in format 1, only this tells so.
        if let Some(span) = self.spans.last_mut().filter(|span| span.status == Status::Defeated) {
            let name = Status::Relay.look().name;
            (span.status, span.name, span.caption) = (Status::Relay, name.into(), name.into());
            self.defeats.pop();
        }
        self.is_running = true;
        self.set(time, Status::Leader);
    }

    pub(super) fn stand_for(&mut self, time: u64, id: Id) {
        self.stands_for = Some(id);
        if self.status() == Status::Candidate {
            self.compete(time);
        }
    }

    /// The process itself stops competing. `cause` is empty, or begins with a comma.
    pub(super) fn withdraw(&mut self, when: &Time, cause: &str) {
        match self.status() {
            Status::PreCandidate => self.follow_nobody(when.now),
            _ => self.beat(when.now, &format!("{} in {when}{cause}", self.words.loses)),
        }
    }

    /// Its id is out. `how` follows its name to make a sentence.
    pub(super) fn beat(&mut self, time: u64, how: &str) {
        if !self.is_running || self.status() == Status::Leader {
            return;
        }
        self.lose(time, how);
        match self.status() {
            // Where ids are handed on, the fate of its id does not change what a process does.
            Status::Relay => {}
            Status::Candidate if self.stands_for.is_some() => {}
            _ if self.term.is_some() => self.follow_nobody(time),
            _ => match self.words.loser {
                Some(word) => self.show_as(time, Status::Defeated, word.into(), word.into()),
                None => self.rest(time),
            },
        }
    }

    /// As [`beat`](Self::beat), in words that replace any others for the same moment.
    pub(super) fn explain(&mut self, time: u64, how: &str) {
        match self.defeats.last_mut() {
            Some((at, text)) if *at == time && !self.is_running => {
                *text = format!("{} {how}.", self.name);
            }
            _ => self.beat(time, how),
        }
    }

    fn lose(&mut self, time: u64, how: &str) {
        self.is_running = false;
        self.defeats.push((time, format!("{} {how}.", self.name)));
    }

    fn follow_nobody(&mut self, time: u64) {
        self.set(time, Status::Follower);
    }

    fn compete(&mut self, time: u64) {
        let caption = match (self.stands_for.filter(|&id| id != self.id), self.phase) {
            (Some(id), _) => format!("stands for {id}"),
            (None, Some(phase)) => format!("phase {phase}"),
            (None, None) => "candidate".into(),
        };
        self.show(time, Status::Candidate, caption);
    }

    pub(super) fn set(&mut self, time: u64, status: Status) {
        let caption = if status == Status::Idle { "" } else { status.look().name };
        self.show(time, status, caption.into());
    }

    fn show(&mut self, from: u64, status: Status, caption: String) {
        self.show_as(from, status, caption, status.look().name.into());
    }

    fn show_as(&mut self, from: u64, status: Status, caption: String, name: Cow<'static, str>) {
        let term = self.term.map(|term| term.to_string());
        let phase = self.phase.filter(|_| status == Status::Candidate);
        let span = Span { from, status, name, colour: None, caption, term, phase };
        // A status that is replaced in the same moment is never seen, unless it is a visit to the
        // critical section or a crash: those have happened, however short they were.
        let is_passing = |last: &Span| !matches!(last.status, Status::Inside | Status::Crashed);
        self.spans.pop_if(|last| last.from == from && is_passing(last));
        if self.spans.last().is_none_or(|last| !last.looks_like(&span)) {
            self.spans.push(span);
        }
    }
}
