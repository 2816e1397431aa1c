//! The events of a step, for the trace and the log. They are made only if one of those is kept.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Turn;
use crate::driver::{Driver, Status, log};
use crate::model::event::{Event, EventKind, Label};
use crate::model::plan::Plan;
use crate::protocol::{LinkKind, Payload, Port, panic_text};

impl Turn<'_> {
    #[inline(always)]
    pub(super) fn emit(&mut self, kind: impl FnOnce(&Plan) -> EventKind) {
        if self.driver.effects.is_watched {
            self.aside().record(kind);
        }
    }

    #[cold]
    #[inline(never)]
    fn record(&mut self, kind: impl FnOnce(&Plan) -> EventKind) {
        let process = self.plan.world.id(self.node.index);
        self.add_event(Event { round: self.now(), process, kind: kind(self.plan) });
    }

    fn add_event(&mut self, event: Event) {
        if event.kind.begins_step() && log::is_shown(&event, self.plan.scenario.followed) {
            self.driver.step_span = Some(self.driver.spans.enter(event.process, event.round));
        }
        self.driver.step_events.push(event);
    }

    /// Logs the step that has just ended, and adds it to the trace.
    #[cold]
    pub(super) fn finish_events(&mut self) {
        if let Some(span) = self.driver.step_span.take() {
            self.driver.spans.leave(span);
        }
        if self.driver.keeps_events && self.node.status != Status::Panicked {
            self.show();
        }
        let Driver { step_events, batch, keeps_events, .. } = self.driver;
        log::step(step_events, self.plan.scenario.followed);
        let kept = step_events.drain(..).filter(|_| *keeps_events);
        batch.events.extend(kept.map(|event| (self.node.index, event)));
    }

    /// Records the process's named values, if any has changed. Only a recorded run asks for them,
    /// so a panic in `show` must not change the verdict.
    fn show(&mut self) {
        // What amnesia has taken can be seen only before the start handler changes the state again.
        let has_forgotten = self.plan.amnesia
            && self.driver.step_events.first().is_some_and(|it| it.kind == EventKind::Recover);
        let show = || match has_forgotten {
            true => self.state.show_new(self.plan.world.id(self.node.index)),
            false => self.state.show(),
        };
        let values = catch_unwind(AssertUnwindSafe(show))
            .unwrap_or_else(|payload| vec![("panicked", panic_text(&*payload).into())]);
        if values != self.node.extras().map_or(&[][..], |extras| &extras.shown) {
            self.record(|_| EventKind::State {
                values: values.iter().map(|(name, text)| ((*name).into(), text.clone())).collect(),
            });
            self.node.agenda().extras().shown = values;
        }
    }
}

pub(super) fn label(plan: &Plan, message: &Payload, port: Port) -> Label {
    Label::of(message, (plan.world.links.kind() == LinkKind::Ring).then_some(port))
}
