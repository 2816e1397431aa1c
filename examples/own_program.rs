//! A protocol of your own, with the whole command line: an election on a one-way ring, in which
//! smaller ids are swallowed.
//!
//! `cargo run --example own_program -- elect --algorithm my-lcr --nodes 100`

use std::convert::Infallible;
use std::process::ExitCode;

use ringleader::cli::{Algorithm, Cost, Program};
use ringleader::{
    Context, Features, Goal, Id, Mark, Message, Output, Parameter, Port, Protocol, Ring,
};
use serde::{Deserialize, Serialize};

const LEFTWARDS: Parameter = Parameter::switch("leftwards", "Send to the left, not to the right");

// Only `check` needs `Clone` and `Hash`, and only `--engine mpi` needs serde's traits.
#[derive(Clone, Hash)]
struct MyLcr {
    id: Id,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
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

impl Protocol for MyLcr {
    const NAME: &'static str = "my-lcr";
    const GOAL: Goal = Goal::HighestLeader;
    const FEATURES: Features = Features::NONE.parameters(&[LEFTWARDS]);
    type Topology = Ring;
    type Message = Note;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        pass_on(cx, Note::Candidate(self.id));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _from: Port, note: Note) {
        match note {
            Note::Candidate(id) if id < self.id => cx.mark(Mark::Swallowed),
            Note::Candidate(id) if id > self.id => pass_on(cx, note),
            Note::Elected(id) if id == self.id => {}
            Note::Candidate(leader) | Note::Elected(leader) => {
                cx.output(Output::Leader(leader));
                pass_on(cx, Note::Elected(leader));
            }
        }
    }
}

fn pass_on(cx: &mut Context<'_, MyLcr>, note: Note) {
    cx.send(if cx.is_enabled(LEFTWARDS) { Port::Left } else { Port::Right }, note);
}

fn main() -> ExitCode {
    let my_lcr = Algorithm::new(|id| MyLcr { id })
        .about("Candidates go one way, and larger ids swallow them")
        .assumes("my-lcr assumes no failures")
        .cost(|case| Cost::new("<= n(n + 3)/2", case.n() * (case.n() + 3.0) / 2.0))
        .checkable()
        .portable();
    Program::new().with(my_lcr).main()
}
