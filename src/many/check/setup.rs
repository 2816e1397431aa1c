//! The ways in which a run may be set up: the order of the ids, and who is down from the start.

use std::sync::Arc;

use super::bounds::Bounds;
use super::globals::{Globals, ProcessSet};
use crate::base::error::Error;
use crate::base::memory;
use crate::model::judge::Spec;
use crate::model::plan::Plan;
use crate::model::scenario::{Clock, Fault, Scenario, arrange, factorial};
use crate::protocol::{Code, Id, Index, LinkKind};

/// Roughly, for a graph of eight.
const HEAP_BYTES_OF_A_SETUP: usize = 2048;

pub(super) struct Setups<'a> {
    pub(super) bounds: &'a Bounds,
    code: &'a dyn Code,
    /// One for each order of the ids, with only the scenario's own crashes.
    orders: Vec<Setup>,
    /// By index and port, who can send there. The ids move between orders, and the links stay.
    pub(super) senders: Vec<[ProcessSet; 2]>,
    /// The most rounds that a message may take.
    pub(super) longest_delay: u64,
    pub(super) is_store: bool,
    timeout_rounds: u64,
    draws_lengths: bool,
}

#[derive(Clone)]
pub(super) struct Setup {
    pub(super) scenario: Scenario,
    pub(super) plan: Plan,
    pub(super) globals: Globals,
}

/// Looks at one setup, and says whether to go on to the next.
type Visit<'a> = &'a mut dyn FnMut(&Setup) -> Result<bool, Error>;

impl<'a> Setups<'a> {
    /// With `has_rounds` the lengths of a lock's visits matter, so each of them is tried.
    pub(super) fn new(
        code: &'a dyn Code,
        scenario: &Scenario,
        bounds: &'a Bounds,
        has_rounds: bool,
    ) -> Result<Self, Error> {
        let plan = Plan::new(code, scenario, None)?;
        let mut setups = Self {
            bounds,
            code,
            orders: Vec::new(),
            senders: (0..plan.world.size()).map(|index| senders(&plan, index)).collect(),
            longest_delay: *plan.network.delay.end(),
            is_store: Spec::of(plan.goal).is_store,
            timeout_rounds: plan.world.timeout_rounds,
            draws_lengths: has_rounds && Spec::of(plan.goal).has_clients,
        };
        let movable = plan.world.ids.len() - usize::from(plan.may_rotate());
        let orders = factorial(if bounds.all_orders { movable } else { 0 });
        let orders = orders.expect("the bounds allow all orders only of a few processes");
        let bytes = (size_of::<Setup>() + HEAP_BYTES_OF_A_SETUP) as u64;
        memory::require(orders * bytes, "trying every order")?;
        setups.orders.reserve_exact(orders as usize);
        for order in 0..orders as u32 {
            let scenario = rearranged(scenario, order);
            let plan = setups.make_plan(&scenario)?;
            let crashed = scenario.settings.faults.iter().filter_map(|fault| match fault {
                Fault::Crash(at) if at.round == 0 => plan.world.index(at.id),
                _ => None,
            });
            let globals = Globals { order, gone: crashed.collect(), ..Globals::default() };
            setups.orders.push(Setup { scenario, plan, globals });
        }
        Ok(setups)
    }

    /// The same setups, for a search in the engines' rounds.
    pub(super) fn in_rounds(&self) -> Result<Self, Error> {
        Self::new(self.code, &self.orders[0].scenario, self.bounds, true)
    }

    pub(super) fn plan(&self, order: u32) -> &Plan {
        &self.orders[order as usize].plan
    }

    /// A process that the scenario crashes or pauses keeps to that script, and is spared too.
    pub(super) fn is_spared(&self, order: u32, index: Index) -> bool {
        let Plan { world, scenario: Scenario { settings, .. }, .. } = self.plan(order);
        self.bounds.spared.contains(&world.id(index)) || settings.crashes_or_pauses(world.id(index))
    }

    /// Visits them all, those with the fewest crashes first. A crash in round 0 is part of the
    /// scenario, since it may change who initiates. Returns whether it has visited the last.
    pub(super) fn each(&self, visit: Visit<'_>) -> Result<bool, Error> {
        let most = self.bounds.crashes.saturating_add(self.bounds.restarts);
        for crashes in 0..=most.min(self.plan(0).world.size()) {
            for setup in &self.orders {
                if !self.add_crashes(setup, crashes, 0, visit)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Crashes `count` more processes, from the index `first` on, in every way.
    fn add_crashes(
        &self,
        setup: &Setup,
        count: u32,
        first: Index,
        visit: Visit<'_>,
    ) -> Result<bool, Error> {
        if count == 0 {
            return visit(setup);
        }
        let (globals, world) = (setup.globals, &setup.plan.world);
        let victims = (first..world.size()).filter(|&index| {
            !globals.gone.contains(index) && !self.is_spared(globals.order, index)
        });
        let victims: Vec<Index> = victims.collect();
        for &index in &victims[..(victims.len() + 1).saturating_sub(count as usize)] {
            let scenario = setup.scenario.clone().crash(world.id(index), 0);
            let mut next = Setup { plan: self.make_plan(&scenario)?, scenario, globals };
            for (is_allowed, crash) in [
                (
                    globals.crashes < self.bounds.crashes,
                    Globals::crash_for_good as fn(&mut Globals, Index),
                ),
                (globals.restarts < self.bounds.restarts, Globals::crash_for_now),
            ] {
                next.globals = globals;
                crash(&mut next.globals, index);
                if is_allowed && !self.add_crashes(&next, count - 1, index + 1, visit)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The check chooses the delay of each message, so the plan's network must not.
    fn make_plan(&self, scenario: &Scenario) -> Result<Plan, Error> {
        let mut scenario = scenario.clone();
        scenario.settings.timed = self.bounds.is_timed;
        scenario.settings.draws_lengths = self.draws_lengths;
        scenario.settings.reorder &= self.bounds.is_timed;
        let mut plan = Plan::new(self.code, &scenario, None)?;
        plan.network.varies = false;
        plan.world.timeout_rounds = self.timeout_rounds;
        plan.clock = if self.bounds.is_timed { Clock::Rounds } else { Clock::Steps };
        Ok(plan)
    }
}

/// Who can send to the left port of a process, and who to the right.
fn senders(plan: &Plan, index: Index) -> [ProcessSet; 2] {
    let world = &plan.world;
    match world.links.kind() {
        LinkKind::Ring => [world.left_of(index), world.right_of(index)].map(ProcessSet::only),
        _ => [
            (0..world.size()).filter(|&from| world.links.joins(from, index)).collect(),
            ProcessSet::default(),
        ],
    }
}

/// The same network, with the ids of this arrangement in its places.
fn rearranged(scenario: &Scenario, order: u32) -> Scenario {
    let mut moved = scenario.clone();
    arrange(Arc::make_mut(&mut moved.settings.ids), order.into());
    let places = || scenario.settings.ids.iter().zip(&*moved.settings.ids);
    let successor = |id: Id| places().find(|(old, _)| **old == id).map_or(id, |(_, &new)| new);
    moved.settings.links = (scenario.settings.links.as_deref()).map(|links| {
        links.iter().map(|&(one, other)| (successor(one), successor(other))).collect()
    });
    moved
}
