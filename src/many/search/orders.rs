//! One run on the simulator for every arrangement of the ids.

use std::cmp::min_by_key;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, require};
use crate::driver::quietly;
use crate::many::findings::without_hooks;
use crate::model::plan::Plan;
use crate::model::report::words::thousands;
use crate::model::report::{Process, Report, Verdict};
use crate::model::scenario::{Engine, ProgressHook, Scenario, Shape, Stopper, arrange, factorial};
use crate::protocol::{Code, Id};
use crate::running::engine::execute;

/// Either of these takes one core about a quarter of an hour.
const MAX_ARRANGEMENTS: u64 = 50_000_000;
const MAX_STEPS: u64 = 10_000_000_000;

/// The arrangements are split into at most this many parts, and only a tally of each is kept. The
/// number is fixed so that no result depends on the number of cores.
const MAX_PARTS: u64 = 1024;

/// What a protocol costs over all the arrangements of its ids: see [`Scenario::run_all_orders`].
///
/// Runs that fail count like any other, so look at [`failure`](Self::failure) too.
#[derive(Clone, Debug)]
#[must_use]
pub struct AllOrders {
    tally: Tally,
    cheapest: Report,
    costliest: Report,
    failure: Option<Report>,
}

impl AllOrders {
    /// How many arrangements were run. At a [`time_limit`](Scenario::time_limit), that is not all.
    pub fn count(&self) -> u64 {
        self.tally.runs
    }

    /// The fewest messages in any run.
    pub fn least(&self) -> u64 {
        self.cheapest.messages()
    }

    /// The mean number of messages.
    pub fn mean(&self) -> f64 {
        self.tally.messages as f64 / self.count() as f64
    }

    /// The most messages in any run.
    pub fn most(&self) -> u64 {
        self.costliest.messages()
    }

    /// The report of the first run that sent the [`least`](Self::least).
    pub fn cheapest(&self) -> &Report {
        &self.cheapest
    }

    /// The report of the first run that sent the [`most`](Self::most).
    pub fn costliest(&self) -> &Report {
        &self.costliest
    }

    /// The ids of the [`cheapest`](Self::cheapest) run, in ring order.
    pub fn least_ids(&self) -> Vec<Id> {
        self.cheapest.processes().iter().map(Process::id).collect()
    }

    /// The ids of the [`costliest`](Self::costliest) run, in ring order.
    pub fn most_ids(&self) -> Vec<Id> {
        self.costliest.processes().iter().map(Process::id).collect()
    }

    /// The first run whose verdict is not [`Verdict::Ok`], if there is one.
    pub fn failure(&self) -> Option<&Report> {
        self.failure.as_ref()
    }

    /// Whether the least, the mean and the most are the true ones for the simulator's rounds.
    ///
    /// They are not if a run was stopped early, as by a limit. Nor are they if anything was random:
    /// a handler's choices, the faults, a lock's times, the graph or its weights. Each run is then
    /// only a sample, which its [`seed`](Report::seed) repeats.
    pub fn is_exact(&self) -> bool {
        !self.tally.is_random && !self.tally.is_cut_short
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_random(&self) -> bool {
        self.tally.is_random
    }
}

/// What is kept of some consecutive arrangements.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    runs: u64,
    messages: u64,
    least: Run,
    most: Run,
    first_failure: Option<Run>,
    is_random: bool,
    is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    arrangement: u64,
    messages: u64,
}

impl Tally {
    const EMPTY: Self = Self {
        runs: 0,
        messages: 0,
        least: Run { arrangement: 0, messages: u64::MAX },
        most: Run { arrangement: 0, messages: 0 },
        first_failure: None,
        is_random: false,
        is_cut_short: false,
    };

    fn followed_by(self, later: Self) -> Self {
        Self {
            runs: self.runs + later.runs,
            messages: self.messages + later.messages,
            least: min_by_key(self.least, later.least, |run| run.messages),
            most: if later.most.messages > self.most.messages { later.most } else { self.most },
            first_failure: self.first_failure.or(later.first_failure),
            is_random: self.is_random || later.is_random,
            is_cut_short: self.is_cut_short || later.is_cut_short,
        }
    }
}

/// The arrangements of a scenario's ids, numbered in lexicographic order.
pub(crate) struct Orders<'a> {
    code: &'a dyn Code,
    /// With its ids in ascending order.
    scenario: Scenario,
    count: u64,
    has_random_settings: bool,
    on_progress: Option<ProgressHook>,
    done: AtomicU64,
}

impl<'a> Orders<'a> {
    /// Refuses what would take too long.
    pub(crate) fn new(code: &'a dyn Code, given: &Scenario) -> Result<Self, Error> {
        require(
            given.settings.links.is_none(),
            "`links` name the ids, so no arrangement would move them; give a `shape`",
        )?;
        let mut scenario = without_hooks(given).engine(Engine::Sim);
        scenario.stopper = scenario.stopper.started();
        Arc::make_mut(&mut scenario.settings.ids).sort_unstable();
        let plan = Plan::new(code, &scenario, Some(Engine::Sim))?;
        let (processes, fixed) = (plan.world.ids.len(), usize::from(plan.may_rotate()));
        let count_up_to = |most: u64, why: &str| {
            let count = factorial(processes - fixed);
            count.filter(|&count| count <= most).ok_or_else(|| {
                let fits = |&free: &usize| factorial(free).is_some_and(|count| count <= most);
                let count = count.map_or_else(|| format!("{}!", processes - fixed), thousands);
                let reason = format!(
                    "since {} has {count} arrangements of {processes} ids{why}; use fewer, or \
                     sample them in random order",
                    plan.algorithm
                );
                Error::TooLarge { limit: fixed + (1..).take_while(fits).count(), reason }
            })
        };
        let why = format!(", and at most {} are run", thousands(MAX_ARRANGEMENTS));
        let orders = Self {
            code,
            scenario,
            count: count_up_to(MAX_ARRANGEMENTS, &why)?,
            has_random_settings: has_random_settings(&plan),
            on_progress: given.on_progress.clone(),
            done: AtomicU64::new(0),
        };
        // Some arrangements may be impossible, as when a cut is between two that are not neighbours.
        (0..orders.parts()).try_for_each(|part| {
            orders.plan(orders.first_of(part), &Stopper::default()).map(drop)
        })?;
        let (first, _) = orders.run(0, &orders.scenario.stopper)?;
        let steps = (first.messages() + first.timeouts).max(1);
        let why = format!(", and one run takes {} messages and timeouts", thousands(steps));
        count_up_to((MAX_STEPS / steps).max(1), &why)?;
        Ok(orders)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn parts(&self) -> u64 {
        self.count.min(MAX_PARTS)
    }

    pub(crate) fn first_of(&self, part: u64) -> u64 {
        part * self.count / self.parts()
    }

    /// Runs the arrangements of one part, and shows each report to `see`.
    pub(crate) fn run_part(&self, part: u64, mut see: impl FnMut(&Report)) -> Result<Tally, Error> {
        let [first, end] = [self.first_of(part), self.first_of(part + 1)];
        let mut tally = Tally::EMPTY;
        for arrangement in first..end {
            let (report, own) = self.run(arrangement, &self.scenario.stopper)?;
            if report.is_interrupted() {
                tally.is_cut_short = true;
                break;
            }
            see(&report);
            tally = tally.followed_by(own);
        }
        if let Some(hook) = &self.on_progress {
            hook(self.done.fetch_add(end - first, Relaxed) + end - first);
        }
        Ok(tally)
    }

    /// Takes the tallies of all the parts, in their order.
    pub(crate) fn conclude(&self, tallies: Vec<Tally>) -> Result<AllOrders, Error> {
        let tally = tallies.into_iter().fold(Tally::EMPTY, Tally::followed_by);
        if tally.runs == 0 {
            return Err(Error::Unmet { reason: "stopped before any arrangement was run".into() });
        }
        let again = |run: Run| match self.run(run.arrangement, &Stopper::default())? {
            (report, _) if report.messages() == run.messages => Ok(report),
            (report, _) => Err(Error::not_deterministic(report.algorithm)),
        };
        Ok(AllOrders {
            tally,
            cheapest: again(tally.least)?,
            costliest: again(tally.most)?,
            failure: tally.first_failure.map(again).transpose()?,
        })
    }

    fn plan(&self, arrangement: u64, stopper: &Stopper) -> Result<Plan, Error> {
        // Under one seed all runs would share their luck, and the mean would be that of this seed.
        let seed = self.scenario.settings.seed.wrapping_add(arrangement);
        let mut scenario =
            Scenario { stopper: stopper.clone(), ..self.scenario.clone().seed(seed) };
        arrange(Arc::make_mut(&mut scenario.settings.ids), arrangement);
        Plan::new(self.code, &scenario, Some(Engine::Sim)).map_err(|error| match error {
            Error::Invalid { reason } => Error::invalid(format!(
                "{reason}, with the ids in the order {:?}",
                scenario.settings.ids
            )),
            other => other,
        })
    }

    fn run(&self, arrangement: u64, stopper: &Stopper) -> Result<(Report, Tally), Error> {
        let plan = Arc::new(self.plan(arrangement, stopper)?);
        let report = quietly(|| execute(&plan, self.code, None))?;
        let run = Run { arrangement, messages: report.messages() };
        let tally = Tally {
            runs: 1,
            messages: run.messages,
            least: run,
            most: run,
            first_failure: (report.verdict() != Verdict::Ok).then_some(run),
            is_random: self.has_random_settings || plan.world.random_choice.get().is_some(),
            is_cut_short: report.is_cut_short(),
        };
        Ok((report, tally))
    }
}

/// Whether the seed decides anything besides the handlers' random choices.
fn has_random_settings(Plan { scenario, world, network, features, .. }: &Plan) -> bool {
    let times = [&world.workload.hold, &world.workload.think];
    network.is_random()
        || times.iter().any(|rounds| rounds.start() < rounds.end())
        || scenario.settings.shape == Some(Shape::Random)
        || features.knows_weights
}
