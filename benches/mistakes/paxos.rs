//! Paxos for one decision, in which everyone proposes its own id.

use ringleader::{Complete, Context, Features, Goal, Id, Message, Output, Protocol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    CountsPromisesOfOldBallots,
    CountsDuplicatedPromises,
    CountsAcceptsOfOldBallots,
    TakesLastValueHeard,
    AcceptsWithoutPromising,
    DoesNotStorePromise,
    DoesNotStoreAccepted,
    NeverRetriesAfterRefusal,
}
use Mistake::*;

pub const MISTAKES: &[Mistake] = &[
    CountsPromisesOfOldBallots,
    CountsDuplicatedPromises,
    CountsAcceptsOfOldBallots,
    TakesLastValueHeard,
    AcceptsWithoutPromising,
    DoesNotStorePromise,
    DoesNotStoreAccepted,
    NeverRetriesAfterRefusal,
];

type Ballot = (u64, Id);

#[derive(Clone, Default)]
pub struct Paxos {
    mistake: Option<Mistake>,
    promised: Ballot,
    accepted: Option<(Ballot, u64)>,
    decided: Option<u64>,
    /// Its own latest ballot.
    ballot: Ballot,
    /// The highest number that it has heard of.
    highest: u64,
    stage: Stage,
    supporters: Vec<Id>,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Idle,
    Preparing(Option<(Ballot, u64)>),
    Accepting(u64),
}

#[derive(Clone, Copy, Debug)]
pub enum Note {
    Prepare(Ballot),
    Promise(Ballot, Option<(Ballot, u64)>),
    Accept(Ballot, u64),
    Accepted(Ballot),
    Refuse(Ballot),
    Decided(u64),
}
use Note::*;

impl Message for Note {
    fn kind(&self) -> &'static str {
        match self {
            Prepare(..) => "prepare",
            Promise(..) => "promise",
            Accept(..) => "accept",
            Accepted(..) => "accepted",
            Refuse(..) => "refuse",
            Decided(..) => "decided",
        }
    }
}

type Cx<'a> = Context<'a, Paxos>;

impl Paxos {
    pub fn new(mistake: Option<Mistake>) -> Self {
        Self { mistake, ..Self::default() }
    }

    fn errs(&self, mistake: Mistake) -> bool {
        self.mistake == Some(mistake)
    }

    fn wait(cx: &mut Cx<'_>) {
        let rounds = cx.draw(cx.timeout_rounds()..=4 * cx.timeout_rounds());
        cx.set_timer((), rounds);
    }

    fn tell(&mut self, cx: &mut Cx<'_>, to: Id, note: Note) {
        if to == cx.id() { self.receive(cx, to, note) } else { cx.send(to, note) }
    }

    fn begin(&mut self, cx: &mut Cx<'_>, stage: Stage, note: Note) {
        (self.stage, self.supporters) = (stage, Vec::new());
        cx.broadcast(note);
        self.tell(cx, cx.id(), note);
    }

    /// Says whether it now has a majority.
    fn count(&mut self, cx: &Cx<'_>, supporter: Id, counts_twice: bool) -> bool {
        if counts_twice || !self.supporters.contains(&supporter) {
            self.supporters.push(supporter);
        }
        2 * self.supporters.len() > cx.members().len()
    }
}

impl Protocol for Paxos {
    const NAME: &'static str = "paxos";
    const GOAL: Goal = Goal::Agreement;
    const FEATURES: Features = Features::NONE.timeout_round_trips(2).runs_for_timeouts(100);
    type Topology = Complete;
    type Message = Note;
    type Timer = ();

    fn start(&mut self, cx: &mut Cx<'_>) {
        match self.decided {
            Some(value) => cx.output(Output::Decide(value)),
            None if self.ballot.0 == 0 => self.timeout(cx, ()),
            None => Self::wait(cx),
        }
    }

    fn receive(&mut self, cx: &mut Cx<'_>, from: Id, note: Note) {
        if let (Some(value), Prepare(_) | Accept(..)) = (self.decided, note) {
            return self.tell(cx, from, Decided(value));
        }
        match (note, self.stage) {
            (Prepare(ballot) | Accept(ballot, _), _) if ballot < self.promised => {
                self.tell(cx, from, Refuse(self.promised))
            }
            (Prepare(ballot), _) => {
                self.promised = ballot;
                self.tell(cx, from, Promise(ballot, self.accepted));
            }
            (Accept(ballot, value), _) => {
                if !self.errs(AcceptsWithoutPromising) {
                    self.promised = ballot;
                }
                self.accepted = Some((ballot, value));
                self.tell(cx, from, Accepted(ballot));
            }
            (Promise(ballot, accepted), Stage::Preparing(latest))
                if ballot == self.ballot || self.errs(CountsPromisesOfOldBallots) =>
            {
                let latest = if self.errs(TakesLastValueHeard) {
                    accepted.or(latest)
                } else {
                    accepted.max(latest)
                };
                self.stage = Stage::Preparing(latest);
                if self.count(cx, from, self.errs(CountsDuplicatedPromises)) {
                    let value = latest.map_or(cx.id(), |(_, value)| value);
                    self.begin(cx, Stage::Accepting(value), Accept(self.ballot, value));
                }
            }
            (Accepted(ballot), Stage::Accepting(value))
                if (ballot == self.ballot || self.errs(CountsAcceptsOfOldBallots))
                    && self.count(cx, from, false) =>
            {
                self.begin(cx, Stage::Idle, Decided(value));
            }
            (Refuse((number, _)), _) => {
                self.highest = self.highest.max(number);
                if self.errs(NeverRetriesAfterRefusal) {
                    cx.cancel_timer(());
                }
            }
            (Decided(value), _) if self.decided != Some(value) => {
                self.decided = Some(value);
                cx.output(Output::Decide(value));
                cx.cancel_timer(());
            }
            _ => {}
        }
    }

    fn timeout(&mut self, cx: &mut Cx<'_>, (): ()) {
        Self::wait(cx);
        cx.output(Output::Propose(cx.id()));
        self.ballot = (self.ballot.0.max(self.promised.0).max(self.highest) + 1, cx.id());
        self.begin(cx, Stage::Preparing(None), Prepare(self.ballot));
    }

    fn stable(&self) -> Option<Self> {
        let mut stored = Self { stage: Stage::Idle, highest: 0, ..self.clone() };
        stored.accepted.take_if(|_| self.errs(DoesNotStoreAccepted));
        if self.errs(DoesNotStorePromise) {
            stored.promised = self.accepted.map_or((0, 0), |(ballot, _)| ballot);
        }
        Some(stored)
    }
}
