//! The steps of one process: give a handler its input, and then carry out what it asked for.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::agenda::Timer;
use super::{Driver, Input, Life, Node, log};
use crate::event::{Event, EventKind, Label};
use crate::judge::Observation;
use crate::plan::Plan;
use crate::protocol::{
    AnyContext, Choice, DropCause, Effect, LinkKind, Output, Packet, Payload, Port, Route, State,
    panic_text,
};
use crate::report::Dropped;
use crate::scenario::{Arrival, Scripted};

/// A chain of timers of 0 rounds goes on in the next round after this many, so that the limits
/// are looked at.
const MAX_CHAINED_TIMEOUTS: usize = 1000;

/// One process in one round. An engine has it follow its script, then take its packets, and then
/// fire its timers, so that an answer that comes in the last round of a timeout is still in time.
pub(crate) struct Turn<'t, 'a> {
    pub(super) driver: &'t mut Driver<'a>,
    pub(super) node: &'t mut Node,
    pub(super) state: &'t mut dyn State,
    pub(super) now: u64,
}

impl Turn<'_, '_> {
    /// All that happens to a process in round 0, before anything else.
    pub(crate) fn boot(&mut self) {
        while let Some(scripted) = self.node.next_scripted(0) {
            self.step(Input::Scripted(scripted));
        }
        if self.driver.plan.all_start && !self.node.is_paused() {
            self.step(Input::Scripted(Scripted::Start));
        }
    }

    /// What is scripted for this round, and then the packets that a pause has held back.
    pub(crate) fn follow_script(&mut self) {
        while let Some(scripted) = self.node.next_scripted(self.now) {
            self.step(Input::Scripted(scripted));
        }
        while let Some(packet) =
            self.node.extras_mut().filter(|it| !it.is_paused).and_then(|it| it.held.pop_front())
        {
            self.driver.counts.released += 1;
            self.step(Input::Packet(packet));
        }
    }

    pub(crate) fn fire_timers(&mut self) {
        for _ in 0..self.node.timers().len() + MAX_CHAINED_TIMEOUTS {
            if self.node.is_paused()
                || self.node.timers().first().is_none_or(|it| it.due > self.now)
            {
                break;
            }
            self.step(Input::Timeout(0));
        }
    }

    pub(crate) fn step(&mut self, input: Input) {
        let is_wakeable = self.driver.plan.features.is_wakeable;
        match input {
            Input::Packet(mut packet) => self.deliver(&mut packet),
            Input::Timeout(place) => self.guarded(|turn| turn.time_out(place)),
            Input::Scripted(Scripted::Start) if self.node.is_down() => {}
            Input::Scripted(Scripted::Start) if is_wakeable && self.node.has_started => {}
            Input::Scripted(scripted) => self.guarded(|turn| turn.undergo(scripted)),
            Input::Copy(packet) => self.guarded(|turn| turn.copy(packet)),
        }
    }

    #[inline]
    pub(crate) fn deliver(&mut self, packet: &mut Packet) {
        if self.node.is_paused() || self.node.life == Life::Panicked {
            self.driver.counts.in_flight += 1;
            return self.node.agenda().extras().held.push_back(packet.clone());
        }
        self.guarded(|turn| turn.receive(packet));
    }

    /// One step: gives the process its input, carries out the effects, and survives a panic in either.
    #[inline]
    fn guarded(&mut self, give_input: impl FnOnce(&mut Self)) {
        if self.node.life == Life::Panicked {
            return;
        }
        self.driver.batch.steps += 1;
        let first_event = self.driver.batch.events.len();
        // A process that has panicked takes no further step, so nobody sees its half-changed state.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            give_input(self);
            self.apply_effects();
            if self.driver.keeps_events {
                self.show();
            }
        }));
        if let Err(payload) = outcome {
            self.give_up(&*payload);
        }
        if self.driver.makes_events {
            log::step(&self.driver.batch.events[first_event..]);
            if !self.driver.keeps_events {
                self.driver.batch.events.clear();
            }
        }
    }

    #[inline]
    fn receive(&mut self, packet: &mut Packet) {
        let Packet { from, to, port, dropped, number, ref mut message } = *packet;
        let (plan, (kind, _)) = (self.driver.plan, message.kind_and_phase());
        let dropped = dropped
            .or_else(|| plan.network.outage(from, to, self.now))
            .or_else(|| self.node.is_down().then_some(DropCause::Crash));
        self.emit(|| {
            let (from, message) = (plan.world.id(from), label(plan, message, port));
            match dropped {
                Some(cause) => EventKind::Drop { from, number, cause, message },
                None => EventKind::Deliver { from, number, message },
            }
        });
        if let Some(cause) = dropped {
            return self.driver.counts.count_drop(Dropped {
                round: self.now,
                to,
                from,
                kind,
                cause,
            });
        }
        self.driver.counts.delivered.add(kind, 1);
        self.node.traffic.delivered += 1;
        let from = Route { peer: from, port };
        if plan.features.is_wakeable && !self.node.has_started {
            self.call(|state, cx| state.wake(cx, from, message));
        } else {
            self.call(|state, cx| state.receive(cx, from, message));
        }
    }

    fn time_out(&mut self, place: usize) {
        let timer = self.node.agenda().timers.remove(place).name;
        self.driver.batch.timeouts += 1;
        self.emit(|| EventKind::Timeout { timer: format!("{timer:?}") });
        self.call(|state, cx| state.timeout(cx, &timer));
    }

    fn undergo(&mut self, scripted: Scripted) {
        let (event, observation) = match scripted {
            Scripted::Start => {
                self.emit(|| EventKind::Start);
                return self.call(|state, cx| state.start(cx));
            }
            Scripted::Crash => (EventKind::Crash, Observation::Crash),
            Scripted::Recover => (EventKind::Recover, Observation::Recover),
            Scripted::Pause => (EventKind::Pause, Observation::Pause),
            Scripted::Resume => (EventKind::Resume, Observation::Resume),
        };
        self.emit(|| event);
        self.driver.batch.observations.push((self.node.index, observation));
        self.node.agenda().extras().is_paused = scripted == Scripted::Pause;
        if scripted == Scripted::Recover {
            self.node.life = Life::Recovered;
        } else if scripted == Scripted::Crash {
            (self.node.life, self.node.has_started) = (Life::Down, false);
            self.node.agenda().timers.clear();
            self.node.agenda().extras().shown.clear();
            self.state.crash(self.driver.plan.amnesia);
        }
    }

    fn copy(&mut self, packet: Packet) {
        let (plan, Packet { number, port, .. }) = (self.driver.plan, &packet);
        self.emit(|| EventKind::Copy {
            number: *number,
            message: label(plan, &packet.message, port.opposite()),
        });
        self.driver.counts.duplicated += 1;
        self.driver.outbox.push((self.now, packet));
    }

    #[inline]
    fn call(&mut self, handler: impl for<'c> FnOnce(&mut dyn State, &'c mut AnyContext<'c>)) {
        self.node.has_started = true;
        let mut cx = AnyContext {
            world: &self.driver.plan.world,
            index: self.node.index,
            round: self.now,
            has_recovered: self.node.life == Life::Recovered,
            is_watched: self.driver.makes_events,
            earlier_choices: self.node.agenda.as_ref().map_or(0, |agenda| agenda.choices),
            dictated: self.driver.dictation.as_ref().map(|dictation| &dictation.given[..]),
            choices: 0,
            effects: &mut self.driver.effects,
        };
        handler(self.state, &mut cx);
    }

    #[inline]
    fn apply_effects(&mut self) {
        while let Some(effect) = self.driver.effects.pop_front() {
            self.apply(effect);
        }
    }

    #[inline(always)]
    fn apply(&mut self, effect: Effect) {
        let Plan { world, on_output, .. } = self.driver.plan;
        match effect {
            Effect::Send(route, message) => self.send(route, message),
            Effect::SetTimer(name, rounds, kind) => {
                self.emit(|| EventKind::SetTimer { timer: format!("{name:?}"), rounds });
                let due = world.clocks.due(self.node.index, self.now, rounds);
                self.node.agenda().set(Timer { name, due, kind });
            }
            Effect::CancelTimer(name) => {
                if self.node.agenda().cancel(&name) {
                    self.emit(|| EventKind::CancelTimer { timer: format!("{name:?}") });
                }
            }
            Effect::Note(text) => self.emit(|| EventKind::Note { text: text.into() }),
            Effect::Mark(mark) => self.emit(|| EventKind::Mark { mark }),
            Effect::Choice(choice @ Choice { least, most, value }) => {
                self.emit(|| EventKind::Draw { least, most, value });
                match &mut self.driver.dictation {
                    Some(dictation) => dictation.made.push(choice),
                    None => self.node.agenda().choices += 1,
                }
            }
            Effect::Output(output) => {
                self.emit(|| EventKind::Output { output });
                let Driver { counts, batch, .. } = self.driver;
                match output {
                    Output::Phase(phase) => counts.phase(phase).candidates += 1,
                    _ => batch.observations.push((self.node.index, Observation::Output(output))),
                }
                if let Some(hook) = on_output {
                    hook(world.id(self.node.index), output);
                }
            }
        }
    }

    /// Counts a message, and puts it on its link.
    #[inline]
    fn send(&mut self, route: Route, message: Payload) {
        let (plan, (kind, phase)) = (self.driver.plan, message.kind_and_phase());
        let Plan { world, network, .. } = plan;
        let (from, number, Route { peer: to, port }) =
            (self.node.index, self.node.traffic.sent, route);
        self.emit(|| EventKind::Send {
            to: world.id(to),
            number,
            message: label(plan, &message, port.opposite()),
        });
        self.driver.counts.sent.add(kind, 1);
        if let Some(phase) = phase {
            self.driver.counts.phase(phase).messages += 1;
        }
        self.driver.batch.sent += 1;
        self.node.traffic.sent += 1;

        let (arrival, duplicate) = if network.varies {
            let link = self.node.agenda().link(world.links.kind(), route);
            network.carry(world, (from, route), link, self.now)
        } else {
            let due = self.now.saturating_add(*network.delay.start());
            (Arrival { due, dropped: network.outage(from, to, self.now) }, None)
        };
        let timed = |Arrival { due, dropped }, message| {
            (due, Packet { from, to, port, dropped, number, message })
        };
        let (_, packet) = self.driver.outbox.push_mut(timed(arrival, message));
        if let Some(arrival) = duplicate {
            let copy = timed(arrival, packet.message.clone());
            self.driver.outbox.push(copy);
            self.emit(|| EventKind::Duplicate { number });
            self.driver.counts.duplicated += 1;
        }
    }

    /// Records the process's named values, if any has changed. Only a recorded run asks for them,
    /// so a panic in `show` must not change the verdict.
    #[cold]
    fn show(&mut self) {
        let values = catch_unwind(AssertUnwindSafe(|| self.state.show()))
            .unwrap_or_else(|payload| vec![("panicked", panic_text(&*payload).into())]);
        if values != self.node.extras().map_or(&[][..], |extras| &extras.shown) {
            self.emit(|| EventKind::State {
                values: values.iter().map(|(name, text)| ((*name).into(), text.clone())).collect(),
            });
            self.node.agenda().extras().shown = values;
        }
    }

    #[cold]
    fn give_up(&mut self, payload: &(dyn Any + Send)) {
        let text = panic_text(payload);
        // Nothing that it asked for happens, but a replay needs the random choices that led here.
        self.driver.effects.retain(|effect| matches!(effect, Effect::Choice(_)));
        self.apply_effects();
        self.emit(|| EventKind::Panic { text: text.into() });
        self.driver.batch.note_panic((self.node.index, text.into()));
        (self.node.life, self.node.agenda) = (Life::Panicked, None);
    }

    #[inline(always)]
    fn emit(&mut self, kind: impl FnOnce() -> EventKind) {
        if self.driver.makes_events {
            std::hint::cold_path();
            self.record(kind());
        }
    }

    #[cold]
    fn record(&mut self, kind: EventKind) {
        let process = self.driver.plan.world.id(self.node.index);
        self.driver.batch.events.push((self.node.index, Event { round: self.now, process, kind }));
    }
}

fn label(plan: &Plan, message: &Payload, port: Port) -> Label {
    Label::of(message, (plan.world.links.kind() == LinkKind::Ring).then_some(port))
}
