//! A scenario checked against a protocol, with every default filled in.

use std::any::TypeId;
use std::convert::Infallible;
use std::time::Duration;

use super::network::Network;
use super::script::{self, Script};
use super::{Engine, OutputHook, ProgressHook, Scenario, Settings, check_size};
use crate::error::{Error, require};
use crate::mutex::Cue;
use crate::protocol::{Goal, Id, Protocol, Wiring, Workload, World};

/// Messages grow with the square of this.
const MAX_COMPLETE: usize = 100_000;
/// Far enough from `u64::MAX` that a saturated round is always past it.
const LAST_ROUND: u64 = 1 << 62;
const FREE_RUN_TIME: Duration = Duration::from_secs(600);
const KIB: usize = 1024;

#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) algorithm: &'static str,
    pub(crate) goal: Goal,
    /// `None` when a check chooses the schedule.
    pub(crate) engine: Option<Engine>,
    pub(crate) world: World,
    pub(crate) network: Network,
    pub(crate) script: Script,
    pub(crate) limits: Limits,
    pub(crate) tick: Duration,
    pub(crate) stack_bytes: usize,
    pub(crate) on_output: Option<OutputHook>,
    pub(crate) on_progress: Option<ProgressHook>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) rounds: u64,
    pub(crate) messages: u64,
    /// Stops a protocol that loops on timers alone.
    pub(crate) timeouts: u64,
    /// Protects memory.
    pub(crate) in_flight: u64,
}

impl Plan {
    pub(crate) fn new<P: Protocol>(
        scenario: &Scenario,
        engine: Option<Engine>,
    ) -> Result<Self, Error> {
        let settings = &scenario.settings;
        check_ids(&settings.ids, P::Topology::COMPLETE)?;
        check_honoured::<P>(scenario, engine)?;

        let is_free = engine == Some(Engine::Free);
        let tick = Duration::from_nanos(settings.tick_nanos.unwrap_or(1_000_000));
        let tick_range = Duration::from_micros(1)..=Duration::from_secs(60);
        require(tick_range.contains(&tick), "a tick lasts from 1 microsecond to 1 minute")?;
        let stack_bytes = scenario.stack_bytes.unwrap_or(256 * KIB);
        require(stack_bytes >= 64 * KIB, "a stack needs at least 64 KiB")?;
        require(settings.timeout != Some(0), "a timeout is at least 1 round")?;
        let ticks_in = |time: Duration| time.div_duration_f64(tick).ceil() as u64;

        let workload = workload(settings)?;
        let mut limits = limits(settings, &workload);
        let mut world = World::new(settings.ids.clone(), settings.seed, 0, workload);
        let network = Network::new(settings, &world, u64::from(!is_free))?;
        let mut round_trip = network.delay.end().saturating_mul(2);
        if is_free {
            round_trip = round_trip.saturating_add(ticks_in(scheduler_margin(world.size())));
            limits.rounds =
                limits.rounds.min(settings.max_rounds.unwrap_or(ticks_in(FREE_RUN_TIME)));
        }
        world.timeout_rounds = settings.timeout.unwrap_or(round_trip);

        Ok(Self {
            algorithm: P::NAME,
            goal: P::GOAL,
            engine,
            script: script::write(settings, &world, P::INITIATED)?,
            world,
            network,
            limits,
            tick,
            stack_bytes,
            on_output: scenario.on_output.clone(),
            on_progress: scenario.on_progress.clone(),
        })
    }

    /// Whether a protocol has timers other than those of a lock's client.
    pub(crate) fn has_timeouts<P: Protocol>() -> bool {
        ![TypeId::of::<Infallible>(), TypeId::of::<Cue>()].contains(&TypeId::of::<P::Timer>())
    }

    /// What a round is called.
    pub(crate) fn time_unit(&self) -> &'static str {
        match self.engine {
            Some(Engine::Free) => "tick",
            Some(_) => "round",
            None => "step",
        }
    }

    /// Whether time passes in rounds, within which everything is simultaneous.
    pub(crate) fn has_rounds(&self) -> bool {
        matches!(self.engine, Some(Engine::Lockstep | Engine::Sim))
    }
}

fn check_ids(ids: &[Id], is_complete: bool) -> Result<(), Error> {
    check_size(ids.len())?;
    if is_complete && ids.len() > MAX_COMPLETE {
        let reason = "the most for an algorithm in which everyone knows everyone; use fewer, or \
                      an algorithm that knows only its neighbours";
        return Err(Error::TooLarge { limit: MAX_COMPLETE, reason: reason.into() });
    }
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::DuplicateId { id: pair[0] }),
        None => Ok(()),
    }
}

/// Refuses the options that would otherwise be ignored.
fn check_honoured<P: Protocol>(scenario: &Scenario, engine: Option<Engine>) -> Result<(), Error> {
    let settings = &scenario.settings;
    let has_workload =
        settings.entries.is_some() || settings.hold.is_some() || settings.think.is_some();
    for (is_ignored, why) in [
        (
            !settings.initiators.is_empty() && !P::INITIATED,
            "takes no initiators: every process starts",
        ),
        (
            settings.timeout.is_some() && !Plan::has_timeouts::<P>(),
            "takes no timeout: it waits for ever",
        ),
        (
            has_workload && P::GOAL != Goal::MutualExclusion,
            "is no lock, so it takes no entries, hold or think",
        ),
    ] {
        if is_ignored {
            return Err(Error::invalid(format!("{} {why}", P::NAME)));
        }
    }
    let has_threads = matches!(engine, Some(Engine::Lockstep | Engine::Free));
    require(
        has_threads || scenario.stack_bytes.is_none(),
        "only lockstep and free take a stack size",
    )?;
    let has_clock = engine == Some(Engine::Free);
    require(has_clock || settings.tick_nanos.is_none(), "only the free engine takes a tick")
}

fn workload(settings: &Settings) -> Result<Workload, Error> {
    let entries = settings.entries.unwrap_or(1);
    let hold = settings.hold.clone().unwrap_or(1..=1);
    let think = settings.think.clone().unwrap_or(0..=0);
    require(entries > 0, "entries is at least 1")?;
    require(!hold.is_empty(), "the range of hold runs backwards")?;
    require(!think.is_empty(), "the range of think runs backwards")?;
    Ok(Workload { entries, hold, think })
}

/// The default leaves room for any built-in algorithm, yet stops a small endless run in seconds.
fn limits(settings: &Settings, workload: &Workload) -> Limits {
    let n = settings.ids.len() as u64;
    // A token goes on circling while everyone thinks.
    let per_entry = workload.think.end().saturating_mul(500).saturating_add(4 * n * n);
    let usual = 1_000_000 + 250 * n + per_entry.saturating_mul(workload.entries).min(100_000_000);
    let messages = settings.max_messages.unwrap_or(usual);
    Limits {
        rounds: settings.max_rounds.unwrap_or(LAST_ROUND).min(LAST_ROUND),
        messages,
        // A visit to a lock takes two timers, and may take a single message.
        timeouts: messages.saturating_mul(2).saturating_add(1_000_000),
        in_flight: 10_000_000 + 4 * n,
    }
}

/// How long a round trip may wait for a core, with up to n² messages queued ahead of it.
fn scheduler_margin(n: u32) -> Duration {
    let queued = Duration::from_micros(5).saturating_mul(n.saturating_mul(n));
    Duration::from_millis(250) + queued.min(Duration::from_secs(10))
}
