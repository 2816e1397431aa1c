//! A protocol of your own: an election on a one-way ring, in which smaller ids are swallowed.
//!
//! `cargo run --example lcr`

use std::convert::Infallible;

use ringleader::{
    Context, Engine, Goal, Id, Message, Order, Output, Port, Protocol, Ring, Scenario,
};

struct Lcr {
    id: Id,
}

#[derive(Clone, Debug)]
enum Note {
    Candidate(Id),
    Elected(Id),
}

impl Message for Note {
    fn kind(&self) -> &'static str {
        match self {
            Note::Candidate(_) => "candidate",
            Note::Elected(_) => "elected",
        }
    }
}

impl Protocol for Lcr {
    const NAME: &'static str = "my-lcr";
    const GOAL: Goal = Goal::HighestLeader;
    type Topology = Ring;
    type Message = Note;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.send(Port::Right, Note::Candidate(self.id));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _from: Port, note: Note) {
        match note {
            Note::Candidate(id) if id < self.id => cx.note("swallowed"),
            Note::Candidate(id) if id > self.id => cx.send(Port::Right, note),
            Note::Elected(id) if id == self.id => {}
            Note::Candidate(leader) | Note::Elected(leader) => {
                cx.output(Output::Leader(leader));
                cx.send(Port::Right, Note::Elected(leader));
            }
        }
    }
}

fn main() -> Result<(), ringleader::Error> {
    let ring = Scenario::new(Order::Random.ids(100, 0)?);
    for engine in [Engine::Lockstep, Engine::Free, Engine::Sim] {
        let report = ring.clone().engine(engine).run(|id| Lcr { id })?;
        println!("{engine:8} {} messages, {report}", report.messages());
    }
    Ok(())
}
