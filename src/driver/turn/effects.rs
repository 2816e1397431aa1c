//! Carrying out what a handler has asked for.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Turn;
use super::events::label;
use crate::driver::Driver;
use crate::driver::agenda::Timer;
use crate::model::event::EventKind;
use crate::model::judge::Observation;
use crate::model::plan::Plan;
use crate::model::scenario::Arrival;
use crate::protocol::{Choice, Effect, Output, Packet, Route};

impl Turn<'_> {
    /// This runs the protocol's code too, such as that which compares its timers.
    #[inline(never)]
    pub(super) fn try_effects(&mut self) {
        if let Some(hook) = &self.plan.scenario.on_step {
            hook(self.node.index, &self.driver.effects.queue);
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.apply_effects())) {
            self.stop_after_panic(payload);
        }
    }

    #[inline]
    pub(super) fn apply_effects(&mut self) {
        self.driver.effects.choices_in_queue = 0;
        while let Some(effect) = self.driver.effects.queue.pop_front() {
            self.apply(effect);
        }
    }

    #[inline(always)]
    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Send(packet) => self.send(packet),
            Effect::SetTimer(name, rounds, kind) => {
                self.emit(|_| EventKind::SetTimer { timer: format!("{name:?}"), rounds });
                let due = self.plan.world.clocks.due(self.node.index, self.now(), rounds);
                let set_in = self.now();
                self.node.agenda().set(Timer { name, due, kind, set_in, rounds });
            }
            Effect::CancelTimer(name) => {
                if self.node.agenda().cancel(&name) {
                    self.emit(|_| EventKind::CancelTimer { timer: format!("{name:?}") });
                }
            }
            Effect::Note(text) => self.emit(|_| EventKind::Note { text: text.into() }),
            Effect::Mark(mark) => self.emit(|_| EventKind::Mark { mark }),
            Effect::Choice(choice) => self.count_choice(choice),
            Effect::Output(output) => self.output(output),
            Effect::Record(record) => {
                self.emit(|_| EventKind::Record { value: record.json() });
                self.state.record(record);
            }
        }
    }

    fn count_choice(&mut self, choice @ Choice { least, most, value }: Choice) {
        self.emit(move |_| EventKind::Draw { least, most, value });
        match self.driver.effects.given_choices {
            Some(_) => self.driver.choices_made.push(choice),
            None => self.node.agenda().choices += 1,
        }
    }

    #[inline(never)]
    fn output(&mut self, output: Output) {
        self.emit(|_| EventKind::Output { output });
        let Driver { effects, batch, .. } = self.driver;
        if let Output::Phase(phase) = output {
            effects.counts.phase(phase).candidates += 1;
        }
        // No judge cares about phases, but the program that holds a live ring hears of every output.
        if self.plan.scenario.is_live || !matches!(output, Output::Phase(_)) {
            batch.observations.push((self.node.index, Observation::Output(output)));
        }
        if let Some(hook) = &self.plan.scenario.on_output {
            hook(self.plan.world.id(self.node.index), output);
        }
    }

    /// Puts a packet on its link, which may delay, lose or copy it.
    #[inline(never)]
    fn send(&mut self, packet: Packet) {
        let Plan { world, network, .. } = self.plan;
        let Packet { from, to, port, number, .. } = packet;
        let now = self.now();
        let event = |plan: &Plan| {
            let message = label(plan, &packet.message, port.opposite());
            EventKind::Send { to: world.id(to), number, message }
        };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.emit(event))) {
            // The message cannot be printed. It must be there to be taken back with the others.
            self.driver.effects.queue.push_front(Effect::Send(packet));
            resume_unwind(payload);
        }
        if !network.varies {
            let due = network.usual_due(now);
            return self.post(Arrival { due, dropped: network.cut(from, to, now) }, packet);
        }
        let route = Route { peer: to, port };
        let link = self.node.agenda().link(world.links.kind(), route);
        let (latest, counts) = (link.latest_arrival, &mut self.driver.effects.counts);
        let (arrival, duplicate) = network.carry(world, (from, route), link, now);
        counts.has_slow |= arrival.due - now > *network.delay.end();
        counts.has_overtaking |= arrival.due < latest;
        self.post(arrival, packet);
        // The original has left by now, so a `Clone` that panics loses nothing.
        if let (Some(arrival), Some((_, original))) = (duplicate, self.driver.outbox.last()) {
            self.post(arrival, original.clone());
            self.emit(|_| EventKind::Duplicate { number });
            self.driver.effects.counts.duplicated += 1;
            self.driver.batch.arrived -= 1;
        }
    }

    fn post(&mut self, Arrival { due, dropped }: Arrival, packet: Packet) {
        self.driver.outbox.push((due, Packet { dropped, ..packet }));
    }
}
