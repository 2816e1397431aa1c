//! A scenario checked against a protocol, with every default filled in.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::base::error::{Error, require};
use crate::model::judge::{Judge, Rules, Spec, reads_weights};
use crate::model::scenario::script::{self, Script, Starters};
use crate::model::scenario::{
    Clock, Engine, Limits, Network, Scenario, Settings, Shape, Wins, lay_out, weigh,
};
use crate::protocol::{
    Argument, Code, Demand, Description, Features, Goal, Index, LinkKind, Links, Parameter,
    Workload, World,
};

const FREE_RUN_TIME: Duration = Duration::from_secs(600);
const KIB: usize = 1024;

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) algorithm: &'static str,
    /// The protocol's, unless the scenario has turned it upside down.
    pub(crate) goal: Goal,
    pub(crate) features: Features,
    /// Whether the protocol lists any.
    pub(crate) has_invariants: bool,
    #[cfg_attr(not(feature = "check"), expect(dead_code, reason = "only a check reads it"))]
    pub(crate) reads_weights: bool,
    /// `None` when a check chooses the schedule.
    pub(crate) engine: Option<Engine>,
    pub(crate) clock: Clock,
    /// As it was given.
    pub(crate) scenario: Scenario,
    pub(crate) world: World,
    /// Whether the scenario gave a shape or links, or the protocol is for graphs.
    pub(crate) is_on_graph: bool,
    /// Of the tree in `world.parents`.
    pub(crate) tree_diameter: Option<u64>,
    pub(crate) network: Network,
    pub(crate) script: Script,
    /// Whether everyone starts in round 0 without a line in the script.
    pub(crate) all_start: bool,
    pub(crate) amnesia: bool,
    pub(crate) limits: Limits,
    pub(crate) tick: Duration,
    pub(crate) stack_bytes: usize,
}

impl Plan {
    pub(crate) fn new(
        code: &dyn Code,
        scenario: &Scenario,
        engine: Option<Engine>,
    ) -> Result<Self, Error> {
        let plan = Self::of_past_run(code, scenario, engine)?;
        let settings = &scenario.settings;
        Limits::require_time_for(settings)?;
        // A check brings restarts of its own, and so may the program that holds a live ring.
        require(
            !settings.amnesia || settings.has_recovery() || engine.is_none() || scenario.is_live,
            "`amnesia` strikes a process that recovers, and none does; add `recover`",
        )?;
        Ok(plan)
    }

    /// For a run that has been made already. It is not refused for what it left untried.
    pub(crate) fn of_past_run(
        code: &dyn Code,
        scenario: &Scenario,
        engine: Option<Engine>,
    ) -> Result<Self, Error> {
        let description = &code.description();
        let (settings, mut features, clock) =
            (&scenario.settings, description.features, Clock::of(engine));
        let mut world = lay_out(settings, description.topology, description.name)?;
        check_honoured(description, settings, clock)?;
        code.validate(&world.ids).map_err(Error::invalid)?;
        let has_threads = engine.is_some_and(|engine| engine != Engine::Sim);
        require(
            has_threads || scenario.stack_bytes.is_none(),
            "only lockstep and free take a stack size",
        )?;
        let stack_bytes = scenario.stack_bytes.unwrap_or(256 * KIB);
        require(stack_bytes >= 64 * KIB, "a stack needs at least 64 KiB")?;
        let tick = Duration::from_nanos(settings.tick_nanos.unwrap_or(1_000_000));
        let tick_range = Duration::from_micros(1)..=Duration::from_secs(60);
        require(tick_range.contains(&tick), "a tick lasts from 1 microsecond to 1 minute")?;
        require(
            settings.round_nanos != Some(0),
            "a `round` stands for some time, and not for none",
        )?;
        require(settings.timeout != Some(0), "a timeout is at least 1 round")?;

        let goal = goal(description, settings.wins)?;
        let is_free = clock == Clock::Ticks;
        settings.check_faults_on_leader(&world, engine.is_some())?;
        let known = &*settings.as_far_as_known();
        let mut network = Network::new(known, &world, u64::from(!is_free))?;
        // A link's random choices go by the number of a message on it, so a link that may be disturbed
        // later must count from the start.
        network.varies |= scenario.is_live || settings.next_leader_fault().is_some();
        if let Some(id) = scenario.followed {
            world.require_index(id)?;
        }
        let ticks_in = |time: Duration| is_free.then(|| time.div_duration_f64(tick).ceil() as u64);
        let round_trips =
            network.delay.end().saturating_mul(2).saturating_mul(features.timeout_round_trips);
        let margin = ticks_in(scheduler_margin(world.size())).unwrap_or(0);
        world.timeout_rounds = settings.timeout.unwrap_or(round_trips.saturating_add(margin));
        world.seed = settings.seed;
        world.workload = workload(settings)?;
        world.initiators =
            BTreeSet::from_iter(settings.initiators.iter().map(|at| at.id)).into_iter().collect();
        world.standing_mask = if goal == Goal::LowestLeader { u64::MAX } else { 0 };
        world.arguments = settings.options.clone();
        features.servers = servers(description, settings)?;
        world.diameter = features.knows_diameter.then(|| diameter(settings, &world)).transpose()?;
        world.clocks = script::clocks(known, &world)?;
        if Spec::of(goal).is_store {
            let (has_cas, has_holder) = (features.has_cas, scenario.is_live);
            world.demand =
                Demand { has_cas, has_holder, ..settings.demand(&world, engine.is_some())? };
        }
        if reads_weights(description) {
            world.weights = weigh(settings, &world)?;
        }
        let mut tree_diameter = None;
        if let (Links::Graph(graph), true) = (&world.links, features.knows_tree) {
            let tree = graph.tree(0);
            world.parents = tree.parents.iter().flatten().map(|&(parent, _)| parent).collect();
            tree_diameter = Some(tree.diameter());
        }

        let starters = match (description.is_initiated, features.starts_everyone) {
            (true, _) => Starters::LowestStanding,
            (_, true) => Starters::EveryoneAlways,
            _ => Starters::Everyone,
        };
        let mut limits = Limits::new(settings, &features, &world, ticks_in(FREE_RUN_TIME));
        if scenario.is_live && features.runs_for_timeouts.is_some() {
            limits = limits.open_ended(settings);
        }
        Ok(Self {
            algorithm: description.name,
            reads_weights: reads_weights(description),
            goal,
            features,
            has_invariants: description.has_invariants,
            engine,
            clock,
            is_on_graph: settings.is_graph_for(description.topology),
            tree_diameter,
            network,
            script: script::write(known, &world, starters)?,
            all_start: !description.is_initiated && settings.initiators.is_empty(),
            amnesia: settings.amnesia,
            limits,
            world,
            tick,
            stack_bytes,
            scenario: Scenario { stopper: scenario.stopper.started(), ..scenario.clone() },
        })
    }

    /// The plan with which a run under way goes on, now that its faults or its end have been changed.
    pub(crate) fn changed(&self, code: &dyn Code, settings: Settings) -> Result<Self, Error> {
        Limits::require_time_for(&settings)?;
        let mut plan =
            Self::of_past_run(code, &Scenario { settings, ..self.scenario.clone() }, self.engine)?;
        plan.network.varies |= self.network.varies;
        Ok(plan)
    }

    /// The processes that a fault gives something to do, or another clock.
    pub(crate) fn processes_to_replan(&self) -> impl Iterator<Item = Index> {
        self.script.keys().copied().chain(self.world.clocks.disturbed())
    }

    pub(crate) fn rules(&self) -> Rules {
        let (entries, servers) = (self.world.workload.entries, self.features.servers);
        let pace = self.scenario.settings.pace().on(self.clock);
        Rules { goal: self.goal, clock: self.clock, pace, entries, servers }
    }

    /// Rotating a ring changes nothing, unless a lock gives the first process its token.
    pub(crate) fn may_rotate(&self) -> bool {
        self.world.links.kind() == LinkKind::Ring && !Spec::of(self.goal).has_clients
    }

    pub(crate) fn judge(&self) -> Judge {
        Judge::new(self.rules(), &self.world)
    }
}

/// The settings that mean nothing to this protocol, each with the words that refuse it.
pub(crate) fn ignored(description: &Description) -> Vec<(&'static str, &'static str)> {
    let (features, spec) = (&description.features, Spec::of(description.goal));
    let has_initiators = description.is_initiated || features.is_wakeable;
    let no_lock = "is no lock, so it takes no entries, hold or think";
    let no_store = "is no store, so it takes no clients, operations or keys";
    let all = [
        ("initiators", has_initiators, "takes no initiators: every process starts"),
        ("timeout", features.has_timeouts, "takes no timeout: it waits for ever"),
        ("entries", spec.has_clients, no_lock),
        ("hold", spec.has_clients, no_lock),
        ("think", spec.has_clients || spec.is_store, no_lock),
        ("clients", spec.is_store, no_store),
        ("operations", spec.is_store, no_store),
        ("keys", spec.is_store, no_store),
        ("diameter", features.knows_diameter, "takes no diameter: it needs none"),
    ];
    all.into_iter().filter(|&(_, is_used, _)| !is_used).map(|(name, _, why)| (name, why)).collect()
}

/// Refuses the options that would otherwise be ignored.
fn check_honoured(
    description: &Description,
    settings: &Settings,
    clock: Clock,
) -> Result<(), Error> {
    let Description { name, features, .. } = description;
    let given = [
        ("initiators", !settings.initiators.is_empty()),
        ("timeout", settings.timeout.is_some()),
        ("entries", settings.entries.is_some()),
        ("hold", settings.hold.is_some()),
        ("think", settings.think.is_some()),
        ("clients", settings.clients.is_some()),
        ("operations", settings.operations.is_some()),
        ("keys", settings.keys.is_some()),
        ("diameter", settings.diameter.is_some()),
    ];
    let refuse = |why| Err(Error::invalid(format!("{name} {why}")));
    if let Some((_, why)) = ignored(description).iter().find(|it| given.contains(&(it.0, true))) {
        return refuse(*why);
    }
    let spec = Spec::of(description.goal);
    if spec.is_store && (description.is_initiated || features.is_wakeable) {
        return refuse(
            "is a store, so all its processes must start, and it can have no initiators",
        );
    }
    if spec.needs_invariants && !description.has_invariants {
        return refuse("has a goal of its own and states no invariant, so nothing would judge it");
    }
    for (option, &argument) in &settings.options {
        let parameter = features.parameters.iter().find(|it| it.name == option);
        check_argument(parameter, argument)
            .map_err(|why| Error::invalid(format!("{name} {}", why.replace("{}", option))))?;
    }
    (features.check_options)(&settings.options).map_err(Error::invalid)?;
    require(
        clock == Clock::Ticks || settings.tick_nanos.is_none(),
        "only the free engine takes a tick",
    )
}

/// The refusal has `{}` for the option's name.
fn check_argument(parameter: Option<&Parameter>, argument: Argument) -> Result<(), String> {
    match (parameter.ok_or("has no option `{}`")?.number, argument) {
        (None, Argument::Switch(_)) => Ok(()),
        (None, Argument::Number(_)) => Err("takes `{}` as a switch, with no number".into()),
        (Some((_, least, most)), Argument::Number(it)) if (least..=most).contains(&it) => Ok(()),
        (Some((_, least, u64::MAX)), _) => Err(format!("needs `{{}}` to be at least {least}")),
        (Some((_, least, most)), _) => Err(format!("needs `{{}}` to be from {least} to {most}")),
    }
}

/// The protocol's goal, as `wins` turns it.
pub(crate) fn goal(description: &Description, wins: Option<Wins>) -> Result<Goal, Error> {
    let wanted = match wins {
        None => return Ok(description.goal),
        Some(Wins::Highest) => Goal::HighestLeader,
        Some(Wins::Lowest) => Goal::LowestLeader,
    };
    let why = match description.goal {
        goal if goal == wanted => return Ok(goal),
        Goal::HighestLeader | Goal::LowestLeader if description.features.is_ranked => {
            return Ok(wanted);
        }
        Goal::HighestLeader => "always elects the highest id",
        Goal::LowestLeader => "always elects the lowest id",
        _ => "elects nobody by id",
    };
    Err(Error::invalid(format!("{} {why}, so it takes no `wins`", description.name)))
}

fn servers(description: &Description, settings: &Settings) -> Result<u32, Error> {
    let Description { name, features, .. } = description;
    let Some(Parameter { name: option, .. }) = features.servers_option else {
        return Ok(features.servers);
    };
    let servers = match settings.options.get(option) {
        Some(&Argument::Number(given)) => given,
        _ => features.servers.into(),
    };
    let advice = format!("add processes, or lower `{option}`");
    let why = format!("{name} needs a client beside the {servers} that serve; {advice}");
    require(servers < settings.ids.len() as u64, &why).map(|()| servers as u32)
}

fn diameter(settings: &Settings, world: &World) -> Result<u64, Error> {
    let shape = settings.shape.or(settings.links.is_none().then_some(Shape::Ring));
    let of_shape =
        || shape.filter(|_| world.links.kind() == LinkKind::Graph)?.known_diameter(world.size());
    settings.diameter.or_else(of_shape).or_else(|| world.links.diameter()).ok_or_else(|| {
        Error::invalid(
            "this graph's diameter would take too long to find; give it, or more, as `diameter`",
        )
    })
}

fn workload(settings: &Settings) -> Result<Workload, Error> {
    let entries = settings.entries.unwrap_or(1);
    let hold = settings.hold.clone().unwrap_or(1..=1);
    let think = settings.think.clone().unwrap_or(0..=0);
    require(entries > 0, "entries is at least 1")?;
    require(!hold.is_empty(), "the range of hold runs backwards")?;
    require(!think.is_empty(), "the range of think runs backwards")?;
    Ok(Workload { entries, hold, think, is_drawn: settings.draws_lengths })
}

/// How long a round trip may wait for a core, with up to n² messages queued ahead of it.
fn scheduler_margin(n: u32) -> Duration {
    let queued = Duration::from_micros(5).saturating_mul(n.saturating_mul(n));
    Duration::from_millis(250) + queued.min(Duration::from_secs(10))
}
