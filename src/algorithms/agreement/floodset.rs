use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Complete, Context, Cost, Features, Goal, Id, Message, Output, Parameter, Protocol, shown,
};

/// FloodSet: agreement in synchronous rounds, despite crashes (Lynch, section 6.2).
///
/// Each process proposes its id. In each phase it sends all the values that it knows to everyone.
/// After the last phase it decides on the least. With at most f crashes, one of f + 1 phases has
/// none, and after that phase all know the same values. With only f phases, a process that crashes
/// in the middle of a broadcast can leave one knowing a value that another lacks.
///
/// A phase lasts half the [`timeout`](crate::Scenario::timeout), which by default is as long as the
/// slowest message takes.
///
/// ```
/// use ringleader::{Check, Scenario, Verdict, agreement::FloodSet};
///
/// let with_one_crash = |phases| {
///     let scenario = Scenario::new(1..=3).parameter(FloodSet::PHASES, phases);
///     Check::new(scenario).timed().max_crashes(1).run(FloodSet::new)
/// };
/// assert_eq!(with_one_crash(2)?.verdict(), Verdict::Ok);
/// assert_eq!(with_one_crash(1)?.verdict(), Verdict::Disagreement);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct FloodSet {
    known: BTreeSet<u64>,
    /// Counted from 0.
    phase: u32,
}

/// The copies of a broadcast share one set.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Known {
    phase: u32,
    values: Arc<BTreeSet<u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EndOfPhase;

const USUAL_PHASES: u64 = 2;

impl FloodSet {
    /// How many phases there are. It survives one crash fewer. The default is 2.
    pub const PHASES: Parameter = Parameter::number(
        "phases",
        "K",
        1..=100_000,
        "How many phases there are: one more than the crashes to survive [default: 2]",
    );

    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { known: BTreeSet::from([id]), phase: 0 }
    }

    fn flood(&self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Phase(self.phase));
        cx.broadcast(Known { phase: self.phase, values: Arc::new(self.known.clone()) });
        cx.set_timer(EndOfPhase, cx.timeout_rounds().div_ceil(2));
    }
}

impl Protocol for FloodSet {
    const NAME: &'static str = "floodset";
    const GOAL: Goal = Goal::Agreement;
    const FEATURES: Features = Features::NONE.always_ends().parameters(&[Self::PHASES]);
    type Topology = Complete;
    type Message = Known;
    type Timer = EndOfPhase;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.output(Output::Propose(cx.id()));
        self.flood(cx);
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, message: Known) {
        self.known.extend(message.values.iter());
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: EndOfPhase) {
        self.phase += 1;
        if u64::from(self.phase) < cx.parameter(Self::PHASES).unwrap_or(USUAL_PHASES) {
            self.flood(cx);
        } else if let Some(&least) = self.known.first() {
            cx.output(Output::Decide(least));
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("knows", shown::list(&self.known))]
    }
}

impl Message for Known {
    fn kind(&self) -> &'static str {
        "flood"
    }

    fn phase(&self) -> Option<u32> {
        Some(self.phase)
    }
}

impl FloodSet {
    pub(crate) const ABOUT: About = About {
        summary: "Agreement in synchronous rounds, by flooding all known values",
        assumes: "FloodSet assumes that each message arrives within its phase, that there are more \
             phases than crashes, and that no process is paused or comes back",
        cost: |case| Cost::new("n(n - 1) for each phase", case.n() * (case.n() - 1.0)),
    };
}
