//! One step of one node: call the handler, apply the faults, count, and describe what happened.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::agenda::Timer;
use super::{Factory, Input, Letter, Life, Node, Post, log};
use crate::event::{DropCause, Event, Label, What};
use crate::protocol::{Context, Effect, Message, Output, Port, Protocol, Route, Seat, Wiring};
use crate::report::{Dropped, Fact, Tally};
use crate::scenario::{Happening, Plan};

/// A chain of timers of 0 rounds goes on in the next round after this many, so that the limits
/// are looked at.
const MAX_CHAINED_TIMEOUTS: usize = 1000;

/// The message that a handler sent before doing anything else: see `Context::first_send`.
type FirstSend<P> = Option<(Route, <P as Protocol>::Message)>;

/// Steps nodes. Each thread has its own.
pub(crate) struct Driver<'a, P: Protocol> {
    plan: &'a Plan,
    factory: Factory<'a, P>,
    keeps_events: bool,
    /// Events are made for a trace or for the log, and otherwise cost nothing.
    makes_events: bool,
    effects: Vec<Effect<P>>,
    pub(crate) news: News,
    pub(crate) tally: Tally,
}

/// What has happened since the [`Ledger`](super::Ledger) was last told.
#[derive(Default)]
pub(crate) struct News {
    pub(crate) facts: Vec<(Seat, Fact)>,
    pub(crate) events: Vec<(Seat, Event)>,
    pub(crate) panic: Option<(Seat, String)>,
    pub(super) sent: u64,
    pub(super) timeouts: u64,
    pub(super) steps: u64,
}

impl<'a, P: Protocol> Driver<'a, P> {
    pub(crate) fn new(plan: &'a Plan, factory: Factory<'a, P>, keeps_events: bool) -> Self {
        let makes_events = keeps_events || log::wants_steps();
        let (effects, news, tally) = Default::default();
        Self { plan, factory, keeps_events, makes_events, effects, news, tally }
    }

    /// Whether there are no events to make and no faults. Then `PLAIN` may be true, and a step is
    /// compiled without them: their mere presence keeps its values out of registers.
    pub(crate) fn is_plain(&self) -> bool {
        !self.makes_events && self.plan.network.is_perfect && self.plan.script.is_empty()
    }

    /// The beginning of a node's first turn.
    pub(crate) fn boot(&mut self, node: &mut Node<P>, now: u64, post: Post<'_, P::Message>) {
        while let Some(happening) = node.next_scripted(0) {
            self.step(node, now, Input::Scripted(happening), post);
        }
        if !P::INITIATED {
            self.step(node, now, Input::Scripted(Happening::Start), post);
        }
    }

    /// The beginning of a turn: crashes, recoveries and starts. Letters come next.
    pub(crate) fn follow_script(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        post: Post<'_, P::Message>,
    ) {
        while let Some(happening) = node.next_scripted(now) {
            self.step(node, now, Input::Scripted(happening), post);
        }
    }

    /// The end of a turn, so that an answer that comes in the last round is still in time.
    pub(crate) fn fire_timers(&mut self, node: &mut Node<P>, now: u64, post: Post<'_, P::Message>) {
        for _ in 0..node.timers().len() + MAX_CHAINED_TIMEOUTS {
            if node.timers().first().is_none_or(|timer| timer.due > now) {
                break;
            }
            self.step(node, now, Input::Timeout(0), post);
        }
    }

    pub(crate) fn step(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        input: Input<P>,
        post: Post<'_, P::Message>,
    ) {
        match input {
            Input::Letter(letter) => self.deliver::<false>(node, now, letter, post),
            Input::Scripted(Happening::Start) if node.life == Life::Down => {}
            Input::Scripted(happening) => {
                self.act(node, now, post, &mut |driver, node| driver.happen(node, now, happening))
            }
            Input::Timeout(place) => self.act(node, now, post, &mut |driver, node| {
                let timer = node.agenda().timers.remove(place).name;
                driver.news.timeouts += 1;
                driver.emit(node, now, || What::Timeout { timer: format!("{timer:?}") });
                driver.call::<false>(node, |process, cx| process.timeout(cx, timer))
            }),
        }
    }

    /// The step for a letter, in a form that the simulator's inner loop can inline.
    #[inline]
    pub(crate) fn deliver<const PLAIN: bool>(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        letter: Letter<P::Message>,
        post: &mut (impl FnMut(u64, Letter<P::Message>) + ?Sized),
    ) {
        if node.life == Life::Panicked {
            self.tally.in_flight += 1;
        }
        self.guarded::<PLAIN>(node, now, post, |driver, node| {
            driver.arrive::<PLAIN>(node, now, letter)
        });
    }

    /// One copy of `guarded` for all the rarer steps, which keeps compile times down.
    fn act(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        post: Post<'_, P::Message>,
        input: &mut dyn FnMut(&mut Self, &mut Node<P>) -> FirstSend<P>,
    ) {
        self.guarded::<false>(node, now, post, input);
    }

    /// Gives the node its input, carries out the effects, and survives a panic in either.
    #[inline]
    fn guarded<const PLAIN: bool>(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        post: &mut (impl FnMut(u64, Letter<P::Message>) + ?Sized),
        input: impl FnOnce(&mut Self, &mut Node<P>) -> FirstSend<P>,
    ) {
        if node.life == Life::Panicked {
            return;
        }
        self.news.steps += 1;
        let first_event = self.news.events.len();
        // A node that panicked is never stepped again, so nobody sees its half-changed state.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if let Some((route, message)) = input(self, node) {
                self.send::<PLAIN>(node, now, route, message, post);
            }
            if !self.effects.is_empty() {
                self.apply_all(node, now, post);
            }
        }));
        if let Err(payload) = outcome {
            self.give_up(node, now, payload.as_ref());
        }
        if !PLAIN && self.makes_events {
            log::step(&self.news.events[first_event..]);
            if !self.keeps_events {
                self.news.events.clear();
            }
        }
    }

    fn happen(&mut self, node: &mut Node<P>, now: u64, happening: Happening) -> FirstSend<P> {
        match happening {
            Happening::Start => {
                self.emit(node, now, || What::Start);
                return self.call::<false>(node, P::start);
            }
            Happening::Crash => {
                self.emit(node, now, || What::Crash);
                self.news.facts.push((node.seat, Fact::Crash));
                node.life = Life::Down;
                node.state = None;
                node.agenda().timers.clear();
            }
            Happening::Recover => {
                self.emit(node, now, || What::Recover);
                self.news.facts.push((node.seat, Fact::Recover));
                node.life = Life::Recovered;
            }
        }
        None
    }

    #[inline]
    fn arrive<const PLAIN: bool>(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        letter: Letter<P::Message>,
    ) -> FirstSend<P> {
        let Letter { from, to, port, doom, number, message } = letter;
        let Plan { world, network, .. } = self.plan;
        let kind = message.kind();
        if !PLAIN {
            let doom = doom
                .or_else(|| network.is_cut(from, to, now).then_some(DropCause::Partition))
                .or_else(|| (node.life == Life::Down).then_some(DropCause::Crash));
            self.emit(node, now, || {
                let (from, message) = (world.id(from), label::<P>(&message, port));
                match doom {
                    Some(cause) => What::Drop { from, number, cause, message },
                    None => What::Deliver { from, number, message },
                }
            });
            if let Some(cause) = doom {
                self.tally.count_drop(Dropped { round: now, to, from, kind, cause });
                return None;
            }
        }
        self.tally.kind(kind).delivered += 1;
        node.traffic.delivered += 1;
        let source = P::Topology::source(world, from, port);
        self.call::<PLAIN>(node, |process, cx| process.receive(cx, source, message))
    }

    #[inline]
    fn call<const PLAIN: bool>(
        &mut self,
        node: &mut Node<P>,
        handler: impl FnOnce(&mut P, &mut Context<'_, P>),
    ) -> FirstSend<P> {
        let (world, seat) = (&self.plan.world, node.seat);
        let process = node.state.get_or_insert_with(|| (self.factory)(world.id(seat)));
        let (recovered, wants_notes) = (node.life == Life::Recovered, !PLAIN && self.makes_events);
        let effects = &mut self.effects;
        let mut cx = Context { world, seat, recovered, wants_notes, first_send: None, effects };
        handler(process, &mut cx);
        cx.first_send
    }

    #[inline]
    fn send<const PLAIN: bool>(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        route: Route,
        message: P::Message,
        post: &mut (impl FnMut(u64, Letter<P::Message>) + ?Sized),
    ) {
        let Plan { world, network, .. } = self.plan;
        let (from, number, Route { to, port }) = (node.seat, node.traffic.sent, route);
        if !PLAIN {
            self.emit(node, now, || What::Send {
                to: world.id(to),
                number,
                message: label::<P>(&message, port.opposite()),
            });
        }
        if let Some(phase) = message.phase() {
            self.tally.phase(phase).messages += 1;
        }
        self.tally.kind(message.kind()).sent += 1;
        self.news.sent += 1;
        node.traffic.sent += 1;

        let letter = Letter { from, to, port, doom: None, number, message };
        if PLAIN || network.is_perfect {
            return post(now.saturating_add(*network.delay.start()), letter);
        }
        self.send_unreliably(node, now, letter, &mut |due, letter| post(due, letter));
    }

    fn send_unreliably(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        letter: Letter<P::Message>,
        post: Post<'_, P::Message>,
    ) {
        let Letter { from, to, port, number, .. } = letter;
        let link = node.agenda().links.entry((to, port)).or_default();
        let (fate, duplicate) =
            self.plan.network.carry(&self.plan.world, (from, Route { to, port }), link, now);
        let copy = duplicate.map(|fate| (fate.due, Letter { doom: fate.doom, ..letter.clone() }));
        post(fate.due, Letter { doom: fate.doom, ..letter });
        if let Some((due, copy)) = copy {
            self.emit(node, now, || What::Duplicate { number });
            self.tally.duplicated += 1;
            post(due, copy);
        }
    }

    /// Out of line, so that the common step, one send and no more, stays small.
    #[inline(never)]
    fn apply_all(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        post: &mut (impl FnMut(u64, Letter<P::Message>) + ?Sized),
    ) {
        let mut effects = std::mem::take(&mut self.effects);
        effects.drain(..).for_each(|effect| self.apply(node, now, effect, post));
        self.effects = effects;
    }

    fn apply(
        &mut self,
        node: &mut Node<P>,
        now: u64,
        effect: Effect<P>,
        post: &mut (impl FnMut(u64, Letter<P::Message>) + ?Sized),
    ) {
        match effect {
            Effect::Send(route, message) => self.send::<false>(node, now, route, message, post),
            Effect::SetTimer(name, rounds, kind) => {
                self.emit(node, now, || What::SetTimer { timer: format!("{name:?}"), rounds });
                node.agenda().set(Timer { name, due: now.saturating_add(rounds), kind });
            }
            Effect::CancelTimer(name) => {
                if node.agenda().cancel(&name) {
                    self.emit(node, now, || What::CancelTimer { timer: format!("{name:?}") });
                }
            }
            Effect::Note(text) => self.emit(node, now, || What::Note { text: text.into() }),
            Effect::Output(output) => {
                self.emit(node, now, || What::Output { output });
                match output {
                    Output::Phase(phase) => self.tally.phase(phase).candidates += 1,
                    _ => self.news.facts.push((node.seat, Fact::Output(output))),
                }
                if let Some(hook) = &self.plan.on_output {
                    hook(self.plan.world.id(node.seat), output);
                }
            }
        }
    }

    #[cold]
    fn give_up(&mut self, node: &mut Node<P>, now: u64, payload: &(dyn Any + Send)) {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        self.emit(node, now, || What::Panic { text: text.into() });
        self.news.note_panic((node.seat, text.into()));
        self.effects.clear();
        node.life = Life::Panicked;
        node.agenda = None;
    }

    #[inline]
    fn emit(&mut self, node: &Node<P>, round: u64, what: impl FnOnce() -> What) {
        if self.makes_events {
            let event = Event { round, process: self.plan.world.id(node.seat), what: what() };
            self.news.events.push((node.seat, event));
        }
    }
}

impl News {
    /// Of several panics in one round every engine reports the same: the first in ring order.
    pub(super) fn note_panic(&mut self, panic: (Seat, String)) {
        self.panic = self.panic.take().into_iter().chain([panic]).min();
    }
}

fn label<P: Protocol>(message: &P::Message, port: Port) -> Label {
    Label::of(message, (!P::Topology::COMPLETE).then_some(port))
}
