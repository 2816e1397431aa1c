//! The notes and the names of shown values that pictures understood before there were marks.
//!
//! A trace of format 1 to 3 may have only these. They become marks here, so that nothing else in a
//! picture depends on a string.

use std::collections::HashMap;

use super::timeline::Values;
use crate::model::event::{Event, EventKind};
use crate::protocol::{Id, Mark};

#[derive(Default)]
pub(super) struct Legacy {
    /// What each process showed last.
    shown: HashMap<Id, Values>,
    /// A step that sets marks has said what it means, and its strings are not read.
    step_has_mark: bool,
}

impl Legacy {
    /// The marks that an event stands for, and then the event, unless it said nothing more.
    pub(super) fn translate(&mut self, event: Event) -> impl Iterator<Item = EventKind> + use<> {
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
        let marks = marks.into_iter().map(|mark| EventKind::Mark { mark });
        marks.chain((!is_replaced).then_some(kind))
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

fn text_in<'a>(values: &'a Values, name: &str) -> Option<&'a str> {
    values.iter().find(|value| value.0 == name).map(|(_, text)| text.as_str())
}

fn id_in(values: &Values, name: &str) -> Option<Id> {
    text_in(values, name)?.parse().ok()
}
