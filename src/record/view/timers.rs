//! The timers of a run in rounds: when each is due, and how late a pause makes it.

use std::collections::HashMap;

use super::timeline::{Pause, Period, Timer};
use crate::model::event::EventKind;
use crate::model::scenario::{Clock, script};
use crate::protocol::{Clocks, Index, World};
use crate::record::trace::Header;

pub(super) struct Timers {
    /// Where time counts steps there are none, and no timer is due at any particular moment.
    clocks: Option<Clocks>,
    /// By index, in the order in which they were set.
    pub(super) all: Vec<Vec<Timer>>,
    /// By index and name: the place in `all` of each that is running.
    running: Vec<HashMap<String, usize>>,
}

impl Timers {
    pub(super) fn new(header: &Header, world: &World) -> Self {
        let has_rounds = header.clock() == Clock::Rounds;
        Self {
            clocks: script::clocks(&header.scenario, world).ok().filter(|_| has_rounds),
            all: world.ids.iter().map(|_| Vec::new()).collect(),
            running: vec![HashMap::new(); world.ids.len()],
        }
    }

    /// If the event is a timeout, returns its timer.
    pub(super) fn hear(&mut self, now: u64, index: usize, kind: &EventKind) -> Option<&Timer> {
        let (clocks, all, running) =
            (self.clocks.as_ref()?, &mut self.all[index], &mut self.running[index]);
        let stopped = match kind {
            EventKind::SetTimer { timer, rounds } => {
                let (due, period) =
                    (clocks.due(index as Index, now, *rounds), Period { from: now, until: None });
                all.push(Timer { period, name: timer.clone(), due });
                running.insert(timer.clone(), all.len() - 1)
            }
            EventKind::CancelTimer { timer } | EventKind::Timeout { timer } => {
                running.remove(timer)
            }
            EventKind::Crash => {
                running.drain().for_each(|(_, place)| all[place].period.until = Some(now));
                None
            }
            _ => None,
        };
        let timer = &mut all[stopped?];
        timer.period.until = Some(now);
        matches!(kind, EventKind::Timeout { .. }).then_some(timer)
    }

    /// Those that fall due during a pause, before the time `end`.
    pub(super) fn overdue(&self, pause: &Pause, end: u64) -> impl Iterator<Item = &Timer> {
        let held = pause.period.from..pause.period.until.unwrap_or(end);
        let is_running_then = |it: &Timer| it.period.until.is_none_or(|until| until > it.due);
        self.all[pause.index].iter().filter(move |it| held.contains(&it.due) && is_running_then(it))
    }
}
