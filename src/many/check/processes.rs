//! The states of single processes, and their messages, as numbers. Here the check calls the driver.

use std::hash::Hash;

use super::inboxes::Letter;
use super::intern::{Interner, Key, SharedInterner};
use super::local::{Local, LocalStep, Reaction, RunningTimer};
use crate::driver::{Driver, Input, Node};
use crate::model::plan::Plan;
use crate::protocol::{Breach, Choice, Code, Hashing, Index, Packet, Request, States};

/// One example of each distinct process and message. A process's number is its slot in `states`.
pub(super) struct Processes<'a> {
    hashing: Hashing,
    /// Whether it matters when a timer or a line of a script is due.
    has_rounds: bool,
    node_keys: Interner<u8>,
    nodes: Vec<Node>,
    pub(super) locals: Vec<Local>,
    states: Box<dyn States + 'a>,
    state_bytes: usize,
    pub(super) message_keys: SharedInterner<u8>,
    /// Only the message counts, and whether the network has decided to drop it.
    packets: Vec<Packet>,
    /// By number.
    requests: Vec<Request>,
}

impl<'a> Processes<'a> {
    pub(super) fn new((code, hashing): (&'a dyn Code, Hashing), has_rounds: bool) -> Self {
        Self {
            hashing,
            has_rounds,
            node_keys: Interner::new(),
            nodes: Vec::new(),
            locals: Vec::new(),
            states: code.states(0),
            state_bytes: code.state_bytes(),
            message_keys: SharedInterner::new(),
            packets: Vec::new(),
            requests: Vec::new(),
        }
    }

    /// Takes over the processes of a run under way, as the first that it knows. Each one's number
    /// is then its index.
    pub(super) fn adopt(&mut self, nodes: Vec<Node>, states: Box<dyn States + 'a>) {
        self.states = states;
        nodes.into_iter().for_each(|node| _ = self.intern_node(0, node));
    }

    /// A process that has done nothing yet.
    pub(super) fn fresh(&mut self, order: u32, plan: &Plan, index: Index) -> u32 {
        self.states.push(None);
        self.intern_node(order, Node::new(plan, index))
    }

    /// The node's state is in the first unused slot, where it stays only if the process is new.
    fn intern_node(&mut self, order: u32, node: Node) -> u32 {
        let mut timers = Vec::from_iter(node.timers().iter().zip(0..).map(|(it, place)| {
            (
                Key::by(self.hashing.timer, &it.name),
                RunningTimer { kind: it.kind, due: it.due, place },
            )
        }));
        let mut script = Vec::from_iter(node.script().map(|(round, what)| (round, what as u8)));
        if !self.has_rounds {
            timers.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
            timers.iter_mut().for_each(|(_, timer)| timer.due = 0);
            // All that counts of a line's round is whether it is round 0.
            script.iter_mut().for_each(|(round, _)| *round = (*round).min(1));
        }
        let mut key = Key::of(&(order, &script, timers.len(), node.essence()));
        timers.iter().for_each(|(name, timer)| (name, timer.kind, timer.due).hash(&mut key));
        self.states.hash(self.nodes.len(), &mut key);

        let (number, is_new) = self.node_keys.intern(&key.0);
        if is_new {
            self.locals.push(Local {
                order,
                index: node.index(),
                is_paused: node.is_paused(),
                next_scripted: script.first().map(|&(round, _)| round),
                timers: timers.into_iter().map(|(_, timer)| timer).collect(),
            });
            self.nodes.push(node);
        } else {
            self.states.pop();
        }
        number
    }

    /// Returns the receiver, and the letter for its inbox.
    pub(super) fn intern_packet(&mut self, packet: Packet) -> (Index, Letter) {
        let message = self.message_keys.intern(&packet_key(self.hashing, &packet).0);
        let addressed = (packet.to, Letter { port: packet.port, from: packet.from as u8, message });
        if message as usize == self.packets.len() {
            self.packets.push(packet);
        }
        addressed
    }

    pub(super) fn intern_request(&mut self, request: Request) -> u32 {
        let known = self.requests.iter().position(|&it| it == request);
        self.requests.extend(known.is_none().then_some(request));
        known.unwrap_or(self.requests.len() - 1) as u32
    }

    /// The input with its request in place of that request's number.
    pub(super) fn with_request(&self, input: Input<Letter, u32>) -> Input<Letter> {
        let request = |number: u32| self.requests.get(number as usize).copied();
        input.find_both(Some, request).expect("every request has been interned")
    }

    /// Takes a step on a copy of the process. Its first random choices give the values `given`, and
    /// any others the least of their range. Also returns the choices that it made.
    pub(super) fn run(
        &mut self,
        plan: &Plan,
        LocalStep { local, input, round }: LocalStep,
        given: &[u64],
    ) -> (Reaction, Vec<Choice>) {
        let mut node = self.nodes[local as usize].clone();
        self.states.push(Some(local as usize));
        let packet = |Letter { port, from, message }| {
            let example = self.packets.get(message as usize)?.clone();
            Some(Packet { from: from.into(), to: node.index(), port, ..example })
        };
        let input = self.with_request(input).find(packet).expect("every letter has an example");
        let mut driver = Driver::new(false);
        driver.give_choices(Some(given));
        driver.step(plan, (&mut node, self.states.get(self.nodes.len())), round, input);
        let reaction = Reaction {
            sends: driver.outbox.into_iter().map(|(_, it)| self.intern_packet(it)).collect(),
            local: self.intern_node(self.locals[local as usize].order, node),
            observations: driver.batch.observations.iter().map(|&(_, it)| it).collect(),
            has_panicked: driver.batch.panic.is_some(),
        };
        (reaction, driver.choices_made)
    }

    /// What tells the step's message or timer from others.
    pub(super) fn key(&self, LocalStep { local, input, .. }: LocalStep) -> Key {
        match input {
            Input::Receive(it) => packet_key(self.hashing, &self.packets[it.message as usize]),
            Input::Timeout(place) => {
                let timer = &self.nodes[local as usize].timers()[place as usize];
                Key::by(self.hashing.timer, &timer.name)
            }
            _ => Key::default(),
        }
    }

    pub(super) fn first_breach(&self, plan: &Plan, locals: &[u32], is_end: bool) -> Option<Breach> {
        self.states.first_breach(&plan.world, &|index| locals[index as usize] as usize, is_end)
    }

    pub(super) fn meets(&self, nth: usize, plan: &Plan, locals: &[u32]) -> Result<bool, String> {
        self.states.meets(nth, &plan.world, &|index| locals[index as usize] as usize)
    }

    /// What a value holds on the heap is taken to be a few times the size of its key.
    pub(super) fn bytes(&self) -> usize {
        let keys = self.node_keys.bytes() + self.message_keys.copy.bytes();
        4 * keys + self.nodes.len() * (self.state_bytes + 512) + size_of_val(&self.packets[..])
    }
}

/// Two packets on one link are the same to a check if this is.
pub(super) fn packet_key(hashing: Hashing, packet: &Packet) -> Key {
    let mut key = Key::by(hashing.message, &packet.message);
    packet.dropped.map(|cause| cause as u8).hash(&mut key);
    key
}
