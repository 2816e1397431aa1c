//! A trace as things with a place and a time, which every picture draws from.
//!
//! Time is the round, a check's step or, on `free`, the step's place in the trace. An index is a
//! process's place in `ids`. The page reads all this as JSON, as `page/timeline.d.ts` declares it.

use std::borrow::Cow;
use std::ops::Not;

use serde::Serialize;

use super::lulls::Lull;
use crate::protocol::LinkKind;

/// What a process shows of its state, as names and texts.
pub(super) type Values = Vec<(Cow<'static, str>, String)>;

#[derive(Serialize)]
pub(super) struct Timeline {
    pub(super) title: String,
    /// The options and the faults, as flags.
    pub(super) options: String,
    pub(super) verdict: String,
    pub(super) explanation: String,
    pub(super) unit: &'static str,
    pub(super) topology: LinkKind,
    /// As text, since the page's numbers end at 2^53.
    pub(super) ids: Vec<String>,
    /// By index. It is empty for a process that has none.
    pub(super) names: Vec<String>,
    /// Only a graph's.
    pub(super) links: Vec<(usize, usize)>,
    /// For each of those links, if they have weights.
    pub(super) weights: Vec<String>,
    pub(super) end: u64,
    /// The times at which anything happens, in order, from 0 to the end.
    pub(super) moments: Vec<u64>,
    pub(super) lulls: Vec<Lull>,
    pub(super) kinds: Vec<Kind>,
    pub(super) flights: Vec<Flight>,
    /// In the trace's order.
    pub(super) steps: Vec<Step>,
    /// By index: its spans, without gaps, from time 0.
    pub(super) lives: Vec<Vec<Span>>,
    /// By index.
    pub(super) states: Vec<Vec<State>>,
    pub(super) dots: Vec<Dot>,
    pub(super) milestones: Vec<Milestone>,
    pub(super) phases: Vec<Phase>,
    pub(super) tree_links: Vec<TreeLink>,
    pub(super) defeats: Vec<Defeat>,
    pub(super) pauses: Vec<Pause>,
    pub(super) partitions: Vec<Partition>,
    pub(super) link_faults: Vec<LinkFault>,
    pub(super) process_faults: Vec<ProcessFault>,
    pub(super) clocks: Vec<Readings>,
    pub(super) overlaps: Vec<Overlap>,
    pub(super) elected: Option<Elected>,
    pub(super) failure: Option<Failure>,
}

#[derive(Serialize)]
pub(super) struct Kind {
    pub(super) name: String,
    pub(super) colour: &'static str,
    /// Of its symbol. None is a circle.
    pub(super) corners: u8,
}

/// One copy of a message.
#[derive(Clone, Serialize)]
pub(super) struct Flight {
    pub(super) from: usize,
    pub(super) to: usize,
    /// How many messages its sender had sent before.
    pub(super) number: u64,
    pub(super) sent: u64,
    /// `None` if the run stopped first.
    pub(super) ended: Option<u64>,
    pub(super) kind: usize,
    pub(super) text: String,
    /// On a ring: 1 to the right, -1 to the left. Otherwise 0.
    pub(super) way: i8,
    pub(super) origin: Option<usize>,
    /// How many earlier flights leave and arrive just where and when this one does, up to 3.
    /// Pictures draw it that far aside, so that it hides none of them.
    pub(super) lane: u8,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) is_copy: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) is_dropped: bool,
    /// What the receiver noted of it, or why it was dropped.
    pub(super) fate: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mark: Option<FlightMark>,
}

/// What a receiver did with a message, where pictures have a symbol or a word for it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub(super) enum FlightMark {
    Swallowed,
    Bounced,
}

impl From<FlightMark> for &str {
    fn from(mark: FlightMark) -> Self {
        match mark {
            FlightMark::Swallowed => "swallowed",
            FlightMark::Bounced => "bounced",
        }
    }
}

impl Flight {
    pub(super) fn set_mark(&mut self, mark: FlightMark) {
        (self.mark, self.fate) = (Some(mark), <&str>::from(mark).into());
    }

    /// A reader who looks for the cause of a failure needs these, so no picture leaves one out.
    pub(super) fn is_fault(&self) -> bool {
        self.is_dropped || self.is_copy
    }
}

/// One turn of one process.
#[derive(Serialize)]
pub(super) struct Step {
    pub(super) time: u64,
    pub(super) index: usize,
    /// The flight whose end this is.
    pub(super) got: Option<usize>,
    pub(super) deeds: Vec<Deed>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Deed {
    /// It sent this flight.
    Sent(usize),
    /// Anything else, as the rest of a sentence.
    Other(String),
}

#[derive(Serialize)]
pub(super) struct Span {
    pub(super) from: u64,
    pub(super) status: Status,
    /// Such as "phase 2" or "follows 7".
    pub(super) caption: String,
    pub(super) term: Option<String>,
    /// Only a candidate's.
    #[serde(skip)]
    pub(super) phase: Option<u32>,
}

impl Span {
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        (&self.caption, &self.term, self.phase) == (&other.caption, &other.term, other.phase)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub(super) enum Status {
    Idle,
    PreCandidate,
    Candidate,
    /// It only passes messages on, and another process may carry its id.
    Relay,
    Defeated,
    Follower,
    Leader,
    Waiting,
    Inside,
    Proposer,
    Decided,
    Crashed,
}

impl From<Status> for &str {
    fn from(status: Status) -> Self {
        match status {
            Status::Idle => "idle",
            Status::PreCandidate => "pre-candidate",
            Status::Candidate => "candidate",
            Status::Relay => "relay",
            Status::Defeated => "defeated",
            Status::Follower => "follower",
            Status::Leader => "leader",
            Status::Waiting => "waiting",
            Status::Inside => "inside",
            Status::Proposer => "proposer",
            Status::Decided => "decided",
            Status::Crashed => "crashed",
        }
    }
}

/// What a process shows of itself, from the end of one moment on.
#[derive(Serialize)]
pub(super) struct State {
    pub(super) from: u64,
    pub(super) values: Values,
}

/// A timeout, a random choice, a write or a record, which gets a small symbol on its process's row.
#[derive(Serialize)]
pub(super) struct Dot {
    pub(super) time: u64,
    pub(super) index: usize,
    pub(super) kind: DotKind,
    /// The number that was chosen, a write's fencing number, or a record in short.
    pub(super) label: String,
    /// The time to the nearest other timeout of the same timer, or random choice, on its row.
    pub(super) room: Option<u64>,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum DotKind {
    Timeout,
    /// Addresses of pages name it so.
    #[serde(rename = "draw")]
    RandomChoice,
    /// A write that a store has accepted.
    Write,
    Record,
}

/// A label on a row, where its process enters a term or a phase, proposes or decides.
#[derive(Serialize)]
pub(super) struct Milestone {
    pub(super) time: u64,
    pub(super) index: usize,
    pub(super) text: String,
    /// Whether the process leads that term, or decides.
    pub(super) is_bold: bool,
}

/// A phase, and when the first process entered it.
#[derive(Serialize)]
pub(super) struct Phase {
    pub(super) number: u32,
    pub(super) time: u64,
}

#[derive(Serialize)]
pub(super) struct TreeLink {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) link: (usize, usize),
    pub(super) reach: Reach,
    /// Whose tree it is, where several compete.
    pub(super) root: Option<usize>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Reach {
    /// The link's second process is the parent of its first.
    Parent,
    /// The first has taken the link into a spanning tree, and the second has not yet.
    Half,
    /// Both have.
    Whole,
}

#[derive(Serialize)]
pub(super) struct Defeat {
    pub(super) time: u64,
    pub(super) index: usize,
    /// A sentence that says what beat it, and when.
    pub(super) text: String,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Period {
    pub(super) from: u64,
    pub(super) until: Option<u64>,
}

#[derive(Serialize)]
pub(super) struct Pause {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) index: usize,
}

#[derive(Serialize)]
pub(super) struct Partition {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) text: String,
    /// The indices that are not listed make one more side.
    pub(super) groups: Vec<Vec<usize>>,
}

#[derive(Serialize)]
pub(super) struct LinkFault {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) text: String,
    pub(super) link: (usize, usize),
    pub(super) is_one_way: bool,
    pub(super) harm: Harm,
}

/// A fault of one process's clock, or of all its links.
#[derive(Serialize)]
pub(super) struct ProcessFault {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) index: usize,
    pub(super) text: String,
    pub(super) harm: Harm,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Harm {
    Cut,
    Delay,
    Loss,
    Clock,
}

/// What one process's clock reads at each of the timeline's moments.
#[derive(Serialize)]
pub(super) struct Readings {
    pub(super) index: usize,
    pub(super) at_moments: Vec<u64>,
}

/// A time for which several processes lead, or are inside, at once.
#[derive(Serialize)]
pub(super) struct Overlap {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) text: &'static str,
}

/// Who leads in the end, and since when.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Elected {
    pub(super) time: u64,
    pub(super) index: usize,
}

/// When the judge found it, and whom it involves.
#[derive(Serialize)]
pub(super) struct Failure {
    pub(super) time: u64,
    /// Whether it happened at that time. Otherwise the run only ended in the wrong state.
    pub(super) is_sudden: bool,
    pub(super) indices: Vec<usize>,
    pub(super) story: Vec<StoryLine>,
    /// Where an invariant has failed: what each process shows.
    pub(super) states: Vec<String>,
    pub(super) remarks: Vec<Remark>,
}

/// Something that helps to explain a failure, and that no step of its story says.
#[derive(Serialize)]
pub(super) struct Remark {
    pub(super) time: u64,
    pub(super) text: String,
}

#[derive(Serialize)]
pub(super) struct StoryLine {
    /// From 1. A gap is where lines were left out.
    pub(super) number: usize,
    pub(super) time: u64,
    pub(super) text: String,
}

impl Timeline {
    /// Where every picture ends: a little past the run, so that its last moment has a width.
    pub(super) fn horizon(&self) -> f64 {
        self.end as f64 + 0.5
    }

    /// The id, and the name if there is one.
    pub(super) fn label(&self, index: usize) -> String {
        match (&self.ids[index], &*self.names[index]) {
            (id, "") => id.clone(),
            (id, name) => format!("{id} ({name})"),
        }
    }

    pub(super) fn times(&self, Period { from, until }: Period) -> (f64, f64) {
        let until = until.map_or(f64::MAX, |until| until as f64);
        (from as f64, until.min(self.horizon()))
    }

    /// A process's spans, each with the time for which it lasts.
    pub(super) fn spans(&self, index: usize) -> impl Iterator<Item = (&Span, Period)> {
        let life = &self.lives[index];
        let ends = life.iter().skip(1).map(|next| Some(next.from)).chain([None]);
        life.iter().zip(ends).map(|(span, until)| (span, Period { from: span.from, until }))
    }
}
