//! The steps of one process: which input comes when, and which handler gets it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Driver, Input, Life, Node, Outbox, log};
use crate::model::event::{Event, EventKind, Label};
use crate::model::judge::Observation;
use crate::model::plan::Plan;
use crate::model::scenario::Scripted;
use crate::protocol::{
    AnyContext, DropCause, Dropped, DuePacket, LinkKind, Packet, Payload, Port, Request, Route,
    State, panic_text,
};

mod effects;

/// A chain of timers of 0 rounds goes on in the next round after this many, so that the limits
/// are looked at.
const MAX_CHAINED_TIMEOUTS: usize = 1000;

/// The driver at work on one process in one round.
pub(crate) struct Turn<'t, O = Vec<DuePacket>> {
    pub(super) plan: &'t Plan,
    pub(super) driver: &'t mut Driver<O>,
    pub(super) node: &'t mut Node,
    pub(super) state: &'t mut dyn State,
    pub(super) now: u64,
}

impl<O: Outbox> Turn<'_, O> {
    /// All that happens to a process in round 0, before anything else.
    fn boot(&mut self) {
        self.node.has_booted = true;
        while let Some(scripted) = self.node.next_scripted(0) {
            self.step(Input::Scripted(scripted));
        }
        if self.plan.all_start && !self.node.is_paused() {
            self.step(Input::Scripted(Scripted::Start));
        }
    }

    /// What is scripted for this round, then its clients' requests, and then the packets that a pause has held back.
    pub(super) fn follow_script(&mut self) {
        if !self.node.has_booted {
            self.boot();
        }
        while let Some(scripted) = self.node.next_scripted(self.now) {
            self.step(Input::Scripted(scripted));
        }
        while let Some(request) = self.node.extras_mut().and_then(|it| it.requests.pop_front()) {
            self.step(Input::Request(request));
        }
        while let Some(packet) =
            self.node.extras_mut().filter(|it| !it.is_paused).and_then(|it| it.held.pop_front())
        {
            self.driver.effects.counts.released += 1;
            self.step(Input::Receive(packet));
        }
    }

    pub(super) fn fire_timers(&mut self) {
        for _ in 0..self.node.timers().len() + MAX_CHAINED_TIMEOUTS {
            if self.node.is_paused() || !self.node.has_timer_due(self.now) {
                break;
            }
            self.step(Input::Timeout(0));
        }
    }

    pub(crate) fn step(&mut self, input: Input) {
        let is_wakeable = self.plan.features.is_wakeable;
        match input {
            Input::Receive(mut packet) => self.deliver(&mut packet, true),
            Input::Lose(packet) => {
                let dropped = packet.dropped.or(Some(DropCause::Loss));
                self.step(Input::Receive(Packet { dropped, ..packet }));
            }
            _ if self.node.life == Life::Panicked => {}
            Input::Boot => self.boot(),
            Input::Script => {
                if let Some(scripted) = self.node.next_scripted(u64::MAX) {
                    self.step(Input::Scripted(scripted));
                }
            }
            Input::Restart { is_start_due } => {
                if is_start_due {
                    self.node.next_scripted(u64::MAX);
                }
                self.step(Input::Scripted(Scripted::Recover));
                self.step(Input::Scripted(Scripted::Start));
            }
            Input::Request(_) if self.node.is_down() || self.node.is_paused() => {}
            Input::Request(request) => self.serve(request),
            Input::Wait(rounds) => self.node.let_pass(rounds),
            Input::Timeout(place) => self.time_out(place as usize),
            Input::Scripted(Scripted::Start) if self.node.is_down() => {}
            Input::Scripted(Scripted::Start) if is_wakeable && self.node.has_started => {}
            Input::Scripted(scripted) => self.undergo(scripted),
            Input::Copy(packet) => self.copy(packet),
        }
    }

    #[inline(always)]
    pub(super) fn deliver(&mut self, packet: &mut Packet, may_be_cut: bool) {
        if self.node.is_paused() || self.node.life == Life::Panicked {
            return self.hold(packet);
        }
        if may_be_cut && packet.dropped.is_none() {
            packet.dropped = self.plan.network.cut(packet.from, packet.to, self.now);
        }
        if packet.dropped.is_some() || self.node.is_down() {
            return self.drop_packet(packet);
        }
        self.emit(|plan| EventKind::Deliver {
            from: plan.world.id(packet.from),
            number: packet.number,
            message: label(plan, &packet.message, packet.port),
        });
        self.driver.effects.counts.delivered.add(packet.message.kind(), 1);
        self.node.traffic.delivered += 1;
        let (from, message) = (Route { peer: packet.from, port: packet.port }, &mut packet.message);
        if self.node.has_started || !self.plan.features.is_wakeable {
            self.call(|state, cx| state.receive(cx, from, message));
        } else {
            self.call(|state, cx| state.wake(cx, from, message));
        }
    }

    #[cold]
    fn hold(&mut self, packet: &Packet) {
        self.driver.effects.counts.in_flight += 1;
        self.node.agenda().extras().held.push_back(packet.clone());
    }

    #[inline(never)]
    fn drop_packet(&mut self, packet: &Packet) {
        let &Packet { from, to, port, number, dropped, ref message } = packet;
        let (round, kind, cause) = (self.now, message.kind(), dropped.unwrap_or(DropCause::Crash));
        self.emit(|plan| {
            let (from, message) = (plan.world.id(from), label(plan, message, port));
            EventKind::Drop { from, number, cause, message }
        });
        self.driver.effects.counts.count_drop(Dropped { round, to, from, kind, cause });
        self.end_step();
    }

    fn time_out(&mut self, place: usize) {
        let timer = self.node.agenda().timers.remove(place).name;
        self.driver.batch.timeouts += 1;
        self.emit(|_| EventKind::Timeout { timer: format!("{timer:?}") });
        self.call(|state, cx| state.timeout(cx, &timer));
    }

    fn serve(&mut self, request: Request) {
        self.emit(|_| EventKind::Request { request });
        self.driver.batch.observations.push((self.node.index, Observation::Request(request)));
        self.call(|state, cx| state.request(cx, request));
    }

    fn undergo(&mut self, scripted: Scripted) {
        let (event, observation) = match scripted {
            Scripted::Start => {
                self.emit(|_| EventKind::Start);
                return self.call(|state, cx| state.start(cx));
            }
            Scripted::Crash => (EventKind::Crash, Observation::Crash),
            Scripted::Recover => (EventKind::Recover, Observation::Recover),
            Scripted::Pause => (EventKind::Pause, Observation::Pause),
            Scripted::Resume => (EventKind::Resume, Observation::Resume),
        };
        self.emit(|_| event);
        self.driver.batch.observations.push((self.node.index, observation));
        self.node.agenda().extras().is_paused = scripted == Scripted::Pause;
        if scripted == Scripted::Recover {
            self.node.life = Life::Recovered;
        } else if scripted == Scripted::Crash {
            self.node.agenda().timers.clear();
            self.node.agenda().extras().shown.clear();
            let amnesia = self.plan.amnesia;
            (self.node.life, self.node.has_started) = (Life::Down, false);
            return self.guarded(|state, _| state.crash(amnesia));
        }
        self.end_step();
    }

    fn copy(&mut self, packet: Packet) {
        self.emit(|plan| EventKind::Copy {
            number: packet.number,
            message: label(plan, &packet.message, packet.port.opposite()),
        });
        self.driver.effects.counts.duplicated += 1;
        self.driver.outbox.post(self.now, packet);
        self.end_step();
    }

    #[inline(always)]
    fn call(&mut self, handler: impl for<'c> FnOnce(&mut dyn State, &'c mut AnyContext<'c>)) {
        self.node.has_started = true;
        self.guarded(handler);
    }

    /// Runs the protocol's code, carries out its effects, survives a panic in either, and ends the
    /// step. A process that has panicked takes no further step, so nobody sees its half-changed state.
    #[inline(always)]
    fn guarded(&mut self, code: impl for<'c> FnOnce(&mut dyn State, &'c mut AnyContext<'c>)) {
        self.driver.effects.next_number = self.node.traffic.sent;
        let mut cx = AnyContext {
            world: &self.plan.world,
            index: self.node.index,
            round: self.now,
            has_recovered: self.node.life == Life::Recovered,
            is_watched: self.driver.makes_events,
            earlier_choices: self.node.agenda.as_ref().map_or(0, |agenda| agenda.choices),
            choices: 0,
            effects: &mut self.driver.effects,
        };
        let state = &mut *self.state;
        match catch_unwind(AssertUnwindSafe(|| code(state, &mut cx))) {
            Ok(()) if self.driver.effects.queue.is_empty() => {}
            Ok(()) => self.try_effects(),
            Err(payload) => self.give_up(payload),
        }
        let sent = self.driver.effects.next_number - self.node.traffic.sent;
        self.node.traffic.sent += sent;
        self.driver.batch.sent += sent;
        self.driver.batch.in_flight += sent as i64;
        self.driver.work_until_limit_check -= sent as i64;
        self.end_step();
    }

    #[inline(never)]
    fn try_effects(&mut self) {
        if let Some(hook) = &self.plan.scenario.on_step {
            hook(self.node.index, &self.driver.effects.queue);
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.apply_effects())) {
            self.give_up(payload);
        }
    }

    #[cold]
    fn give_up(&mut self, payload: Box<dyn Any + Send>) {
        let text = panic_text(&*payload);
        self.driver.effects.take_back(self.node.index, self.node.traffic.sent);
        self.apply_effects();
        self.emit(|_| EventKind::Panic { text: text.into() });
        self.driver.batch.note_panic((self.node.index, text.into()));
        (self.node.life, self.node.agenda) = (Life::Panicked, None);
    }

    #[inline(always)]
    fn end_step(&mut self) {
        self.driver.batch.steps += 1;
        self.driver.work_until_limit_check -= 1;
        if self.driver.makes_events {
            self.finish_events();
        }
    }

    #[inline(always)]
    fn emit(&mut self, kind: impl FnOnce(&Plan) -> EventKind) {
        if self.driver.makes_events {
            self.record(kind);
        }
    }

    #[cold]
    #[inline(never)]
    fn record(&mut self, kind: impl FnOnce(&Plan) -> EventKind) {
        let process = self.plan.world.id(self.node.index);
        self.add_event(Event { round: self.now, process, kind: kind(self.plan) });
    }

    fn add_event(&mut self, event: Event) {
        if event.kind.begins_step() && log::is_shown(&event, self.plan.scenario.followed) {
            self.driver.step_span = Some(self.driver.spans.enter(event.process, event.round));
        }
        self.driver.step_events.push(event);
    }

    /// Logs the step that has just ended, and adds it to the trace.
    #[cold]
    fn finish_events(&mut self) {
        if let Some(span) = self.driver.step_span.take() {
            self.driver.spans.leave(span);
        }
        if self.driver.keeps_events && self.node.life != Life::Panicked {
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

fn label(plan: &Plan, message: &Payload, port: Port) -> Label {
    Label::of(message, (plan.world.links.kind() == LinkKind::Ring).then_some(port))
}
