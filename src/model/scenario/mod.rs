//! What goes into a run.

mod clock;
mod cuts;
mod demand;
mod fault;
mod leader;
mod limits;
mod network;
mod order;
mod pace;
pub(crate) mod script;
mod settings;
mod shape;
mod stopper;
mod weights;

use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::ops::{RangeBounds, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use crate::base::error::Error;
use crate::base::memory;
use crate::protocol::{Argument, Effect, Id, Index, Output, Parameter};
pub(crate) use clock::Clock;
pub use clock::Engine;
pub(crate) use fault::{Aimed, At, Fault, Partition, Span};
pub use fault::{LEADER, Link};
pub(crate) use limits::{Limits, usual_length};
pub(crate) use network::{Arrival, LinkMemory, Network};
pub(crate) use order::{arrange, factorial, ids_in_order};
pub(crate) use pace::Pace;
pub(crate) use script::Scripted;
pub(crate) use settings::Settings;
pub use settings::Wins;
pub use shape::Shape;
pub(crate) use shape::lay_out;
pub use stopper::Canceller;
pub(crate) use stopper::{Interruption, Stopper};
pub(crate) use weights::{total, weigh};

const MAX_PROCESSES: usize = 20_000_000;

/// The ids are held a few times over before an engine asks for memory of its own.
fn check_size(processes: usize) -> Result<(), Error> {
    match processes {
        0 => Err(Error::EmptyRing),
        1..=MAX_PROCESSES => memory::require_each(processes, 4 * size_of::<Id>()),
        _ => Err(Error::TooLarge {
            limit: MAX_PROCESSES,
            reason: "the most that the sim engine takes; use a smaller ring".into(),
        }),
    }
}

/// The ends of these links, in the order of their first mention.
fn mentioned(links: &[(Id, Id)]) -> Arc<[Id]> {
    let (mut ids, mut seen) = (Vec::new(), HashSet::new());
    for &(a, b) in links {
        ids.extend([a, b].into_iter().filter(|&id| seen.insert(id)));
    }
    ids.into()
}

/// Everything about a run but the protocol: the ids, the engine, the faults and the limits.
///
/// Build one, then [`run`](Self::run) or [`record`](Self::record) any number of protocols in it.
/// The options are checked then, and one that cannot be honoured is an [`Error`]. `Display`
/// gives the scenario as flags for the `ringleader` program.
///
/// ```
/// use ringleader::{Engine, Scenario, Verdict, election::Bully};
///
/// let scenario = Scenario::new(1..=4).engine(Engine::Sim).crash(4, 0).recover(4, 30);
/// assert_eq!(scenario.run(Bully::new)?.leader(), Some(4));
/// assert_eq!(scenario.to_string(), "--ids 1,2,3,4 --crash 4 --recover 4@30 --engine sim");
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Scenario {
    pub(crate) settings: Settings,
    pub(crate) engine: Engine,
    pub(crate) stack_bytes: Option<usize>,
    pub(crate) on_output: Option<OutputHook>,
    pub(crate) on_progress: Option<ProgressHook>,
    /// Hears what each step asks for, so that a search can aim its faults. It hears of messages only if
    /// the network `varies`.
    pub(crate) on_step: Option<StepHook>,
    pub(crate) stopper: Stopper,
    pub(crate) followed: Option<Id>,
    /// Whether a program holds the run, and may add faults to it or go on with it for ever.
    pub(crate) is_live: bool,
}

pub(crate) type OutputHook = Arc<dyn Fn(Id, Output) + Send + Sync>;
pub(crate) type StepHook = Arc<dyn Fn(Index, &VecDeque<Effect>) + Send + Sync>;
pub(crate) type ProgressHook = Arc<dyn Fn(u64) + Send + Sync>;

impl Scenario {
    /// One process for each id. A process's right neighbour is the next one listed, and the last
    /// one's is the first.
    pub fn new(ids: impl IntoIterator<Item = Id>) -> Self {
        // One too many is enough to refuse an endless list.
        let ids = ids.into_iter().take(MAX_PROCESSES + 1).collect();
        Self::with(Settings { ids, ..Settings::default() })
    }

    /// A graph with these [`links`](Self::links), and the ids in the order of their first mention.
    pub fn from_links(links: impl IntoIterator<Item = (Id, Id)>) -> Self {
        let mut scenario = Self::new([]).links(links);
        scenario.settings.ids = mentioned(scenario.settings.links.as_deref().unwrap_or_default());
        scenario
    }

    /// Links just these pairs of processes, both ways. The graph must be connected. A protocol
    /// for a [`Ring`](crate::Ring) takes only a graph that is one cycle, on which the first link
    /// points to the right, and one for a [`Complete`](crate::Complete) graph only that.
    pub fn links(mut self, links: impl IntoIterator<Item = (Id, Id)>) -> Self {
        self.settings.links = Some(links.into_iter().take(shape::MAX_LINKS + 1).collect());
        (self.settings.weights, self.settings.weight_error) = (None, None);
        self
    }

    /// Like [`links`](Self::links), each with its [weight](crate::Context::weight). Plain links all
    /// weigh 1, and those of a [`shape`](Self::shape) get distinct weights from the seed.
    pub fn weighted_links(mut self, links: impl IntoIterator<Item = (Id, Id, f64)>) -> Self {
        let links = links.into_iter().take(shape::MAX_LINKS + 1);
        let (links, weights): (Vec<_>, Vec<_>) =
            links.map(|(a, b, weight)| ((a, b), weight)).unzip();
        (self.settings.links, self.settings.weights) = (Some(links.into()), Some(weights.into()));
        self.settings.weight_error = None;
        self
    }

    /// Gives processes names, which reports, stories and pictures use beside the ids. Handlers do
    /// not see them.
    pub fn names(mut self, names: impl IntoIterator<Item = (Id, impl Into<String>)>) -> Self {
        let names = names.into_iter().map(|(id, name)| (id, name.into()));
        self.settings.names = settings::names_from(names.collect());
        self
    }

    /// Gives the processes the [`links`](Self::links) of a shape.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.settings.shape = Some(shape);
        self
    }

    /// Tells a protocol that [knows the diameter](crate::Features::knows_diameter) this one, and
    /// not the true one.
    pub fn diameter(mut self, hops: u64) -> Self {
        self.settings.diameter = Some(hops);
        self
    }

    /// Chooses which end of the ids wins a [ranked](crate::Features::ranked) election.
    pub fn wins(mut self, wins: Wins) -> Self {
        self.settings.wins = Some(wins);
        self
    }

    /// Turns on one of the protocol's own switches.
    pub fn enable(mut self, switch: Parameter) -> Self {
        self.settings.options.insert(switch.name.into(), Argument::Switch(true));
        self
    }

    /// Sets one of the protocol's own numbers.
    pub fn parameter(mut self, number: Parameter, value: u64) -> Self {
        self.settings.options.insert(number.name.into(), Argument::Number(value));
        self
    }

    pub(crate) fn with(settings: Settings) -> Self {
        Self {
            settings,
            engine: Engine::default(),
            stack_bytes: None,
            on_output: None,
            on_progress: None,
            on_step: None,
            stopper: Stopper::default(),
            followed: None,
            is_live: false,
        }
    }

    /// Chooses the engine. The default is [`Engine::Lockstep`].
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = engine;
        self
    }

    /// Seeds losses, duplicates, delays, a lock's times, a random shape and the handlers' random choices.
    /// The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Has `id` start in `round`, if the protocol is [`INITIATED`](crate::Protocol::INITIATED) or
    /// [wakeable](crate::Features::wakeable). Without any, the live id of the lowest rank starts
    /// the first kind in round 0, and everyone starts the second.
    pub fn initiator(mut self, id: Id, round: u64) -> Self {
        self.settings.initiators.push(At { id, round });
        self
    }

    /// Sets [`Context::timeout_rounds`](crate::Context::timeout_rounds). The default is twice
    /// the longest delay of one link, and on [`Engine::Free`] a margin for the OS
    /// scheduler besides.
    pub fn timeout(mut self, rounds: u64) -> Self {
        self.settings.timeout = Some(rounds);
        self
    }

    /// How many visits each of a lock's clients makes. The default is 1.
    pub fn entries(mut self, entries: u64) -> Self {
        self.settings.entries = Some(entries);
        self
    }

    /// How many rounds a lock's client stays inside, drawn for each visit. The default is 1.
    pub fn hold(mut self, rounds: RangeInclusive<u64>) -> Self {
        self.settings.hold = Some(rounds);
        self
    }

    /// How many rounds a lock's client waits between visits, or a store's between operations. It is
    /// drawn each time, and the default is 0.
    pub fn think(mut self, rounds: RangeInclusive<u64>) -> Self {
        self.settings.think = Some(rounds);
        self
    }

    /// Crashes `id` at the beginning of `round`. It loses its timers, and all of its state that is
    /// not [stable](crate::Protocol::stable). Messages that it has sent still arrive; those that
    /// reach it while it is down are dropped.
    pub fn crash(self, id: Id, round: u64) -> Self {
        self.fault(Fault::Crash(At { id, round }))
    }

    /// Brings a crashed process back at the beginning of `round`, and starts it.
    pub fn recover(self, id: Id, round: u64) -> Self {
        self.fault(Fault::Recover(At { id, round }))
    }

    /// Has every process that recovers lose its [stable](crate::Protocol::stable) state too.
    pub fn amnesia(mut self) -> Self {
        self.settings.amnesia = true;
        self
    }

    /// Has `id` take no step during `rounds`. It keeps its state, and its messages and timers wait
    /// for the end of the pause. A crash ends the pause.
    pub fn pause(self, id: Id, rounds: impl RangeBounds<u64>) -> Self {
        self.fault(Fault::Pause { id, rounds: Span::new(rounds) })
    }

    /// Cuts the links between the groups during `rounds`, such as `5..20` or `..`. Processes that
    /// are not listed form one more group. A message is dropped if its link is cut when it is
    /// sent or when it arrives.
    pub fn partition(
        self,
        groups: impl IntoIterator<Item = impl IntoIterator<Item = Id>>,
        rounds: impl RangeBounds<u64>,
    ) -> Self {
        let Span { from, until } = Span::new(rounds);
        let groups = groups.into_iter().map(Vec::from_iter).collect();
        self.fault(Fault::Partition(Partition { groups, from, until }))
    }

    /// Cuts the one link between two processes, both ways, as a [`partition`](Self::partition) does.
    pub fn cut(self, one: Id, other: Id, rounds: impl RangeBounds<u64>) -> Self {
        self.fault(Fault::Cut { from: one, to: other, one_way: false, rounds: Span::new(rounds) })
    }

    /// Drops the messages from one process to another during `rounds`. Those coming back arrive.
    pub fn one_way_cut(self, from: Id, to: Id, rounds: impl RangeBounds<u64>) -> Self {
        self.fault(Fault::Cut { from, to, one_way: true, rounds: Span::new(rounds) })
    }

    /// Has the clock of `id` run at `rate` times the true one during `rounds`. Its timers and its
    /// [`now`](crate::Context::now) follow. The rate is from 0.001 to 1000, in steps of a millionth.
    pub fn drift(self, id: Id, rate: f64, rounds: impl RangeBounds<u64>) -> Self {
        self.fault(Fault::Drift { id, rate, rounds: Span::new(rounds) })
    }

    /// Has the [`now`](crate::Context::now) of `id` step by this many rounds, at the beginning of
    /// `round`. Its timers do not notice.
    pub fn jump(self, id: Id, by: i64, round: u64) -> Self {
        self.fault(Fault::Jump { id, by, round })
    }

    /// As [`delay`](Self::delay), for the messages that are sent on `link` during `rounds`. The
    /// default timeout does not grow to allow for it.
    pub fn link_delay(
        self,
        link: Link,
        delay: RangeInclusive<u64>,
        rounds: impl RangeBounds<u64>,
    ) -> Self {
        self.fault(Fault::LinkDelay { link, delay, rounds: Span::new(rounds) })
    }

    /// As [`loss`](Self::loss), for the messages that are sent on `link` during `rounds`.
    pub fn link_loss(self, link: Link, probability: f64, rounds: impl RangeBounds<u64>) -> Self {
        self.fault(Fault::LinkLoss { link, probability, rounds: Span::new(rounds) })
    }

    pub(crate) fn fault(mut self, fault: Fault) -> Self {
        self.settings.faults.push(fault);
        self
    }

    /// Loses each message with this probability.
    pub fn loss(mut self, probability: f64) -> Self {
        self.settings.loss = probability;
        self
    }

    /// Makes a second copy of each message with this probability.
    pub fn duplicate(mut self, probability: f64) -> Self {
        self.settings.duplicate = probability;
        self
    }

    /// How many rounds a message takes, drawn for each. The default is 1. Links stay FIFO.
    pub fn delay(mut self, rounds: RangeInclusive<u64>) -> Self {
        self.settings.delay = Some(rounds);
        self
    }

    /// Lets a message overtake others on its link. The default delay becomes `1..=3`.
    pub fn reorder(mut self) -> Self {
        self.settings.reorder = true;
        self
    }

    /// Ends the run after this round at the latest, and judges it as it stands. That is no limit.
    pub fn run_for(mut self, rounds: u64) -> Self {
        self.settings.run_for = Some(rounds);
        self
    }

    /// Stops with [`Verdict::Limit`](crate::Verdict::Limit) rather than go past this round. Only
    /// [`Engine::Free`] has a default: ten minutes' worth of ticks.
    pub fn max_rounds(mut self, rounds: u64) -> Self {
        self.settings.max_rounds = Some(rounds);
        self
    }

    /// Stops with [`Verdict::Limit`](crate::Verdict::Limit) after the round in which more
    /// messages than this have been sent. The default is about 1,000,000 + 250n + 4n², where the
    /// last term grows with a lock's workload and is at most 100,000,000. A run also stops after
    /// twice as many timeouts and a million more. There is no default for a run without faults of
    /// a protocol that [always ends](crate::Features::always_ends).
    pub fn max_messages(mut self, messages: u64) -> Self {
        self.settings.max_messages = Some(messages);
        self
    }

    /// Stops with [`Verdict::Limit`](crate::Verdict::Limit) as soon as more messages than this are
    /// on their way, which protects memory. The default is 10,000,000 + 4n. On Linux there is
    /// none for a run without faults of a protocol that [never terminates](crate::Features::runs_for_timeouts).
    /// Such a run gives [`Error::OutOfMemory`] if it does not fit.
    pub fn max_in_flight(mut self, messages: u64) -> Self {
        self.settings.max_in_flight = Some(messages);
        self
    }

    /// The wall-clock time that stands for a round on [`Engine::Free`]. The default is 1 ms.
    pub fn tick(mut self, tick: Duration) -> Self {
        self.settings.tick_nanos = Some(tick.as_nanos().try_into().unwrap_or(u64::MAX));
        self
    }

    /// The stack of each process's thread, at least 64 KiB. The default is 256 KiB.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.stack_bytes = Some(bytes);
        self
    }

    /// Logs only the steps of this process, and those that take a message whose
    /// [origin](crate::Message::origin) it is.
    pub fn follow(mut self, id: Id) -> Self {
        self.followed = Some(id);
        self
    }

    /// Calls `hook` with each output, on the process's own thread and before any message that the
    /// same handler sent can arrive. Between [`Output::Enter`] and [`Output::Exit`] a correct
    /// lock therefore guards a real resource. Checks and searches do not call it.
    pub fn on_output(mut self, hook: impl Fn(Id, Output) + Send + Sync + 'static) -> Self {
        self.on_output = Some(Arc::new(hook));
        self
    }

    /// Calls `hook` now and then with the work done so far: messages sent in a run, states visited
    /// in a check, seeds tried in a search.
    pub fn on_progress(mut self, hook: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(hook));
        self
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)?;
        if self.engine != Engine::default() {
            write!(f, " --engine {}", self.engine)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scenario({self})")
    }
}
