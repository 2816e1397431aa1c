//! A lock at a server, the highest id, for an unreliable network. A client numbers its requests,
//! and repeats each request and release until it is answered.

use std::collections::BTreeMap;

use ringleader::{Complete, Context, Features, Goal, Id, Message, Output, Protocol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    DoesNotStoreHolder,
    TakesOldRelease,
    TakesOldGrant,
    GrantsOldRequest,
}
use Mistake::*;

pub const MISTAKES: &[Mistake] =
    &[DoesNotStoreHolder, TakesOldRelease, TakesOldGrant, GrantsOldRequest];

const VISITS: u64 = 3;

#[derive(Clone, Default)]
pub struct Lock {
    mistake: Option<Mistake>,
    /// At the server: the request that holds the lock, and each client's last released one.
    holder: Option<(Id, u64)>,
    released: BTreeMap<Id, u64>,
    /// At a client.
    visits: u64,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Releasing,
    Asking,
    Inside,
    Done,
}

#[derive(Clone, Debug)]
pub enum Note {
    Request(u64),
    Grant(u64),
    Release(u64),
    Released(u64),
}

impl Message for Note {
    fn kind(&self) -> &'static str {
        match self {
            Self::Request(_) => "request",
            Self::Grant(_) => "grant",
            Self::Release(_) => "release",
            Self::Released(_) => "released",
        }
    }
}

impl Lock {
    pub fn new(mistake: Option<Mistake>) -> Self {
        Self { mistake, ..Self::default() }
    }

    fn errs(&self, mistake: Mistake) -> bool {
        self.mistake == Some(mistake)
    }
}

impl Protocol for Lock {
    const NAME: &'static str = "lock";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.servers(1).timeout_round_trips(2);
    type Topology = Complete;
    type Message = Note;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() != cx.highest() {
            self.timeout(cx, ());
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, note: Note) {
        let released = self.released.get(&from).copied().unwrap_or(0);
        match note {
            Note::Request(number)
                if (number > released || self.errs(GrantsOldRequest))
                    && *self.holder.get_or_insert((from, number)) == (from, number) =>
            {
                cx.send(from, Note::Grant(number));
            }
            Note::Release(number) => {
                let takes_any = self.errs(TakesOldRelease);
                self.holder.take_if(|&mut (id, held)| id == from && (held == number || takes_any));
                self.released.insert(from, released.max(number));
                cx.send(from, Note::Released(number));
            }
            Note::Grant(number)
                if self.stage == Stage::Asking
                    && (number == self.visits + 1 || self.errs(TakesOldGrant)) =>
            {
                self.stage = Stage::Inside;
                cx.output(Output::Enter);
                cx.set_timer((), 3);
            }
            Note::Released(number) if self.stage == Stage::Releasing && number == self.visits => {
                self.stage = if self.visits < VISITS { Stage::Asking } else { Stage::Done };
                if self.stage == Stage::Asking {
                    cx.output(Output::Request);
                }
                self.timeout(cx, ());
            }
            _ => {}
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        if self.stage == Stage::Inside {
            (self.stage, self.visits) = (Stage::Releasing, self.visits + 1);
            cx.output(Output::Exit);
        }
        match self.stage {
            Stage::Asking => cx.send(cx.highest(), Note::Request(self.visits + 1)),
            Stage::Releasing => cx.send(cx.highest(), Note::Release(self.visits)),
            Stage::Inside | Stage::Done => return cx.cancel_timer(()),
        }
        cx.set_timer((), cx.timeout_rounds());
    }

    fn stable(&self) -> Option<Self> {
        let holder = self.holder.filter(|_| !self.errs(DoesNotStoreHolder));
        Some(Self { holder, stage: Stage::Releasing, ..self.clone() })
    }
}
