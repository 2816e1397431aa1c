use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::base::random::{Purpose, Random};
use crate::protocol::{AnyContext, Context, Effect, Output, Protocol, TimerKind, TimerName, World};

/// The application that uses a lock: it asks, works inside, leaves, thinks and asks again.
///
/// A lock keeps one in its state. The client makes the outputs that the verdict rests on, and
/// sets [`Cue`] timers from the run's [`entries`](crate::Scenario::entries),
/// [`hold`](crate::Scenario::hold) and [`think`](crate::Scenario::think). A lock with timers of
/// its own gives its timer type a `From<Cue>`.
///
/// Each visit is one call of `request`, `enter` and `exit`, in that order. A call out of turn is a
/// bug in the lock: it panics, and the verdict names the process.
///
/// This lock lets everyone in, and is caught:
///
/// ```
/// use ringleader::mutex::{Client, Cue};
/// use ringleader::{Complete, Context, Goal, Id, Message, Protocol, Scenario, Verdict};
///
/// struct Open(Client);
///
/// #[derive(Clone, Debug)]
/// struct Hello;
///
/// impl Message for Hello {
///     fn kind(&self) -> &'static str { "hello" }
/// }
///
/// impl Protocol for Open {
///     const NAME: &'static str = "open";
///     const GOAL: Goal = Goal::MutualExclusion;
///     type Topology = Complete;
///     type Message = Hello;
///     type Timer = Cue;
///
///     fn start(&mut self, cx: &mut Context<'_, Self>) {
///         self.0.start(cx);
///     }
///
///     fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Hello) {}
///
///     fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
///         match cue {
///             Cue::Request => {
///                 self.0.request(cx);
///                 self.0.enter(cx); // A real lock asks the others first.
///             }
///             Cue::Exit => self.0.exit(cx),
///         }
///     }
/// }
///
/// let report = Scenario::new([1, 2]).run(|_| Open(Client::default()))?;
/// assert_eq!(report.verdict(), Verdict::Overlap);
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Client {
    visits_made: u64,
    place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Place {
    #[default]
    Outside,
    Waiting,
    Inside,
    Done,
}

impl Place {
    fn phrase(self) -> &'static str {
        match self {
            Self::Outside => "outside, with no request",
            Self::Waiting => "waiting",
            Self::Inside => "inside",
            Self::Done => "done with all its visits",
        }
    }
}

/// The timers by which a [`Client`] tells its lock what it wants next. There will be no others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cue {
    /// It has finished thinking: call [`Client::request`], and ask for the lock.
    Request,
    /// It has finished inside: call [`Client::exit`], and give the lock up.
    Exit,
}

/// What a lock can have its client do. The wire uses these names.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Start,
    Request,
    Enter,
    Exit,
}

impl Client {
    /// Call this from [`Protocol::start`]. The first [`Cue::Request`] follows in the same round.
    pub fn start<P: Protocol<Timer: From<Cue>>>(&mut self, cx: &mut Context<'_, P>) {
        self.act_and_cue(Action::Start, cx);
    }

    /// Begins to wait for the critical section.
    pub fn request<P: Protocol>(&mut self, cx: &mut Context<'_, P>) {
        self.act(Action::Request, &mut cx.any).unwrap_or_else(|mistake| panic!("{mistake}"));
    }

    /// Enters the critical section. [`Cue::Exit`] follows when the work there is done.
    pub fn enter<P: Protocol<Timer: From<Cue>>>(&mut self, cx: &mut Context<'_, P>) {
        self.act_and_cue(Action::Enter, cx);
    }

    /// Leaves the critical section. [`Cue::Request`] follows if there are visits left.
    pub fn exit<P: Protocol<Timer: From<Cue>>>(&mut self, cx: &mut Context<'_, P>) {
        self.act_and_cue(Action::Exit, cx);
    }

    /// Whether it has asked and not yet entered.
    pub fn is_waiting(&self) -> bool {
        self.place == Place::Waiting
    }

    /// Whether it is in the critical section.
    pub fn is_inside(&self) -> bool {
        self.place == Place::Inside
    }

    /// Whether it has made all its visits.
    pub fn is_done(&self) -> bool {
        self.place == Place::Done
    }

    /// For locks that pass a token: true at one process, the first listed, and false there too
    /// once it has crashed and recovered, so that it does not make a second token.
    pub fn starts_with_token<P: Protocol>(&self, cx: &Context<'_, P>) -> bool {
        starts_with_token(&cx.any)
    }

    fn act_and_cue<P: Protocol<Timer: From<Cue>>>(
        &mut self,
        action: Action,
        cx: &mut Context<'_, P>,
    ) {
        let next = self.act(action, &mut cx.any).unwrap_or_else(|mistake| panic!("{mistake}"));
        if let Some((cue, rounds)) = next {
            let name = TimerName::new(P::Timer::from(cue));
            cx.any.push(Effect::SetTimer(name, rounds, TimerKind::Work));
        }
    }

    /// Makes the action's output, and returns the cue that is to follow, with its rounds.
    pub(crate) fn act(
        &mut self,
        action: Action,
        cx: &mut AnyContext<'_>,
    ) -> Result<Option<(Cue, u64)>, String> {
        let workload = &cx.world.workload;
        match (action, self.place) {
            (Action::Start, _) => Ok(Some((Cue::Request, 0))),
            (Action::Request, Place::Outside) => {
                self.place = Place::Waiting;
                cx.push(Effect::Output(Output::Request));
                Ok(None)
            }
            (Action::Enter, Place::Waiting) => {
                self.place = Place::Inside;
                cx.push(Effect::Output(Output::Enter));
                Ok(Some((Cue::Exit, self.length(cx, Purpose::Hold, &workload.hold))))
            }
            (Action::Exit, Place::Inside) => {
                self.visits_made += 1;
                let has_more = self.visits_made < workload.entries;
                self.place = if has_more { Place::Outside } else { Place::Done };
                cx.push(Effect::Output(Output::Exit));
                Ok(has_more
                    .then(|| (Cue::Request, self.length(cx, Purpose::Think, &workload.think))))
            }
            (Action::Request, place) => Err(format!("it asked to enter while {}", place.phrase())),
            (Action::Enter, place) => Err(format!("it entered while {}", place.phrase())),
            (Action::Exit, place) => {
                Err(format!("it left the critical section while {}", place.phrase()))
            }
        }
    }

    /// In a run it depends only on the seed and the visit, so that all locks get the same workload.
    fn length(
        &self,
        cx: &mut AnyContext<'_>,
        purpose: Purpose,
        range: &RangeInclusive<u64>,
    ) -> u64 {
        if cx.world.workload.is_drawn && range.start() < range.end() {
            return cx.choose(range.clone());
        }
        Random::new(cx.world.seed, purpose, [cx.id(), self.visits_made, 0]).within(range)
    }

    /// The longest that it may stay inside.
    pub(super) fn longest_hold<P: Protocol>(cx: &Context<'_, P>) -> u64 {
        *cx.any.world.workload.hold.end()
    }

    /// As the wire tells it: where the client is, and how many visits it has yet to finish.
    pub(crate) fn status(&self, world: &World) -> (&'static str, u64) {
        let place = match self.place {
            Place::Outside => "outside",
            Place::Waiting => "waiting",
            Place::Inside => "inside",
            Place::Done => "done",
        };
        (place, world.workload.entries.saturating_sub(self.visits_made))
    }
}

pub(crate) fn starts_with_token(cx: &AnyContext<'_>) -> bool {
    cx.index() == 0 && !cx.has_recovered()
}
