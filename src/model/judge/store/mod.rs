//! A store: its clients' operations are linearizable, and are answered once the faults are over.

mod blame;
mod clients;
mod register;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::spec::{Extent, Interests, Observation, Referee, Scene, Spec};
use super::terms::Terms;
use crate::model::report::words::{count, thousands};
use crate::model::report::{Call, Limit, Outcome, Process, Ruling, Verdict};
use crate::model::scenario::Clock;
use crate::protocol::{Answer, Index, LinkKind, Output, Request, World};
use blame::Happening;
use clients::Client;
use register::{Halt, Register};

pub(super) static SPEC: Spec = Spec {
    fields: summary::fields,
    rows: summary::rows,
    against_textbook: summary::against_textbook,
    aim: "had an operation succeed",
    is_store: true,
    promises_majority: true,
    ignores_timing: true,
    ..Spec::new(|_, world| Box::new(Store::new(world)))
};

/// When the clients have nothing more to ask, a store gets this many times their patience to give
/// the answers that are still missing.
const PATIENCES_AT_THE_END: u64 = 5;

#[derive(Clone, Default)]
pub(crate) struct Store {
    /// By number, from 1. The last may be the program that holds a live ring.
    pub(crate) clients: Vec<Client>,
    pub(crate) history: Vec<Call>,
    /// The calls and returns, for finding whom to blame.
    order: Vec<Happening>,
    moment: u64,
    registers: BTreeMap<u64, Register>,
    /// The keys of the moment that is still open.
    touched: Vec<u64>,
    /// By process: the latest call there that its client gave up, unless it has answered any since.
    ignored: BTreeMap<Index, usize>,
    /// By process: the latest call that it has refused, unless any has succeeded anywhere since.
    refused: BTreeMap<Index, usize>,
    /// The latest round whose call has succeeded.
    last_served: Option<u64>,
    /// A store need have no leader, so this bears on no verdict.
    terms: Terms,
}

impl Store {
    fn new(world: &World) -> Self {
        let clients = (1..=world.demand.clients + 1).map(Client::new).collect();
        Self { clients, terms: Terms::new(world.ids.len()), ..Self::default() }
    }

    /// For clients that have no more calls to make: the last round in which an answer may still come, or
    /// in which a store that `may_terminate` may still do so.
    pub(crate) fn waits_until(&self, world: &World, may_terminate: bool) -> u64 {
        let is_missing = !self.ignored.is_empty() || self.clients.iter().any(Client::is_waiting);
        let grace = world.demand.patience.saturating_mul(PATIENCES_AT_THE_END);
        let last_call = self.history.last().map_or(0, Call::called);
        if is_missing || may_terminate { last_call.saturating_add(grace) } else { 0 }
    }

    fn register(&mut self, request: Request) -> &mut Register {
        let key = request.operation.key();
        if self.touched.last() != Some(&key) {
            self.touched.push(key);
        }
        self.registers.entry(key).or_default()
    }

    fn call(&mut self, scene: &Scene<'_>, index: Index, request: Request) {
        // Only a damaged trace names another client.
        let Some(slot) = (request.client as usize).checked_sub(1) else { return };
        let Some(client) = self.clients.get(slot) else { return };
        if let Some(place) = client.waits_for {
            self.ignored.extend(client.is_undisturbed.then_some((client.at, place)));
            self.give_up(scene, slot);
        }
        let (place, process, called) = (self.history.len(), scene.world.id(index), scene.round);
        let call =
            Call { request, process, called, returned: None, answer: None, is_blamed: false };
        self.history.push(call);
        self.order.push(Happening { moment: self.moment, place, is_return: false });
        self.clients[slot].call(scene.world, index, place, called);
        self.register(request).call(request.id, request.operation);
    }

    fn give_up(&mut self, scene: &Scene<'_>, slot: usize) {
        let Some(call) = self.clients[slot].waits_for.map(|it| self.history[it]) else { return };
        self.clients[slot].stop_waiting(scene.world, &call, scene.round);
        self.register(call.request).give_up(call.request.id);
    }

    /// Without an `answer` it is a refusal. A client hears only the process that it is waiting at.
    fn answer(&mut self, scene: &Scene<'_>, index: Index, id: u64, answer: Option<Answer>) {
        self.ignored.remove(&index);
        // A client that has no further call still listens, but it too has given up by now.
        for client in self.clients.iter_mut().filter(|it| it.at == index) {
            let called = client.waits_for.map_or(0, |it| self.history[it].called);
            let has_given_up = scene.round.saturating_sub(called) >= scene.world.demand.patience;
            client.is_undisturbed &= scene.rules.clock == Clock::Steps || !has_given_up;
        }
        let awaited = self.clients.iter_mut().filter(|it| it.at == index).find_map(|client| {
            let place = client.waits_for.filter(|&it| self.history[it].request.id == id)?;
            Some((client, place))
        });
        let Some((client, place)) = awaited else { return };
        let call = &mut self.history[place];
        (call.returned, call.answer) = (Some(scene.round), answer);
        client.stop_waiting(scene.world, call, scene.round);
        let Call { request, called, .. } = *call;
        self.order.push(Happening { moment: self.moment, place, is_return: true });
        if let Some(answer) = answer {
            self.register(request).succeed(id, answer);
            self.last_served = self.last_served.max(Some(called));
            self.refused.clear();
        } else {
            self.register(request).refuse(id);
            self.refused.insert(index, place);
        }
    }

    /// A fault excuses every answer that is missing.
    fn excuse(&mut self) {
        self.clients.iter_mut().for_each(|client| client.is_undisturbed = false);
        self.ignored.clear();
        self.refused.clear();
    }

    fn succeeded(&self) -> usize {
        self.history.iter().filter(|it| it.answer.is_some()).count()
    }

    fn halted_key(&self, halt: Halt) -> Option<u64> {
        self.registers.iter().find(|(_, it)| it.conclusion() == Some(halt)).map(|(&key, _)| key)
    }

    /// The verdict, and the places of the operations that show a failure.
    fn examine(&self, scene: &Scene<'_>) -> (Ruling, BTreeSet<usize>) {
        if let Some(key) = self.halted_key(Halt::NotLinearizable) {
            let places = blame::fewest(&self.history, &self.order, key);
            let blamed = Vec::from_iter(places.iter().map(|&place| self.history[place]));
            let moment = blamed.iter().filter_map(Call::returned).max().unwrap_or(scene.round);
            let ruling = Ruling::new(Verdict::NotLinearizable, blame::sentence(scene, &blamed));
            let processes = BTreeSet::from_iter(blamed.iter().map(Call::process));
            return (ruling.about(processes).at(moment), places);
        }
        if let Some(key) = self.halted_key(Halt::TooHard) {
            let sentence = format!(
                "too many operations on key {key} overlap or are unknown for its history to be \
                 judged; lower `clients`, or raise `keys`"
            );
            return (Ruling::limited(Limit::History, sentence), BTreeSet::new());
        }
        match self.unanswered(scene) {
            Some((sentence, places)) => {
                let processes = places.iter().map(|&place| self.history[place].process);
                (Ruling::new(Verdict::Unanswered, sentence).about(processes), places)
            }
            None => (self.without_failure(scene), BTreeSet::new()),
        }
    }

    fn unanswered(&self, scene: &Scene<'_>) -> Option<(String, BTreeSet<usize>)> {
        let is_owed = |&(index, place): &(Index, usize)| {
            scene.world.demand.calm.contains(&self.history[place].called)
                && must_answer(scene, index)
        };
        let waiting = self.clients.iter().filter(|it| it.is_undisturbed);
        let waiting = waiting.filter_map(|client| Some((client.at, client.waits_for?)));
        let missing = waiting.chain(self.ignored.clone()).filter(is_owed);
        if let Some((index, place)) = missing.min_by_key(|&(_, place)| place) {
            let (call, process) = (&self.history[place], scene.world.name(index));
            let (what, when) = (blame::noun(call), scene.time(call.called));
            let sentence = format!(
                "{process} can reach a majority, but never answered {what}, which client {} \
                 asked for in {when}",
                call.client()
            );
            return Some((sentence, [place].into()));
        }
        let refusals = BTreeMap::from_iter(self.refused.clone().into_iter().filter(is_owed));
        let since = refusals.values().map(|&place| self.history[place].called).min()?;
        let mut obliged = scene.live().filter(|&index| must_answer(scene, index));
        let sentence = format!(
            "every process that can reach a majority has refused an operation since {}, and none \
             has succeeded",
            scene.time(since)
        );
        let have_all_refused = obliged.all(|index| refusals.contains_key(&index));
        have_all_refused.then(|| (sentence, refusals.into_values().collect()))
    }

    fn without_failure(&self, scene: &Scene<'_>) -> Ruling {
        let (all, calm) = (self.history.len() as u64, &scene.world.demand.calm);
        let succeeded = self.succeeded() as u64;
        let operations = count(all, "operation", "operations");
        let was_owed = |call: &Call| {
            let index = scene.world.index(call.process).filter(|_| calm.contains(&call.called));
            index.is_some_and(|index| must_answer(scene, index))
        };
        let (verdict, sentence) = match self.last_served {
            None if all == 0 => (Verdict::Inconclusive, "no client made an operation".into()),
            None => (Verdict::Inconclusive, format!("of {operations}, none succeeded")),
            Some(round) if round < calm.start && self.history.iter().any(was_owed) => (
                Verdict::Inconclusive,
                "the history is linearizable, but no operation succeeded after the faults".into(),
            ),
            Some(round) => {
                let caveat = match round < calm.start && calm.start < u64::MAX {
                    true => ", all of them called before the last fault",
                    false => "",
                };
                let succeeded = thousands(succeeded);
                let tally = format!("{succeeded} of {operations} succeeded{caveat}");
                (Verdict::Ok, format!("the history is linearizable, and {tally}"))
            }
        };
        Ruling::new(verdict, sentence)
    }
}

/// Whether a process can reach a majority. Where messages must be passed on, that is sure only if
/// nothing is missing from the network.
fn must_answer(scene: &Scene<'_>, index: Index) -> bool {
    let (world, size) = (scene.world, scene.world.size() as usize);
    let is_linked = |&other: &Index| world.demand.parted.binary_search(&(index, other)).is_err();
    let running = (0..world.size()).filter(|&it| scene.roster.is_running(it));
    scene.roster.is_running(index)
        && match world.links.kind() {
            LinkKind::Complete => 2 * running.filter(is_linked).count() > size,
            _ => world.demand.parted.is_empty() && running.count() == size,
        }
}

impl Referee for Store {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        match seen {
            Observation::Request(request) => return self.call(scene, index, request),
            Observation::Output(Output::Respond(id, answer)) => {
                return self.answer(scene, index, id, Some(answer));
            }
            Observation::Output(Output::Refuse(id)) => return self.answer(scene, index, id, None),
            Observation::Crash => {
                for slot in 0..self.clients.len() {
                    if self.clients[slot].at == index {
                        self.give_up(scene, slot);
                    }
                }
                self.excuse();
            }
            Observation::Recover => self.excuse(),
            _ => {}
        }
        self.terms.observe(scene, index, seen);
    }

    fn end_moment(&mut self) {
        self.moment += 1;
        for key in self.touched.drain(..) {
            self.registers.entry(key).and_modify(Register::end_moment);
        }
        self.terms.end_moment();
    }

    fn has_broken_safety(&self) -> bool {
        self.halted_key(Halt::NotLinearizable).is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        self.examine(scene).0
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.terms.leader_with_or_without_terms(scene)
    }

    fn reached(&self, extent: Extent) -> Interests {
        let mut all = vec![("an operation succeeded", self.last_served.is_some())];
        if extent == Extent::State {
            let waiting = self.clients.iter().filter(|it| it.is_waiting()).count();
            all.push(("two operations overlapped", waiting > 1));
            return all;
        }
        let overlap = |pair: &[Call]| pair[0].returned.is_none_or(|it| it >= pair[1].called);
        all.extend([
            ("most operations succeeded", 2 * self.succeeded() > self.history.len()),
            ("two operations overlapped", self.history.windows(2).any(overlap)),
            ("an operation got no answer", self.history.iter().any(|it| it.returned.is_none())),
            ("it named a new leader", self.terms.has_changed_leader()),
        ]);
        all
    }

    fn outcome(&self, scene: &Scene<'_>, _: u64) -> Outcome {
        let mut history = self.history.clone();
        self.examine(scene).1.into_iter().for_each(|place| history[place].is_blamed = true);
        let leader = self.leader(scene).map(|index| scene.world.id(index));
        Outcome { history, leader, ..Outcome::default() }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        self.terms.describe(index, process);
    }
}

impl Hash for Store {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.clients, &self.registers, self.last_served.is_some()).hash(state);
        [&self.ignored, &self.refused].map(|it| Vec::from_iter(it.keys())).hash(state);
    }
}
