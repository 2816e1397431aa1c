//! One process, stepped by hand.

use std::fmt;

use serde::de::DeserializeOwned;

use crate::base::error::Error;
use crate::driver::{Driver, Input, Node};
use crate::model::event::EventKind;
use crate::model::plan::Plan;
use crate::model::scenario::{Engine, Scenario, Scripted};
use crate::protocol::{
    Id, Operation, Output, Packet, Payload, Protocol, Record, Request, Route, Slot, Topology,
    Typed, Wiring,
};

type Address<P> = <<P as Protocol>::Topology as Topology>::Address;

/// One process under test: see [`Scenario::stepper`]. A handler's panic reaches the caller.
pub struct Stepper<'a, P: Protocol> {
    plan: Plan,
    node: Node,
    state: Slot<'a, P>,
}

/// What a process did with one input.
pub struct Step<P: Protocol> {
    sent: Vec<(Address<P>, P::Message)>,
    outputs: Vec<Output>,
    records: Vec<Record>,
    timers_set: Vec<(P::Timer, u64)>,
}

impl<'a, P: Protocol> Stepper<'a, P> {
    pub(crate) fn new(scenario: &Scenario, id: Id, code: &Typed<'a, P>) -> Result<Self, Error> {
        let mut plan = Plan::new(code, scenario, Some(Engine::Lockstep))?;
        plan.network.make_perfect();
        plan.script.clear();
        plan.world.clocks = Default::default();
        let node = Node::new(&plan, plan.world.require_index(id)?);
        let mut state = code.slot();
        // The state is there to be looked at before the first step.
        state.come_to_life(id);
        Ok(Self { plan, node, state })
    }

    /// Starts the process.
    pub fn start(&mut self) -> Step<P> {
        self.step(Input::Scripted(Scripted::Start))
    }

    /// Gives it a message.
    ///
    /// # Panics
    ///
    /// If it has no link to `from`.
    #[track_caller]
    pub fn receive(&mut self, from: Address<P>, message: P::Message) -> Step<P> {
        let to = self.node.index();
        let Route { peer: from, port } = P::Topology::route(&self.plan.world, to, from);
        let packet = Packet {
            from,
            to,
            port: port.opposite(),
            dropped: None,
            number: 0,
            message: Payload::new(message),
        };
        self.step(Input::Receive(packet))
    }

    /// Hands a store the request with this id from this client. Its answer is among the
    /// [outputs](Step::outputs) of this step or a later one.
    pub fn request(&mut self, id: u64, client: u32, operation: Operation) -> Step<P> {
        self.step(Input::Request(Request { id, client, operation }))
    }

    /// Has one of its timers run out.
    ///
    /// # Panics
    ///
    /// If that timer is not running.
    #[track_caller]
    pub fn timeout(&mut self, timer: P::Timer) -> Step<P> {
        match self.timers().iter().position(|(running, _)| *running == timer) {
            Some(place) => self.step(Input::Timeout(place as u32)),
            None => panic!("the timer {timer:?} is not running"),
        }
    }

    /// Crashes it, and starts it again with what is [stable](Protocol::stable).
    pub fn restart(&mut self) -> Step<P> {
        self.step(Input::Scripted(Scripted::Crash));
        self.step(Input::Restart { is_start_due: false })
    }

    /// Its state. Before the first step, that is what the constructor made.
    pub fn state(&self) -> &P {
        self.state.running().expect("a stepper's process is made at once, and is never left down")
    }

    /// The running timers, soonest first, each with the rounds that it was set to.
    pub fn timers(&self) -> Vec<(P::Timer, u64)> {
        self.node
            .timers()
            .iter()
            .map(|timer| (timer.name.get::<P::Timer>().clone(), timer.due))
            .collect()
    }

    fn step(&mut self, input: Input) -> Step<P> {
        let mut driver = Driver::new(true);
        driver.step(&self.plan, (&mut self.node, &mut self.state), 0, input);
        if let Some((_, text)) = driver.batch.panic {
            std::panic::resume_unwind(Box::new(text));
        }
        let sent = Vec::from_iter(driver.outbox.into_iter().map(|(_, mut packet)| {
            let receiver = Route { peer: packet.to, port: packet.port.opposite() };
            (P::Topology::address(&self.plan.world, receiver), packet.message.open().take())
        }));
        let (mut outputs, mut records, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (_, event) in driver.batch.events {
            match event.kind {
                EventKind::Output { output } => outputs.push(output),
                EventKind::Record { value } => records.push(Record::new(value)),
                EventKind::SetTimer { timer, .. } => names.push(timer),
                _ => {}
            }
        }
        let mut timers_set = self.timers();
        timers_set.retain(|(timer, _)| names.contains(&format!("{timer:?}")));
        Step { sent, outputs, records, timers_set }
    }
}

impl<P: Protocol> Step<P> {
    /// The messages that it sent, in order, each with its port or its receiver.
    pub fn sent(&self) -> &[(Address<P>, P::Message)] {
        &self.sent
    }

    /// What it told the outside world, in order.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// What it [recorded](crate::Context::record), in order.
    ///
    /// # Panics
    ///
    /// If one of them is no `T`.
    pub fn records<T: DeserializeOwned>(&self) -> Vec<T> {
        self.records.iter().map(Record::read).collect()
    }

    /// The timers that it set and left running, each with its rounds, soonest first. One that was
    /// running already and has been started again is among them.
    pub fn timers_set(&self) -> &[(P::Timer, u64)] {
        &self.timers_set
    }
}

impl<P: Protocol> fmt::Debug for Step<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step")
            .field("sent", &self.sent)
            .field("outputs", &self.outputs)
            .field("timers_set", &self.timers_set)
            .finish()
    }
}

impl<P: Protocol> fmt::Debug for Stepper<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.plan.world.id(self.node.index());
        f.debug_struct("Stepper").field("id", &id).finish_non_exhaustive()
    }
}
