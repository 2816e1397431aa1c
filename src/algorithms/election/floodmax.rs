use std::cmp::max_by_key;
use std::convert::Infallible;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Graph, Id, Mark, Message, Output, Protocol,
};

/// FloodMax, from Lynch's *Distributed Algorithms*: 2mD messages on m links, with diameter D.
///
/// D times over, `flood` the best id seen to all neighbours, and wait for theirs. Then name it.
/// The waiting stands in for the textbook's rounds, so any delays will do.
#[derive(Clone, Debug, Hash)]
pub struct FloodMax {
    best: Id,
    /// How many exchanges it has finished.
    step: u64,
    /// For this step and the next: a neighbour may be one ahead.
    heard: [Heard; 2],
}

#[derive(Clone, Copy, Debug, Default, Hash)]
struct Heard {
    neighbours: usize,
    best: Option<Id>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Flood {
    best: Id,
    step: u64,
}

impl FloodMax {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self { best: id, step: 0, heard: Default::default() }
    }

    fn begin_step(&self, cx: &mut Context<'_, Self>) {
        if self.step < cx.diameter() && !cx.neighbours().is_empty() {
            cx.broadcast(Flood { best: self.best, step: self.step });
        } else {
            cx.output(Output::Leader(self.best));
        }
    }
}

impl Protocol for FloodMax {
    const NAME: &'static str = "floodmax";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.knows_diameter().ranked().always_ends();
    type Topology = Graph;
    type Message = Flood;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.begin_step(cx);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Id, Flood { best, step }: Flood) {
        let Some(ahead @ (0 | 1)) = step.checked_sub(self.step) else { return cx.note("ignored") };
        let heard = &mut self.heard[ahead as usize];
        heard.neighbours += 1;
        heard.best = Some(max_by_key(heard.best.unwrap_or(best), best, |&id| cx.rank(id)));

        while self.heard[0].neighbours >= cx.neighbours().len() {
            if let Some(better) = self.heard[0].best.filter(|&id| cx.rank(id) > cx.rank(self.best))
            {
                cx.mark(Mark::Beaten { id: cx.id(), by: better });
                self.best = better;
            }
            self.heard = [self.heard[1], Heard::default()];
            self.step += 1;
            self.begin_step(cx);
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        vec![("best seen", self.best.to_string()), ("exchanges", self.step.to_string())]
    }
}

impl Message for Flood {
    fn kind(&self) -> &'static str {
        "flood"
    }

    fn origin(&self) -> Option<Id> {
        Some(self.best)
    }
}

impl FloodMax {
    pub(crate) const ABOUT: About = About {
        summary: "On any graph: everyone floods the best id, for as many steps as the diameter",
        assumes: "FloodMax assumes no failures, and that it knows the diameter or more",
        cost: |case| Cost::new("2mD", 2.0 * case.links() * case.diameter()),
    };
}
