//! The notes and the names of shown values that pictures understood before there were marks.
//!
//! A trace of format 1 to 3 may have only these. They become marks here, so that nothing else in a
//! picture depends on a string. The marks that built-in algorithms then borrowed from ring elections
//! become the ones that they set today.

use std::collections::HashMap;

use super::timeline::{Values, text_in};
use crate::model::event::{Event, EventKind};
use crate::protocol::{Id, Mark};

#[derive(Default)]
pub(super) struct Legacy {
    algorithm: String,
    highest: Id,
    ghs: Ghs,
    /// What each process showed last.
    shown: HashMap<Id, Values>,
    /// A step that sets marks has said what it means, and its strings are not read.
    step_has_mark: bool,
}

impl Legacy {
    pub(super) fn new(algorithm: &str, highest: Id) -> Self {
        Self { algorithm: algorithm.into(), highest, ..Self::default() }
    }

    /// What an event of then would be today.
    pub(super) fn translate(&mut self, event: Event) -> Vec<EventKind> {
        use EventKind::{Note, State};
        let marked = |mark| EventKind::Mark { mark };
        match (&*self.algorithm, &event.kind) {
            ("ghs", _) => self.ghs.translate(event),
            (
                "lease" | "fenced-lease" | "redlock" | "paxos",
                EventKind::Mark { mark: Mark::Swallowed | Mark::Bounced },
            ) => vec![marked(Mark::Refused)],
            ("fenced-lease", Note { text }) if text == "refused" => Vec::new(),
            ("lease" | "fenced-lease" | "redlock", State { values })
                if text_in(values, "role") == Some("store") =>
            {
                vec![marked(Mark::Role("store".into())), event.kind]
            }
            ("central", EventKind::Start) if event.process == self.highest => {
                vec![event.kind, marked(Mark::Role("coordinator".into()))]
            }
            _ => self.read_strings(event),
        }
    }

    /// The marks that an event stands for, and then the event, unless it said nothing more.
    fn read_strings(&mut self, event: Event) -> Vec<EventKind> {
        let Event { process, kind, .. } = event;
        self.step_has_mark &= !kind.begins_step();
        let mut marks = Vec::new();
        match &kind {
            EventKind::Mark { .. } => self.step_has_mark = true,
            EventKind::Crash => _ = self.shown.remove(&process),
            EventKind::Note { text } => marks.extend(self.mark_of_note(process, text)),
            EventKind::State { values } => marks = self.marks_of_values(process, values),
            _ => {}
        }
        let is_replaced = matches!(kind, EventKind::Note { .. }) && !marks.is_empty();
        if self.step_has_mark {
            marks.clear();
        }
        events(marks, (!is_replaced).then_some(kind))
    }

    fn mark_of_note(&self, process: Id, note: &str) -> Option<Mark> {
        let hands_ids_on = || self.shown.get(&process).and_then(|it| id_in(it, "stands for"));
        match note {
            "candidate" => Some(Mark::Candidate),
            "defeated" if hands_ids_on().is_some() => Some(Mark::Relay),
            "defeated" => Some(Mark::Defeated),
            "swallowed" => Some(Mark::Swallowed),
            "bounced" => Some(Mark::Bounced),
            _ => None,
        }
    }

    fn marks_of_values(&mut self, process: Id, values: &Values) -> Vec<Mark> {
        let before = self.shown.insert(process, values.clone()).unwrap_or_default();
        let new = |name| text_in(values, name).filter(|&text| text_in(&before, name) != Some(text));
        let stands_for = id_in(values, "stands for").map(Mark::StandsFor);
        let beaten = new("beaten by").map(|rival| match rival.parse() {
            Ok(by) => Mark::Beaten { id: process, by },
            Err(_) => Mark::Defeated,
        });
        let eliminated = new("eliminated").and_then(|loser| {
            Some(Mark::Beaten { id: loser.parse().ok()?, by: id_in(values, "in favour of")? })
        });
        [stands_for, beaten, eliminated].into_iter().flatten().collect()
    }
}

/// GHS did not say when it took up a deferred message. Its answer tells whose message that was.
#[derive(Default)]
struct Ghs {
    /// The sender and the kind of the message that began the step under way.
    got: Option<(Id, String)>,
    /// The same for the messages that each process has deferred.
    deferred: HashMap<Id, Vec<(Id, String)>>,
    /// A kind of message, and what has become of one, whose answer is sent next.
    verdict: Option<(&'static str, &'static str)>,
}

impl Ghs {
    fn translate(&mut self, Event { process, kind, .. }: Event) -> Vec<EventKind> {
        let (deferred, mut marks) = (self.deferred.entry(process).or_default(), Vec::new());
        if kind.begins_step() {
            (self.got, self.verdict) = (None, None);
        }
        let verdict = match &kind {
            EventKind::Note { text } if text == "absorbed" => Some(("connect", "absorbed")),
            EventKind::Note { text } if text == "merged" => Some(("connect", "merged")),
            EventKind::Mark { mark: Mark::Bounced } => Some(("test", "rejected")),
            _ => None,
        };
        if verdict.is_some() {
            self.verdict = verdict;
            return Vec::new();
        }
        match &kind {
            EventKind::Crash => deferred.clear(),
            EventKind::Deliver { from, message, .. } => {
                self.got = Some((*from, message.kind.to_string()));
            }
            EventKind::Note { text } if text == "deferred" => {
                deferred.extend(self.got.take());
                return vec![EventKind::Mark { mark: Mark::Deferred }];
            }
            EventKind::Send { to, .. } => {
                if let Some((about, fate)) = self.verdict.take() {
                    let (message, fate) = ((*to, about.into()), Mark::Fate(fate.into()));
                    if self.got.take().as_ref() == Some(&message) {
                        marks.push(fate);
                    } else if let Some(place) = deferred.iter().rposition(|it| *it == message) {
                        deferred.remove(place);
                        marks.extend([Mark::TakenUp(place), fate]);
                    }
                }
            }
            _ => {}
        }
        events(marks, Some(kind))
    }
}

fn events(marks: Vec<Mark>, last: Option<EventKind>) -> Vec<EventKind> {
    let mut events = Vec::from_iter(marks.into_iter().map(|mark| EventKind::Mark { mark }));
    events.extend(last);
    events
}

fn id_in(values: &Values, name: &str) -> Option<Id> {
    text_in(values, name)?.parse().ok()
}
