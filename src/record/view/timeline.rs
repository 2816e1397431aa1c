//! A trace as things with a place and a time, which every picture draws from.
//!
//! Time is the round, a check's step or, on `free`, the step's place in the trace. An index is a
//! process's place in `ids`. The page reads all this as JSON, as `page/timeline.d.ts` declares it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Not;

use serde::Serialize;

use super::looks::{BarKind, DotKind, FlightMark, Harm, Looks, Status};
use super::lulls::Lull;
use crate::protocol::{Id, LinkKind, World};
use crate::record::story;

/// What a process shows of its state, as names and texts.
pub(super) type Values = Vec<(Cow<'static, str>, String)>;

pub(super) fn text_in<'a>(values: &'a Values, name: &str) -> Option<&'a str> {
    values.iter().find(|value| value.0 == name).map(|(_, text)| text.as_str())
}

pub(super) fn index_of(world: &World, id: Id) -> Option<usize> {
    world.index(id).map(|index| index as usize)
}

#[derive(Serialize)]
pub(super) struct Timeline {
    pub(super) title: String,
    /// The options and the faults, as flags.
    pub(super) options: String,
    pub(super) verdict: String,
    pub(super) explanation: String,
    /// What else the heading says: the requests that were refused.
    pub(super) headlines: Vec<Remark>,
    pub(super) looks: Looks,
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
    pub(super) standings: Vec<Standing>,
    /// By index.
    pub(super) states: Vec<Vec<State>>,
    /// By index. Only a run in rounds has them.
    pub(super) timers: Vec<Vec<Timer>>,
    /// In the order of time.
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
    /// Only a store's, in the order of their calls.
    pub(super) operations: Vec<Bar>,
    pub(super) elected: Option<Elected>,
    pub(super) failure: Option<Failure>,
}

#[derive(Clone, Serialize)]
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
    /// If the receiver deferred it, and took it up in a later step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) later: Option<Box<Sequel>>,
}

/// When a deferred message was taken up, and what became of it then.
#[derive(Clone, Serialize)]
pub(super) struct Sequel {
    pub(super) time: u64,
    pub(super) fate: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mark: Option<FlightMark>,
}

impl Flight {
    pub(super) fn marks(&self) -> impl Iterator<Item = FlightMark> {
        self.mark.into_iter().chain(self.later.as_ref().and_then(|it| it.mark))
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
    /// What the legend calls it.
    pub(super) name: Cow<'static, str>,
    /// In place of its status's, to tell one decided value or role from another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) colour: Option<&'static str>,
    /// Such as "phase 2" or "follows 7".
    pub(super) caption: String,
    pub(super) term: Option<String>,
    /// Only a candidate's.
    #[serde(skip)]
    pub(super) phase: Option<u32>,
}

impl Span {
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        (self.status, &self.caption, &self.term, self.phase)
            == (other.status, &other.caption, &other.term, other.phase)
    }
}

/// What the spans of one name have in common.
#[derive(Serialize)]
pub(super) struct Standing {
    pub(super) status: Status,
    pub(super) name: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) colour: Option<&'static str>,
}

/// From when it is set until it runs out, is cancelled or is set again.
#[derive(Serialize)]
pub(super) struct Timer {
    #[serde(flatten)]
    pub(super) period: Period,
    pub(super) name: String,
    pub(super) due: u64,
}

/// What a process shows of itself, from the end of one moment on.
#[derive(Serialize)]
pub(super) struct State {
    pub(super) from: u64,
    pub(super) values: Values,
}

/// A small symbol on a process's row.
#[derive(Serialize)]
pub(super) struct Dot {
    pub(super) time: u64,
    pub(super) index: usize,
    pub(super) kind: DotKind,
    /// What is written beside it, such as the number that was chosen.
    pub(super) label: String,
    /// The time to the nearest other of its series. Without one it is drawn at any zoom.
    pub(super) room: Option<u64>,
    pub(super) text: String,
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
    /// When the earliest of the reigns, visits, decisions or operations that clash began.
    pub(super) since: u64,
    /// If it never terminates, the time whose state it has come back to.
    pub(super) loops_to: Option<u64>,
    pub(super) indices: Vec<usize>,
    pub(super) story: Vec<story::Line>,
    /// Where an invariant has failed: what each process shows.
    pub(super) states: Vec<String>,
    pub(super) remarks: Vec<Remark>,
}

/// One operation. Without an answer it lasts until its client's next call, or to the end.
#[derive(Serialize)]
pub(super) struct Bar {
    /// Its client's number, less one.
    pub(super) lane: usize,
    pub(super) from: u64,
    pub(super) until: u64,
    /// Whether its client has neither an answer nor a later call, so that it outlasts the run.
    pub(super) is_open: bool,
    /// What fits on it if there is room, and the shortest that still says something.
    pub(super) labels: [String; 2],
    /// The whole of it, as a sentence.
    pub(super) text: String,
    pub(super) kind: BarKind,
    pub(super) is_blamed: bool,
}

impl Bar {
    pub(super) fn drawn_as(&self) -> BarKind {
        if self.is_blamed { BarKind::Blamed } else { self.kind }
    }

    /// A link to its call.
    pub(super) fn remark(&self, unit: &str) -> Remark {
        let Self { text, from, until, .. } = self;
        let times = match from == until || self.kind == BarKind::Unknown {
            true => format!("{unit} {from}"),
            false => format!("{unit}s {from}..{until}"),
        };
        Remark { time: *from, text: format!("{text} ({times}).") }
    }
}

/// A sentence about one moment, such as one that explains a failure beyond its story.
#[derive(Serialize)]
pub(super) struct Remark {
    pub(super) time: u64,
    pub(super) text: String,
}

impl Timeline {
    /// The writer is `dyn`, since serde compiles all of this file anew for each type of writer.
    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        Ok(serde_json::to_writer(out, self)?)
    }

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

    /// A process's spans, each with the time for which it lasts.
    pub(super) fn spans(&self, index: usize) -> impl Iterator<Item = (&Span, Period)> {
        let life = &self.lives[index];
        let ends = life.iter().skip(1).map(|next| Some(next.from)).chain([None]);
        life.iter().zip(ends).map(|(span, until)| (span, Period { from: span.from, until }))
    }
}
