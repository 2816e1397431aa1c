//! What the judge has seen so far, as one number.
//!
//! In a timed check all that happens in one round is simultaneous, so two leaders count only if
//! both are still there when the round ends. In the other checks each step is a moment of its own.

use std::sync::Arc;

use parking_lot::Mutex;

use super::intern::{Interner, Key, Map};
use super::setup::Setups;
use super::steps::Steps;
use super::transition::{Action, Transition};
use crate::model::judge::{Extent, Interests, Judge, Verdict};
use crate::model::plan::Plan;

/// One thread's view of the judges. Clones share one table.
#[derive(Clone)]
pub(super) struct Judges {
    table: Arc<Mutex<JudgeTable>>,
    /// By judge and reaction.
    after_step: Map<(u32, u32), u32>,
    after_round: Map<u32, u32>,
    calls: Map<u32, Vec<Transition>>,
}

struct JudgeTable {
    keys: Interner<u8>,
    /// Each with the arrangement of the ids that it belongs to. There is none for [`Judges::FAILED`].
    judges: Vec<Option<(u32, Judge)>>,
}

impl JudgeTable {
    fn intern(&mut self, key: &Key, order: u32, judge: Judge) -> u32 {
        let (number, is_new) = self.keys.intern(&key.0);
        if is_new {
            self.judges.push(Some((order, judge)));
        }
        number
    }

    /// For a judge that has seen all of the present moment.
    fn settle(&mut self, order: u32, mut judge: Judge) -> u32 {
        judge.end_moment();
        if judge.has_broken_safety() {
            return Judges::FAILED;
        }
        self.intern(&Key::of(&("settled", order, &judge)), order, judge)
    }
}

impl Judges {
    /// A handler has panicked, or safety is broken. Nothing follows that.
    pub(super) const FAILED: u32 = 0;

    pub(super) fn new() -> Self {
        let mut keys = Interner::new();
        keys.intern(&[]);
        let table = Arc::new(Mutex::new(JudgeTable { keys, judges: vec![None] }));
        Self {
            table,
            after_step: Map::default(),
            after_round: Map::default(),
            calls: Map::default(),
        }
    }

    pub(super) fn intern(&self, order: u32, judge: Judge) -> u32 {
        self.table.lock().settle(order, judge)
    }

    /// The judge once it has seen a process's reaction.
    pub(super) fn tell(
        &mut self,
        number: u32,
        reaction: u32,
        steps: &Steps<'_>,
        plan: &Plan,
    ) -> u32 {
        *self.after_step.entry((number, reaction)).or_insert_with(|| {
            let (reaction, mut table) = (steps.reaction(reaction), self.table.lock());
            let before = table.judges[number as usize].clone().filter(|_| !reaction.has_panicked);
            let Some((order, mut judge)) = before else { return Self::FAILED };
            let index = steps.locals[reaction.local as usize].index;
            for &observation in &reaction.observations {
                judge.observe(&plan.world, 0, index, observation);
            }
            if !plan.clock.has_rounds() {
                return table.settle(order, judge);
            }
            // A judge's hash is complete only between moments. Within one, it is known by its past.
            table.intern(&Key::of(&("open", number, index, &reaction.observations)), order, judge)
        })
    }

    /// The judge once the round is over.
    pub(super) fn end_round(&mut self, number: u32) -> u32 {
        *self.after_round.entry(number).or_insert_with(|| {
            let mut table = self.table.lock();
            let before = table.judges[number as usize].clone();
            before.map_or(Self::FAILED, |(order, judge)| table.settle(order, judge))
        })
    }

    /// The calls that a store's clients may make, at any process. None gives up, since a check has no clock.
    pub(super) fn calls(
        &mut self,
        number: u32,
        steps: &Steps<'_>,
        setups: &Setups<'_>,
    ) -> &[Transition] {
        self.calls.entry(number).or_insert_with(|| {
            let known = self.table.lock().judges[number as usize].clone();
            let Some((order, judge)) = known else { return Vec::new() };
            let world = &setups.plan(order).world;
            let clients = judge.store().into_iter().flat_map(|store| &store.clients);
            let ready = clients.filter(|client| client.has_more(world) && !client.is_waiting());
            let mut calls = Vec::new();
            for client in ready {
                let action =
                    Action::Request(steps.table().processes.intern_request(client.request(world)));
                let running = (0..world.size()).filter(|&index| judge.roster.is_running(index));
                calls.extend(running.map(|index| Transition { index, action }));
                // Clients that only read once are all alike, so it is enough to try them in one order.
                if world.demand.operations == 1 && client.number > 1 {
                    break;
                }
            }
            calls
        })
    }

    /// Whether the run has not failed if nothing more happens.
    pub(super) fn approves(&self, number: u32, plan: &Plan) -> bool {
        let table = self.table.lock();
        let judge = table.judges[number as usize].as_ref();
        judge.is_some_and(|(_, judge)| !judge.rule(&plan.world).verdict.is_failure())
    }

    /// Whether the goal is met in any state that has been found.
    pub(super) fn has_any_ok(&self, setups: &Setups<'_>) -> bool {
        let is_ok = |(order, judge): &(u32, Judge)| {
            judge.rule(&setups.plan(*order).world).verdict == Verdict::Ok
        };
        self.table.lock().judges.iter().flatten().any(is_ok)
    }

    pub(super) fn reached(&self, number: u32) -> Interests {
        let table = self.table.lock();
        table.judges[number as usize]
            .as_ref()
            .map_or(Vec::new(), |(_, it)| it.reached(Extent::State))
    }

    pub(super) fn bytes(&self) -> usize {
        let table = self.table.lock();
        // A judge's maps take a block of memory each, however little is in them.
        table.keys.bytes() + 1024 * table.judges.len() + 16 * self.after_step.capacity()
    }
}
