//! A trace as things with a place and a time, which every picture draws from.
//!
//! Time is the round, a check's step or, on `free`, the step's place in the trace.

use serde::Serialize;

/// The page's script reads this as JSON. Ids are text, since its numbers end at 2^53.
#[derive(Default, Serialize)]
pub(super) struct Timeline {
    pub(super) title: String,
    pub(super) verdict: String,
    pub(super) explanation: String,
    pub(super) unit: &'static str,
    pub(super) is_ring: bool,
    pub(super) ids: Vec<String>,
    pub(super) end: u64,
    pub(super) kinds: Vec<Kind>,
    pub(super) flights: Vec<Flight>,
    /// By process: its spans, without gaps, from time 0.
    pub(super) lives: Vec<Vec<Span>>,
    pub(super) marks: Vec<Mark>,
    pub(super) cuts: Vec<Cut>,
}

#[derive(Serialize)]
pub(super) struct Kind {
    pub(super) name: String,
    pub(super) colour: &'static str,
}

/// One copy of a message.
#[derive(Clone, Serialize)]
pub(super) struct Flight {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) sent: u64,
    /// `None` if the run stopped first.
    pub(super) ended: Option<u64>,
    pub(super) kind: usize,
    pub(super) text: String,
    /// On a ring: 1 to the right, -1 to the left. Otherwise 0.
    pub(super) way: i8,
    pub(super) origin: Option<usize>,
    /// How many earlier flights leave and arrive just where and when this one does, up to 3.
    /// Diagrams draw it that far aside, so that it hides none of them.
    pub(super) lane: u8,
    pub(super) is_copy: bool,
    pub(super) is_dropped: bool,
    /// What the receiver noted, or why it was dropped.
    pub(super) fate: String,
}

#[derive(Serialize)]
pub(super) struct Span {
    pub(super) from: u64,
    pub(super) status: Status,
    /// The phase, or whom it follows.
    pub(super) detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub(super) enum Status {
    Idle,
    Candidate,
    Defeated,
    Follower,
    Leader,
    Waiting,
    Inside,
    Crashed,
}

impl From<Status> for &str {
    fn from(status: Status) -> Self {
        match status {
            Status::Idle => "idle",
            Status::Candidate => "candidate",
            Status::Defeated => "defeated",
            Status::Follower => "follower",
            Status::Leader => "leader",
            Status::Waiting => "waiting",
            Status::Inside => "inside",
            Status::Crashed => "crashed",
        }
    }
}

/// Anything else that happened, as the rest of a sentence.
#[derive(Serialize)]
pub(super) struct Mark {
    pub(super) time: u64,
    pub(super) seat: usize,
    pub(super) is_timeout: bool,
    pub(super) text: String,
}

#[derive(Serialize)]
pub(super) struct Cut {
    pub(super) from: u64,
    pub(super) until: Option<u64>,
    pub(super) text: String,
}

impl Timeline {
    /// A process's spans, each with the time at which it ends. The last runs a little past the end.
    pub(super) fn spans(&self, seat: usize) -> impl Iterator<Item = (&Span, f64)> {
        let life = &self.lives[seat];
        let ends = life.iter().skip(1).map(|next| next.from as f64).chain([self.end as f64 + 0.5]);
        life.iter().zip(ends)
    }
}
