//! What a node keeps only if it has timers, random choices or faults, or if a trace is kept.

use std::collections::{BTreeMap, VecDeque};

use crate::model::scenario::{LinkMemory, Scripted};
use crate::protocol::{Index, LinkKind, Packet, Request, Route, TimerKind, TimerName};

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// Soonest first; those due together, in the order in which they were set.
    pub(super) timers: Vec<Timer>,
    /// These belong to the network, so they outlive a crash. On a ring, by port; else by receiver.
    ring_links: [LinkMemory; 2],
    other_links: BTreeMap<Index, LinkMemory>,
    /// How many random choices its handlers have made, before and after any crash.
    pub(super) choices: u64,
    /// Whether it is up again after a crash.
    pub(super) has_recovered: bool,
    /// Boxed in turn, since on a faulty network every node has an agenda, and few have this.
    pub(super) extras: Option<Box<Extras>>,
}

#[derive(Clone, Default)]
pub(super) struct Extras {
    pub(super) script: VecDeque<(u64, Scripted)>,
    /// What has come during a pause.
    pub(super) held: VecDeque<Packet>,
    /// What clients have handed it for its next turn.
    pub(super) requests: VecDeque<Request>,
    /// The values last written to the trace.
    pub(super) shown: Vec<(&'static str, String)>,
}

#[derive(Clone)]
pub(crate) struct Timer {
    pub(crate) name: TimerName,
    pub(crate) due: u64,
    /// When it was set, and for how long, in case its clock is made to drift.
    pub(crate) set_in: u64,
    pub(super) rounds: u64,
    #[cfg_attr(not(feature = "check"), expect(dead_code, reason = "only a check reads it"))]
    pub(crate) kind: TimerKind,
}

impl Agenda {
    pub(super) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub(super) fn link(&mut self, topology: LinkKind, route: Route) -> &mut LinkMemory {
        match topology {
            LinkKind::Ring => &mut self.ring_links[route.port as usize],
            _ => self.other_links.entry(route.peer).or_default(),
        }
    }

    #[inline]
    pub(super) fn set(&mut self, timer: Timer) {
        let timers = &mut self.timers;
        // A timer that is started again mostly keeps its place, so it is changed where it is.
        let mut place = match timers.iter().position(|other| other.name == timer.name) {
            Some(place) => {
                timers[place] = timer;
                place
            }
            None => {
                timers.push(timer);
                timers.len() - 1
            }
        };
        while place > 0 && timers[place - 1].due > timers[place].due {
            timers.swap(place - 1, place);
            place -= 1;
        }
        while place + 1 < timers.len() && timers[place + 1].due <= timers[place].due {
            timers.swap(place, place + 1);
            place += 1;
        }
    }

    /// Says whether the timer was running.
    #[inline]
    pub(super) fn cancel(&mut self, name: &TimerName) -> bool {
        let place = self.timers.iter().position(|timer| timer.name == *name);
        place.map(|place| self.timers.remove(place)).is_some()
    }
}
