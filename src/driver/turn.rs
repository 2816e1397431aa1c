//! The steps of one process: which input comes when, and which handler gets it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Driver, Input, Node, Status};
use crate::model::event::EventKind;
use crate::model::judge::Observation;
use crate::model::plan::Plan;
use crate::model::scenario::Scripted;
use crate::protocol::{Actor, AnyContext, DropCause, Dropped, Packet, Request, State, panic_text};
use events::label;

mod effects;
mod events;

/// A chain of timers of 0 rounds goes on in the next round after this many, so that the limits
/// are looked at.
const MAX_CHAINED_TIMEOUTS: usize = 1000;

/// The driver at work on one process, for some or all of the steps of its turn.
pub(super) struct Turn<'t> {
    pub(super) plan: &'t Plan,
    pub(super) driver: &'t mut Driver,
    pub(super) node: &'t mut Node,
    pub(super) state: &'t mut dyn State,
}

impl Turn<'_> {
    #[inline]
    fn now(&self) -> u64 {
        self.driver.effects.round
    }

    /// For a call that most steps do not make. Lending the turn itself would keep it in memory and
    /// not in registers, which costs every step.
    #[inline(always)]
    fn aside(&mut self) -> Turn<'_> {
        Turn { plan: self.plan, driver: self.driver, node: self.node, state: self.state }
    }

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
        while let Some(scripted) = self.node.next_scripted(self.now()) {
            self.step(Input::Scripted(scripted));
        }
        while let Some(request) = self.node.extras_mut().and_then(|it| it.requests.pop_front()) {
            self.step(Input::Request(request));
        }
        while !self.node.is_paused()
            && let Some(packet) = self.node.extras_mut().and_then(|it| it.held.pop_front())
        {
            self.driver.effects.counts.released += 1;
            self.step(Input::Receive(packet));
        }
    }

    pub(super) fn fire_timers(&mut self) {
        for _ in 0..self.node.timers().len() + MAX_CHAINED_TIMEOUTS {
            if self.node.is_paused() || !self.node.has_timer_due(self.now()) {
                break;
            }
            self.time_out(0);
        }
    }

    pub(super) fn step(&mut self, input: Input) {
        let is_wakeable = self.plan.features.is_wakeable;
        match input {
            Input::Receive(mut packet) => self.deliver(&mut packet),
            Input::Lose(packet) => {
                let dropped = packet.dropped.or(Some(DropCause::Loss));
                self.step(Input::Receive(Packet { dropped, ..packet }));
            }
            _ if self.node.status == Status::Panicked => {}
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
    pub(super) fn deliver(&mut self, packet: &mut Packet) {
        let is_routine = self.driver.effects.is_plain_round
            && self.node.status == Status::Up
            && packet.dropped.is_none();
        if !is_routine && !self.aside().admit(packet) {
            return;
        }
        self.node.traffic.delivered += 1;
        if self.node.has_started {
            self.guarded(|state, cx| state.receive(cx, packet));
        } else {
            self.aside().deliver_first(packet);
        }
    }

    /// To a process that has not started.
    #[inline(never)]
    fn deliver_first(&mut self, packet: &mut Packet) {
        let is_wakeable = self.plan.features.is_wakeable;
        self.call(|state, cx| match is_wakeable {
            true => state.wake(cx, packet),
            false => state.receive(cx, packet),
        });
    }

    /// Says whether a packet can be delivered. If not, it is held or dropped.
    #[inline(never)]
    fn admit(&mut self, packet: &mut Packet) -> bool {
        if matches!(self.node.status, Status::Paused | Status::Panicked) {
            self.driver.effects.counts.in_flight += 1;
            let message = packet.message.take_out();
            self.node.agenda().extras().held.push_back(Packet { message, ..*packet });
            return false;
        }
        let cause = packet
            .dropped
            .or_else(|| self.plan.network.cut(packet.from, packet.to, self.now()))
            .or(self.node.is_down().then_some(DropCause::Crash));
        match cause {
            Some(cause) => self.drop_packet(packet, cause),
            None => self.emit(move |plan| EventKind::Deliver {
                from: plan.world.id(packet.from),
                number: packet.number,
                message: label(plan, &packet.message, packet.port),
            }),
        }
        cause.is_none()
    }

    #[inline(never)]
    fn drop_packet(&mut self, packet: &Packet, cause: DropCause) {
        let &Packet { from, to, port, number, ref message, .. } = packet;
        let (round, kind) = (self.now(), message.kind());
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
        match (scripted, self.node.status) {
            (Scripted::Crash, _) => return self.crash(),
            (Scripted::Recover, _) => {
                (self.node.status, self.node.agenda().has_recovered) = (Status::Up, true);
            }
            (Scripted::Pause, Status::Up) => self.node.status = Status::Paused,
            (Scripted::Resume, Status::Paused) => self.node.status = Status::Up,
            _ => {}
        }
        self.end_step();
    }

    fn crash(&mut self) {
        let agenda = self.node.agenda();
        agenda.timers.clear();
        agenda.extras().shown.clear();
        agenda.has_recovered = false;
        (self.node.status, self.node.has_started) = (Status::Down, false);
        let amnesia = self.plan.amnesia;
        self.guarded(|state, _| state.crash(amnesia));
    }

    fn copy(&mut self, packet: Packet) {
        self.emit(|plan| EventKind::Copy {
            number: packet.number,
            message: label(plan, &packet.message, packet.port.opposite()),
        });
        self.driver.effects.counts.duplicated += 1;
        self.driver.outbox.push((self.now(), packet));
        self.end_step();
    }

    /// A process has started once any of its handlers has been called.
    #[inline(always)]
    fn call(&mut self, handler: impl FnOnce(&mut dyn State, AnyContext<'_>)) {
        self.node.has_started = true;
        self.guarded(handler);
    }

    /// Runs the protocol's code, carries out its effects, survives a panic in either, and ends the
    /// step. A process that has panicked takes no further step, since its state may be half changed.
    #[inline(always)]
    fn guarded(&mut self, code: impl FnOnce(&mut dyn State, AnyContext<'_>)) {
        let (has_recovered, earlier_choices) =
            self.node.agenda.as_ref().map_or((false, 0), |it| (it.has_recovered, it.choices));
        let (index, sent) = (self.node.index, self.node.traffic.sent);
        self.driver.effects.actor = Actor { index, has_recovered, sent, earlier_choices };
        let cx = AnyContext { world: &self.plan.world, effects: &mut self.driver.effects };
        let state = &mut *self.state;
        match catch_unwind(AssertUnwindSafe(|| code(state, cx))) {
            Ok(()) if self.driver.effects.queue.is_empty() => {}
            Ok(()) => self.aside().try_effects(),
            Err(payload) => self.aside().stop_after_panic(payload),
        }
        let sent = self.driver.effects.actor.sent - self.node.traffic.sent;
        self.node.traffic.sent += sent;
        self.driver.batch.sent += sent;
        self.driver.work_until_limit_check -= sent as i64;
        self.end_step();
    }

    #[cold]
    fn stop_after_panic(&mut self, payload: Box<dyn Any + Send>) {
        let text = panic_text(&*payload);
        self.driver.effects.take_back(self.node.traffic.sent);
        self.apply_effects();
        self.emit(|_| EventKind::Panic { text: text.into() });
        self.driver.batch.note_panic((self.node.index, text.into()));
        (self.node.status, self.node.agenda) = (Status::Panicked, None);
    }

    #[inline(always)]
    fn end_step(&mut self) {
        self.driver.batch.steps += 1;
        self.driver.work_until_limit_check -= 1;
        if self.driver.effects.is_watched {
            self.aside().finish_events();
        }
    }
}
