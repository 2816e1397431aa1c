//! What the driver keeps about one process.

use super::agenda::{self, Agenda, Extras};
use crate::model::plan::Plan;
use crate::model::scenario::Scripted;
use crate::protocol::{Index, Request, Traffic};

/// All that is kept about a process, besides the protocol's own state. It is aligned so that it
/// never lies across two cache lines.
#[derive(Clone)]
#[repr(align(32))]
pub(crate) struct Node {
    pub(super) index: Index,
    pub(super) status: Status,
    /// Whether it has had its first turn.
    pub(super) has_booted: bool,
    /// Whether the round under way has it among those whose timers it must look at.
    pub(super) is_woken: bool,
    /// Whether a handler has run since the beginning, or since the last crash.
    pub(super) has_started: bool,
    pub(crate) traffic: Traffic,
    /// Boxed, so that the nodes of a large ring without timers or faults stay small.
    pub(super) agenda: Option<Box<Agenda>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Status {
    Up,
    Paused,
    Down,
    Panicked,
}

impl Node {
    pub(crate) fn new(plan: &Plan, index: Index) -> Self {
        let traffic = Traffic::default();
        let mut node = Self {
            index,
            status: Status::Up,
            has_booted: false,
            is_woken: false,
            has_started: false,
            traffic,
            agenda: None,
        };
        if let Some(script) = plan.script.get(&index) {
            node.agenda().extras().script.extend(script);
        }
        node
    }

    pub(crate) fn all(plan: &Plan) -> Vec<Self> {
        (0..plan.world.size()).map(|index| Self::new(plan, index)).collect()
    }

    /// Goes over from one plan to another, which differs from it only in what is still to come.
    pub(crate) fn replan(&mut self, old: &Plan, new: &Plan) {
        let index = self.index;
        if let Some(script) = new.script.get(&index) {
            let followed = old.script.get(&index).map_or(0, Vec::len) - self.script().count();
            self.agenda().extras().script = script.iter().skip(followed).copied().collect();
        }
        if let Some(Agenda { timers, .. }) = self.agenda.as_deref_mut() {
            timers
                .iter_mut()
                .for_each(|it| it.due = new.world.clocks.due(index, it.set_in, it.rounds));
            timers.sort_by_key(|timer| (timer.due, timer.set_in));
        }
    }

    /// Gives it a request, which it takes in its next turn.
    pub(crate) fn hand(&mut self, request: Request) {
        self.agenda().extras().requests.push_back(request);
    }

    pub(crate) fn index(&self) -> Index {
        self.index
    }

    pub(crate) fn has_started(&self) -> bool {
        self.has_started
    }

    pub(crate) fn is_down(&self) -> bool {
        self.status == Status::Down
    }

    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.status == Status::Paused
    }

    /// The running timers, soonest first.
    #[inline]
    pub(crate) fn timers(&self) -> &[agenda::Timer] {
        self.agenda.as_ref().map_or(&[], |agenda| &agenda.timers)
    }

    #[inline]
    pub(super) fn has_timer_due(&self, now: u64) -> bool {
        self.timers().first().is_some_and(|timer| timer.due <= now)
    }

    /// The next round in which it has something to do without being sent anything.
    #[inline]
    pub(crate) fn alarm(&self) -> Option<u64> {
        let agenda = self.agenda.as_ref()?;
        let timer = agenda.timers.first().filter(|_| !self.is_paused()).map(|timer| timer.due);
        match agenda.extras.as_ref().and_then(|extras| extras.script.front()) {
            Some(&(scripted, _)) => Some(timer.map_or(scripted, |timer| timer.min(scripted))),
            None => timer,
        }
    }

    /// What is left of its script.
    pub(crate) fn script(&self) -> impl Iterator<Item = (u64, Scripted)> {
        self.extras().into_iter().flat_map(|extras| extras.script.iter().copied())
    }

    /// Takes the next line of its script, if that is due by `round`.
    #[inline]
    pub(super) fn next_scripted(&mut self, round: u64) -> Option<Scripted> {
        let script = &mut self.extras_mut()?.script;
        script.pop_front_if(|&mut (due, _)| due <= round).map(|(_, scripted)| scripted)
    }

    /// What decides its future besides its state, its timers and its script: no counter, and no time.
    #[cfg(feature = "check")]
    pub(crate) fn essence(&self) -> impl std::hash::Hash {
        let has_recovered = self.agenda.as_ref().is_some_and(|agenda| agenda.has_recovered);
        (self.index, self.status, has_recovered, self.has_started)
    }

    /// Brings all that it has to do this many rounds closer, so that now is always round 0.
    pub(super) fn let_pass(&mut self, rounds: u64) {
        let Some(agenda) = &mut self.agenda else { return };
        let scripted =
            agenda.extras.iter_mut().flat_map(|it| &mut it.script).map(|(round, _)| round);
        for due in scripted.chain(agenda.timers.iter_mut().map(|timer| &mut timer.due)) {
            *due = due.saturating_sub(rounds);
        }
    }

    #[inline]
    pub(super) fn agenda(&mut self) -> &mut Agenda {
        self.agenda.get_or_insert_default()
    }

    #[inline]
    pub(super) fn extras(&self) -> Option<&Extras> {
        self.agenda.as_ref()?.extras.as_deref()
    }

    #[inline]
    pub(super) fn extras_mut(&mut self) -> Option<&mut Extras> {
        self.agenda.as_mut()?.extras.as_deref_mut()
    }
}
