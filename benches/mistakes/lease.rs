//! A lease with fencing numbers. The highest id grants the lease, and is also the store that the
//! holder writes to. A write takes the store a round.

use ringleader::{Complete, Context, Features, Goal, Id, Message, Output, Protocol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    DoesNotStoreFence,
    ChecksFenceBeforeWriteOnly,
    DoesNotStoreNumber,
}
use Mistake::*;

pub const MISTAKES: &[Mistake] =
    &[DoesNotStoreFence, ChecksFenceBeforeWriteOnly, DoesNotStoreNumber];

#[derive(Clone, Default)]
pub struct Lease {
    mistake: Option<Mistake>,
    /// At the store: who has the lease, the last number given out, and the highest written with.
    holder: Option<Id>,
    number: u64,
    fence: u64,
    /// At a candidate: its number, while it leads.
    tenure: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Note {
    Acquire,
    Granted(u64),
    Write(u64),
}

impl Message for Note {
    fn kind(&self) -> &'static str {
        match self {
            Self::Acquire => "acquire",
            Self::Granted(_) => "granted",
            Self::Write(_) => "write",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timer {
    Tick,
    Deadline,
    Expiry,
    Written(u64),
}

impl Lease {
    pub fn new(mistake: Option<Mistake>) -> Self {
        Self { mistake, ..Self::default() }
    }

    fn errs(&self, mistake: Mistake) -> bool {
        self.mistake == Some(mistake)
    }
}

impl Protocol for Lease {
    const NAME: &'static str = "lease";
    const GOAL: Goal = Goal::FencedWrites;
    const FEATURES: Features = Features::NONE.timeout_round_trips(6).runs_for_timeouts(6);
    type Topology = Complete;
    type Message = Note;
    type Timer = Timer;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() != cx.highest() {
            self.timeout(cx, Timer::Tick);
        } else {
            cx.set_timer(Timer::Expiry, cx.timeout_rounds());
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, note: Note) {
        match note {
            Note::Acquire if self.holder.is_none_or(|holder| holder == from) => {
                self.number += u64::from(self.holder.replace(from).is_none());
                cx.set_timer(Timer::Expiry, cx.timeout_rounds());
                cx.send(from, Note::Granted(self.number));
            }
            Note::Granted(number) => {
                if self.tenure.replace(number).is_none() {
                    cx.output(Output::Leader(cx.id()));
                }
                cx.set_timer(Timer::Deadline, cx.timeout_rounds() * 2 / 3);
            }
            Note::Write(number) if number >= self.fence => cx.set_timer(Timer::Written(number), 1),
            Note::Acquire | Note::Write(_) => {}
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: Timer) {
        match timer {
            Timer::Tick => {
                cx.send(cx.highest(), Note::Acquire);
                self.tenure
                    .into_iter()
                    .for_each(|number| cx.send(cx.highest(), Note::Write(number)));
                cx.set_timer(Timer::Tick, cx.timeout_rounds() / 4);
            }
            Timer::Deadline => {
                self.tenure = None;
                cx.output(Output::Resign);
            }
            Timer::Expiry => self.holder = None,
            Timer::Written(number)
                if number >= self.fence || self.errs(ChecksFenceBeforeWriteOnly) =>
            {
                self.fence = self.fence.max(number);
                cx.output(Output::Accept(number));
            }
            Timer::Written(_) => {}
        }
    }

    fn stable(&self) -> Option<Self> {
        let kept = |value, mistake| if self.errs(mistake) { 0 } else { value };
        let (fence, number) =
            (kept(self.fence, DoesNotStoreFence), kept(self.number, DoesNotStoreNumber));
        Some(Self { fence, number, tenure: None, ..*self })
    }
}
