//! The code of `docs/tutorial.md`, which the last test holds to this file.

use ringleader::mutex::{Client, Cue};
use ringleader::{Check, Engine, Scenario, Search, Trace, Verdict};
use ringleader::{Complete, Context, Goal, Id, Message, Protocol};

#[derive(Clone, Debug, Default, Hash)]
struct Polite {
    client: Client,
    takes_tickets: bool,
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
                self.ticket = if self.takes_tickets { self.highest_seen + 1 } else { 0 };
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
    fn enter_if_allowed(&mut self, cx: &mut Context<'_, Self>) {
        if self.permissions == cx.members().len() - 1 {
            self.client.enter(cx);
        }
    }
}

fn without_tickets(_: Id) -> Polite {
    Polite::default()
}

fn with_tickets(_: Id) -> Polite {
    Polite { takes_tickets: true, ..Polite::default() }
}

#[test]
fn it_seems_to_work_on_a_hundred_threads() -> Result<(), ringleader::Error> {
    let report = Scenario::new(1..=100).run(without_tickets)?;
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    assert_eq!((report.entries(), report.sent("may-i")), (100, 100 * 99));
    Ok(())
}

#[test]
fn a_check_finds_two_inside() -> Result<(), ringleader::Error> {
    let findings = Check::new(Scenario::new(1..=3)).run(without_tickets)?;
    assert_eq!(findings.verdict(), Verdict::Overlap);
    println!("{findings}");
    Ok(())
}

#[test]
fn the_failure_can_be_drawn_and_replayed() -> Result<(), Box<dyn std::error::Error>> {
    let findings = Check::new(Scenario::new(1..=3)).run(without_tickets)?;
    let mut trace = Vec::new();
    findings.failure().ok_or("no failure")?.record(&mut trace)?;

    let file = |name| std::fs::File::create(format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")));
    Trace::open(&trace[..])?.write_html(file("overlap.html")?)?;
    Trace::open(&trace[..])?.write_svg(file("overlap.svg")?)?;

    let report = Trace::open(&trace[..])?.replay(without_tickets)?;
    assert_eq!(report.verdict(), Verdict::Overlap);
    Ok(())
}

#[test]
fn tickets_mend_it() -> Result<(), ringleader::Error> {
    let findings = Check::new(Scenario::new(1..=3).reorder()).run(with_tickets)?;
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");

    let busy = Scenario::new(1..=10).entries(5).hold(1..=4).think(0..=9);
    let findings = Search::new(busy.clone().delay(1..=20).reorder(), 500).run(with_tickets)?;
    assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");

    let report = busy.engine(Engine::Free).run(with_tickets)?;
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    Ok(())
}

#[test]
fn the_page_shows_this_code_and_what_it_prints() {
    let (page, code) = (include_str!("../docs/tutorial.md"), include_str!("tutorial.rs"));
    let blocks = |language| page.split(language).skip(1).filter_map(|it| it.split("```").next());
    let shown = blocks("```rust\n").collect::<Vec<_>>().join("\n");
    assert!(shown.contains("fn tickets_mend_it") && code.contains(&shown));

    let findings = Check::new(Scenario::new(1..=3)).run(without_tickets).unwrap();
    assert_eq!(blocks("```text\n").collect::<Vec<_>>(), [format!("{findings}\n")]);
}
