use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Id, Message, Output, Port, Protocol, Ring, shown,
};

/// TimeSlice, from Lynch's *Distributed Algorithms*: n messages, on a ring that keeps rounds.
///
/// The process with id v waits v·n rounds. If it has heard nothing by then it leads, and sends an
/// `announce` lap, which is home before the next id's turn. So the lowest id wins, provided that
/// each hop takes one round.
#[derive(Clone, Debug, Hash)]
pub struct Timeslice {
    id: Id,
    leader: Option<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Announce {
    leader: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Turn;

impl Timeslice {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { id, leader: None }
    }

    fn follow(&mut self, cx: &mut Context<'_, Self>, leader: Id) {
        self.leader = Some(leader);
        cx.output(Output::Leader(leader));
        cx.send(Port::Right, Announce { leader });
    }
}

impl Protocol for Timeslice {
    const NAME: &'static str = "timeslice";
    const GOAL: Goal = Goal::LowestLeader;
    const FEATURES: Features = Features::NONE.knows_size().no_timeouts().always_ends();
    type Topology = Ring;
    type Message = Announce;
    type Timer = Turn;

    fn validate(ids: &[Id]) -> Result<(), String> {
        let n = ids.len() as u64;
        // The lap takes n rounds more, and an engine must be able to count two beyond that.
        let fits = |id: Id| id.checked_mul(n).and_then(|turn| turn.checked_add(n + 2)).is_some();
        match ids.iter().find(|&&id| !fits(id)) {
            Some(id) => Err(format!(
                "in timeslice, {id} would wait for round {id} x {n}, and that round and a lap do \
                 not fit in 64 bits; use smaller ids"
            )),
            None => Ok(()),
        }
    }

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.set_timer(Turn, self.id.saturating_mul(cx.size() as u64));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, Announce { leader }: Announce) {
        if self.leader.is_none() {
            cx.cancel_timer(Turn);
            self.follow(cx, leader);
        } else {
            cx.note(if leader == self.id { "came round" } else { "too late" });
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Turn) {
        self.follow(cx, self.id);
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("follows", shown::id(self.leader))]
    }
}

impl Message for Announce {
    fn kind(&self) -> &'static str {
        "announce"
    }

    fn origin(&self) -> Option<Id> {
        Some(self.leader)
    }
}

impl Timeslice {
    pub(crate) const ABOUT: About = About {
        summary: "Each id waits for its turn, so the lowest wins without a contest",
        assumes: "TimeSlice assumes no failures, and that every message takes exactly one round",
        cost: |case| Cost::new("n", case.n()),
    };
}
