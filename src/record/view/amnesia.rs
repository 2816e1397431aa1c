//! What processes forget when they restart without their stable storage.

use std::collections::HashMap;

use super::time::Time;
use super::timeline::{Deed, Remark, Step, Values, text_in};
use crate::model::event::{Event, EventKind};
use crate::protocol::{Id, Names};

#[derive(Default)]
pub(super) struct Amnesia {
    /// What each process showed last.
    shown: HashMap<Id, Values>,
    /// For each process that is restarting, how far it has come.
    restarts: HashMap<Id, Restart>,
    losses: Vec<Loss>,
}

#[derive(Clone, Copy)]
enum Restart {
    /// With the place of its loss, once it has shown what it came back with.
    Recovered(Option<usize>),
    /// Its start handler has run, and may have changed what it came back with.
    Started(Option<usize>),
}

struct Loss {
    process: Id,
    step: usize,
    time: u64,
    when: String,
    /// When the new values were shown.
    then: &'static str,
    /// Each name, with its old value and any new one.
    changes: Vec<(String, String, Option<String>)>,
}

impl Amnesia {
    /// What a process shows after any step later than its start says nothing about its restart.
    pub(super) fn hear(&mut self, event: &Event, when: &Time, step: usize) {
        let Event { process, ref kind, .. } = *event;
        let restart = match (kind, self.restarts.remove(&process)) {
            (EventKind::State { values }, restart) => {
                let before = self.shown.insert(process, values.clone()).unwrap_or_default();
                let mut lose = |then| {
                    let changes = before.iter().filter_map(|(name, old)| {
                        let new = text_in(values, name);
                        (new != Some(old))
                            .then(|| (name.to_string(), old.clone(), new.map(String::from)))
                    });
                    let (time, when, changes) = (when.now, when.to_string(), changes.collect());
                    self.losses.push(Loss { process, step, time, when, then, changes });
                    self.losses.len() - 1
                };
                match restart {
                    Some(Restart::Recovered(None)) => {
                        Some(Restart::Recovered(Some(lose("at the restart"))))
                    }
                    Some(Restart::Started(None)) => {
                        lose("after its first step");
                        None
                    }
                    // What its start works out again, such as that it is the store, was not lost.
                    Some(Restart::Started(Some(place))) => {
                        let changes = &mut self.losses[place].changes;
                        changes.retain(|(name, old, _)| text_in(values, name) != Some(old));
                        None
                    }
                    other => other,
                }
            }
            (EventKind::Recover, _) => Some(Restart::Recovered(None)),
            (EventKind::Start, Some(Restart::Recovered(loss))) => Some(Restart::Started(loss)),
            (_, restart) => restart.filter(|_| !kind.begins_step()),
        };
        self.restarts.extend(restart.map(|it| (process, it)));
    }

    /// Tells each loss in the log, and returns the same as whole sentences.
    pub(super) fn finish(self, steps: &mut [Step], names: &Names) -> Vec<Remark> {
        let tell = |Loss { process, step, time, when, then, changes }| {
            let changes = changes.into_iter().map(|(name, old, new)| match new {
                Some(new) => format!("“{name}” was {old} and is now {new}"),
                None => format!("“{name}” was {old} and is gone"),
            });
            let changes = Vec::from_iter(changes).join(", ");
            let phrase = format!("has forgotten everything, by --amnesia: {then}, {changes}");
            let text = format!("{} restarts in {when} and {phrase}.", names.of(process));
            steps[step].deeds.push(Deed::Other(phrase));
            Remark { time, text }
        };
        self.losses.into_iter().filter(|loss| !loss.changes.is_empty()).map(tell).collect()
    }
}
