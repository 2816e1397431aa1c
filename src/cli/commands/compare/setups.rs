//! From the lists in the arguments to what each row runs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::args::{Args, Arrangement};
use super::lists;
use crate::cli::input::algorithms::{Algorithms, has_option, is_length};
use crate::cli::input::faults::Faults;
use crate::cli::input::flags::given;
use crate::cli::input::processes::Processes;
use crate::cli::input::values::{self, ShapeName};
use crate::cli::output::comparison::{Row, Runs, Sample, Setting};
use crate::cli::problem::Problem;
use crate::front::catalog::Entry;
use crate::many::search::Orders;
use crate::model::plan::Plan;
use crate::protocol::{Argument, LinkKind};
use crate::{Engine, Error, Limit, Order, Report, Scenario};

/// What one row measures.
#[derive(Clone)]
pub struct Setup<'a> {
    pub entry: &'a Entry,
    /// With the first seed. Each run gives it ids of its own.
    scenario: Scenario,
    shape: Option<ShapeName>,
    order: Arrangement,
    nodes: usize,
    id_range: Option<RangeInclusive<u64>>,
    options: Vec<Setting>,
    faults: Faults,
    /// As [`Row::conditions`].
    conditions: Vec<Setting>,
}

/// Every combination, with the sizes innermost.
pub fn all<'a>(
    args: &Args,
    entries: &'a [Entry],
    algorithms: &Algorithms,
) -> Result<Vec<Setup<'a>>, Problem> {
    let variants = lists::variants(&args.faults)?;
    let start = Scenario::new([]).engine(Engine::Sim).seed(args.seed);
    let mut start = args.time_limit.apply(args.limits.apply(args.round.apply(start)));
    // All the runs share one deadline.
    start.stopper = start.stopper.started();
    let mut all = Vec::new();
    for entry in entries {
        // A flag goes to the algorithms that take it. If none does it goes to all, and is refused.
        let gets = |takes: &dyn Fn(&Entry) -> bool| takes(entry) || !entries.iter().any(takes);
        let mut scenario = start.clone();
        if gets(&|it| it.spec().has_clients) {
            scenario = args.workload.apply_to_lock(scenario);
        }
        if gets(&|it| it.spec().is_store) {
            scenario = args.workload.apply_to_store(scenario);
        }
        let mut setups = vec![Setup {
            entry,
            scenario,
            shape: None,
            order: Arrangement::Random,
            nodes: 0,
            id_range: args.id_range.clone(),
            options: Vec::new(),
            faults: args.faults.clone(),
            conditions: Vec::new(),
        }];
        for (&name, values) in &algorithms.options {
            if gets(&|it| has_option(it, name)) {
                vary(&mut setups, values, |it, &value| it.set_option(name, value, values.len()));
            }
        }
        if gets(&|it| it.description.topology == LinkKind::Graph) {
            vary(&mut setups, &args.shape, |setup, &shape| setup.shape = Some(shape));
        }
        vary(&mut setups, &variants, |it, variant| (it.faults, it.conditions) = variant.clone());
        if gets(&|it| it.description.features.has_timeouts) {
            let values = &args.timeout;
            vary(&mut setups, values, |it, &rounds| it.set_timeout(rounds, values.len()));
        }
        vary(&mut setups, &args.order, |setup, &order| setup.order = order);
        vary(&mut setups, &args.nodes, |setup, &nodes| setup.nodes = nodes);
        let has_initiators =
            gets(&|it| it.description.is_initiated || it.description.features.is_wakeable);
        for setup in setups {
            let initiators = if has_initiators { &args.initiators[..] } else { &[] };
            all.push(setup.with_processes(initiators, args.crash_highest)?);
        }
    }
    Ok(all)
}

/// Replaces each setup by one for each value, if there are any.
fn vary<'a, T>(setups: &mut Vec<Setup<'a>>, values: &[T], set: impl Fn(&mut Setup<'a>, &T)) {
    if values.is_empty() {
        return;
    }
    for setup in std::mem::take(setups) {
        for value in values {
            let mut variant = setup.clone();
            set(&mut variant, value);
            setups.push(variant);
        }
    }
}

impl<'a> Setup<'a> {
    fn set_option(&mut self, name: &'static str, value: Argument, values: usize) {
        self.scenario.settings.options.insert(name.into(), value);
        let setting = match value {
            Argument::Switch(_) => Setting::switch(name),
            Argument::Number(number) => {
                let mut parameters = self.entry.description.features.parameters.iter();
                let is_length = parameters.any(|it| it.name == name && is_length(self.entry, it));
                let text = if is_length { self.length(number) } else { number.to_string() };
                let meaning = format!("--{name}{}", if is_length { ", in rounds" } else { "" });
                Setting { meaning, is_listed: values > 1, ..Setting::new(name, text) }
            }
        };
        self.options.push(setting);
    }

    /// As a flag takes it: as a time, if a round has a length.
    fn length(&self, rounds: u64) -> String {
        self.scenario.settings.pace().time(rounds).unwrap_or(rounds.to_string())
    }

    fn set_timeout(&mut self, rounds: u64, values: usize) {
        self.scenario.settings.timeout = Some(rounds);
        let (meaning, is_listed) = ("timeout, in rounds".into(), values > 1);
        let timeout = Setting::new("timeout", self.length(rounds));
        self.conditions.push(Setting { meaning, is_listed, ..timeout });
    }

    /// Applies the flags that mention processes, which can be read once the size is known.
    fn with_processes(
        mut self,
        initiators: &[String],
        crash_highest: bool,
    ) -> Result<Self, Problem> {
        let mut scenario = given(self.scenario, self.shape.map(Into::into), Scenario::shape);
        scenario.settings.ids = Order::Ascending.ids(self.nodes, 0)?.into();
        let starts = Processes::of(&scenario).each_at("initiators", initiators)?;
        scenario = given(scenario, starts, |it, (id, round)| it.initiator(id, round));
        if !initiators.is_empty() {
            self.conditions.push(Setting::new("initiators", initiators.join(",")));
        }
        if crash_highest {
            scenario = scenario.crash(self.nodes as u64, 0);
            self.conditions.push(Setting::switch("crash-highest"));
        }
        self.conditions.extend(scenario.settings.run_for.map(|it| Setting::new("run-for", it)));
        self.conditions
            .extend(scenario.settings.pace().time(1).map(|it| Setting::new("round", it)));
        self.scenario = self.faults.apply(scenario)?;
        // The rows that wait for their turn must not take up memory.
        self.scenario.settings.ids = Arc::default();
        Ok(self)
    }

    /// Refuses what cannot be run, and gives the arrangements if the row is for all of them.
    pub fn prepare(&self) -> Result<Option<Orders<'a>>, Error> {
        let (code, scenario) = (&*self.entry.code, self.scenario(0)?);
        match self.order {
            Arrangement::All => Orders::new(code, &scenario).map(Some),
            _ => Plan::new(code, &scenario, Some(Engine::Sim)).map(|_| None),
        }
    }

    pub fn scenario(&self, run: u64) -> Result<Scenario, Error> {
        let seed = self.scenario.settings.seed.wrapping_add(run);
        let order = self.order.order().unwrap_or(Order::Ascending);
        let mut scenario = self.scenario.clone().seed(seed);
        scenario.settings.ids = order.ids(self.nodes, seed)?.into();
        self.id_range.iter().try_fold(scenario, Scenario::with_ids_from)
    }

    pub fn sample(&self, report: &Report) -> Sample {
        // A formula for one order takes for granted that everyone starts at once.
        let order = self.order.order().filter(|_| self.scenario.settings.initiators.is_empty());
        Sample::of(report, self.entry.cost(&report.case(order)))
    }

    /// Why no more runs are to be made.
    pub fn interruption(&self) -> Option<Limit> {
        self.scenario.stopper.interruption().map(Limit::from)
    }

    pub fn empty_row(&self, planned: u64) -> Row {
        let is_on_graph = self.entry.description.topology == LinkKind::Graph;
        let shape = self.shape.or(is_on_graph.then_some(ShapeName::Ring));
        Row {
            algorithm: self.entry.name(),
            is_lock: self.entry.spec().has_clients,
            options: self.options.clone(),
            conditions: self.conditions.clone(),
            shape: shape.as_ref().map(values::name).unwrap_or_default(),
            order: values::name(&self.order),
            nodes: self.nodes,
            pace: self.scenario.settings.pace(),
            planned,
            runs: Runs::default(),
            all_orders: None,
        }
    }
}
