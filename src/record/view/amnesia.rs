//! What processes forget when they restart without their stable storage.

use std::collections::HashMap;

use super::time::Time;
use super::timeline::{Remark, Values};
use crate::model::event::{Event, EventKind};
use crate::protocol::{Id, Names};

#[derive(Default)]
pub(super) struct Amnesia {
    /// What each process showed last, and whether it has crashed since.
    shown: HashMap<Id, (Values, bool)>,
    pub(super) remarks: Vec<Remark>,
}

impl Amnesia {
    /// If the event shows a process for the first time since it crashed, a phrase that says what it
    /// has forgotten.
    pub(super) fn hear(
        &mut self,
        Event { process, kind, .. }: &Event,
        when: &Time,
        names: &Names,
    ) -> Option<String> {
        let values = match kind {
            EventKind::State { values } => values,
            EventKind::Crash => {
                self.shown.get_mut(process)?.1 = true;
                return None;
            }
            _ => return None,
        };
        let (before, true) = self.shown.insert(*process, (values.clone(), false))? else {
            return None;
        };
        let changes = before.iter().filter_map(|(name, old)| {
            let (_, new) = values.iter().find(|it| it.0 == *name && it.1 != *old)?;
            Some(format!("“{name}” was {old} and is now {new}"))
        });
        let changes = Some(changes.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())?;
        let phrase = format!("has forgotten all that it knew, by --amnesia: {changes}");
        let text = format!("{} restarts in {when} and {phrase}.", names.of(*process));
        self.remarks.push(Remark { time: when.now, text });
        Some(phrase)
    }
}
