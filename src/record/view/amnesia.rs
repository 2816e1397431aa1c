//! What processes forget when they restart without their stable storage.

use std::collections::HashMap;

use super::time::Time;
use super::timeline::{Remark, Values};
use crate::model::event::{Event, EventKind};
use crate::protocol::{Id, Names};

#[derive(Default)]
pub(super) struct Amnesia {
    /// What each process showed last.
    shown: HashMap<Id, Values>,
    /// For each process that is restarting, how far it has come.
    restarts: HashMap<Id, Restart>,
    pub(super) remarks: Vec<Remark>,
}

#[derive(Clone, Copy)]
enum Restart {
    Recovered,
    /// Its start handler has run, and may have changed what it came back with.
    Started,
}

impl Amnesia {
    /// If the event shows a process as it restarts, a phrase that says what it has forgotten. What it
    /// shows after any later step says nothing about that.
    pub(super) fn hear(&mut self, event: &Event, when: &Time, names: &Names) -> Option<String> {
        let Event { process, kind, .. } = event;
        let EventKind::State { values } = kind else {
            match (kind, self.restarts.get(process)) {
                (EventKind::Recover, _) => self.restarts.insert(*process, Restart::Recovered),
                (EventKind::Start, Some(Restart::Recovered)) => {
                    self.restarts.insert(*process, Restart::Started)
                }
                _ if kind.begins_step() => self.restarts.remove(process),
                _ => None,
            };
            return None;
        };
        let (before, restart) =
            (self.shown.insert(*process, values.clone()), self.restarts.remove(process));
        let then = match restart? {
            Restart::Recovered => "at the restart",
            Restart::Started => "after its first step",
        };
        let changes = before?.into_iter().filter_map(|(name, old)| {
            match values.iter().find(|it| it.0 == name) {
                Some((_, new)) if *new == old => None,
                Some((_, new)) => Some(format!("“{name}” was {old} and is now {new}")),
                None => Some(format!("“{name}” was {old} and is gone")),
            }
        });
        let changes = Some(changes.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())?;
        let phrase = format!("has forgotten everything, by --amnesia: {then}, {changes}");
        let text = format!("{} restarts in {when} and {phrase}.", names.of(*process));
        self.remarks.push(Remark { time: when.now, text });
        Some(phrase)
    }
}
