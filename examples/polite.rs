//! The lock of the tutorial in `docs/rust.md`, as a whole program.
//!
//! `cargo run --example polite -- check --algorithm polite --nodes 3`

use ringleader::cli::{Algorithm, Cost, Program};
use ringleader::mutex::{Client, Cue};
#[cfg(test)]
use ringleader::{Check, Engine, Scenario, Search, Trace, Verdict};
use ringleader::{Complete, Context, Features, Goal, Id, Message, Parameter, Protocol};

const TICKETS: Parameter = Parameter::switch("tickets", "Rank requests by ticket, and then by id");

#[derive(Clone, Debug, Default, Hash)]
struct Polite {
    client: Client,
    ticket: u64,
    highest_seen: u64,
    permissions: usize,
    kept_waiting: Vec<Id>,
}

#[derive(Clone, Debug, Hash)]
enum Word {
    MayI { ticket: u64 },
    GoAhead,
}

impl Message for Word {
    fn kind(&self) -> &'static str {
        match self {
            Word::MayI { .. } => "may-i",
            Word::GoAhead => "go-ahead",
        }
    }
}

impl Protocol for Polite {
    const NAME: &'static str = "polite";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features = Features::NONE.parameters(&[TICKETS]);
    type Topology = Complete;
    type Message = Word;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.client.start(cx);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
        match cue {
            Cue::Request => {
                self.client.request(cx);
                self.ticket = if cx.is_enabled(TICKETS) { self.highest_seen + 1 } else { 0 };
                self.permissions = 0;
                cx.broadcast(Word::MayI { ticket: self.ticket });
                self.enter_if_allowed(cx);
            }
            Cue::Exit => {
                self.client.exit(cx);
                for other in self.kept_waiting.drain(..) {
                    cx.send(other, Word::GoAhead);
                }
            }
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, word: Word) {
        match word {
            Word::MayI { ticket } => {
                self.highest_seen = self.highest_seen.max(ticket);
                let is_ahead = (self.ticket, cx.id()) < (ticket, from);
                if self.client.is_inside() || (self.client.is_waiting() && is_ahead) {
                    self.kept_waiting.push(from);
                } else {
                    cx.send(from, Word::GoAhead);
                }
            }
            Word::GoAhead => {
                self.permissions += 1;
                self.enter_if_allowed(cx);
            }
        }
    }
}

impl Polite {
    fn new(_: Id) -> Self {
        Self::default()
    }

    fn enter_if_allowed(&mut self, cx: &mut Context<'_, Self>) {
        if self.permissions == cx.members().len() - 1 {
            self.client.enter(cx);
        }
    }
}

#[test]
fn it_keeps_a_later_asker_waiting() -> Result<(), ringleader::Error> {
    let mut one = Scenario::new(1..=3).stepper(1, Polite::new)?;
    one.start();
    assert_eq!(one.timeout(Cue::Request).sent().len(), 2);
    assert!(one.receive(2, Word::MayI { ticket: 0 }).sent().is_empty());
    assert_eq!(one.state().kept_waiting, [2]);
    Ok(())
}

#[test]
fn it_seems_to_work_on_a_hundred_threads() -> Result<(), ringleader::Error> {
    let report = Scenario::new(1..=100).run(Polite::new)?;
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    assert_eq!((report.entries(), report.sent("may-i")), (100, 100 * 99));
    Ok(())
}

#[test]
fn a_check_finds_two_inside() -> Result<(), ringleader::Error> {
    let findings = Check::new(Scenario::new(1..=3)).run(Polite::new)?;
    assert_eq!(findings.verdict(), Verdict::Overlap);
    println!("{findings}");
    Ok(())
}

#[test]
fn the_failure_can_be_drawn_and_replayed() -> Result<(), Box<dyn std::error::Error>> {
    let findings = Check::new(Scenario::new(1..=3)).run(Polite::new)?;
    let mut trace = Vec::new();
    findings.failure().ok_or("no failure")?.record(&mut trace)?;

    let file = |name| std::fs::File::create(std::env::temp_dir().join(name));
    Trace::open(&trace[..])?.write_html(file("overlap.html")?)?;
    Trace::open(&trace[..])?.write_svg(file("overlap.svg")?)?;

    let report = Trace::open(&trace[..])?.replay(Polite::new)?;
    assert_eq!(report.verdict(), Verdict::Overlap);
    Ok(())
}

#[test]
fn tickets_mend_it() -> Result<(), ringleader::Error> {
    let findings = Check::new(Scenario::new(1..=3).enable(TICKETS).reorder()).run(Polite::new)?;
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");

    let busy = Scenario::new(1..=10).enable(TICKETS).entries(5).hold(1..=4).think(0..=9);
    let findings = Search::new(busy.clone().delay(1..=20).reorder(), 500).run(Polite::new)?;
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");

    let report = busy.engine(Engine::Free).run(Polite::new)?;
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    Ok(())
}

fn main() -> std::process::ExitCode {
    let polite = Algorithm::new(Polite::new)
        .about("Ask everyone, and wait until all agree")
        .assumes("polite assumes no failures")
        .cost(|case| Cost::new("2(n - 1) an entry", 2.0 * (case.n() - 1.0)))
        .checkable();
    Program::new().with(polite).main()
}
