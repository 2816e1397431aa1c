//! Stores: the judge's share of a long run, the check of ABD, and the searches of `raft-log`.

use std::process::Command;
use std::time::Instant;

use ringleader::store::RaftLog;
use ringleader::{
    Answer, Complete, Context, Engine, Goal, Id, Message, Protocol, Report, Request, Scenario,
    Verdict,
};
use serde_json::Value;

use crate::{RINGS, median, verdict};

const CLIENTS: u32 = 10;
const SEARCH: &str = "search --algorithm raft-log --nodes 5 --chaos";

pub fn rows(wanted: &dyn Fn(&str) -> bool) {
    if wanted("store") {
        let runs = Vec::from_iter((0..RINGS).map(times));
        let [share, growth] = [1, 2].map(|it| median(runs.iter().map(|run| run[it] / run[0])));
        println!("raft-log, 100,000 operations: {:.3} s", median(runs.iter().map(|run| run[0])));
        let figure =
            format!("the judge and the clients take at most {:.0}% of that", 100.0 * share);
        verdict(&figure, "at most 25%", share <= 0.25);
        verdict(&format!("ten times as many take {growth:.1}x"), "at most 12x", growth <= 12.0);
    }
    if wanted("store-check") {
        let (seconds, found) = command("check --algorithm abd --nodes 3");
        let figure = format!("{} states, {} in {seconds:.1} s", found["states"], found["verdict"]);
        verdict(&figure, "ok within a minute", found["verdict"] == "ok" && seconds <= 60.0);
        finds("check --algorithm abd --nodes 3 --no-write-back");
    }
    if wanted("store-search") {
        let (seconds, found) = command(&format!("{SEARCH} --seeds 100000"));
        let figure =
            format!("{} in {seconds:.0} s, and reached {}", found["verdict"], found["reached"]);
        verdict(&figure, "ok, with most operations answered", found["verdict"] == "ok");
        for variant in ["local-reads", "commit-old-terms", "amnesia"] {
            finds(&format!("{SEARCH} --{variant} --no-shrink"));
        }
    }
}

fn finds(arguments: &str) {
    let (seconds, found) = command(arguments);
    let figure = format!("{} in {seconds:.1} s", found["verdict"]);
    verdict(&figure, "not-linearizable", found["verdict"] == "not-linearizable");
}

fn command(arguments: &str) -> (f64, Value) {
    println!("{arguments}");
    let (mut program, began) = (Command::new(env!("CARGO_BIN_EXE_ringleader")), Instant::now());
    let output = program.args(arguments.split(' ')).arg("--json").output().unwrap();
    (began.elapsed().as_secs_f64(), serde_json::from_slice(&output.stdout).unwrap())
}

/// The seconds for 100,000 operations, for playing their history back, and for 1,000,000.
fn times(seed: u64) -> [f64; 3] {
    let five = Scenario::new(1..=5).engine(Engine::Sim).seed(seed).clients(CLIENTS);
    let timed = |run: &dyn Fn() -> Report| {
        let (began, report) = (Instant::now(), run());
        assert_eq!(report.verdict(), Verdict::Ok);
        (began.elapsed().as_secs_f64(), report)
    };
    let (whole, report) = timed(&|| five.clone().operations(10_000).run(RaftLog::new).unwrap());
    let mut answers = vec![Vec::new(); CLIENTS as usize];
    for call in report.history() {
        let outcome = (call.returned().unwrap() - call.called(), call.answer().unwrap());
        answers[call.client() as usize - 1].push(outcome);
    }
    let playback = five.clone().operations(10_000).timeout(10);
    let (judging, again) = timed(&|| playback.run(|_| Playback(&answers)).unwrap());
    assert_eq!(again.history(), report.history());
    [whole, judging, timed(&|| five.clone().operations(100_000).run(RaftLog::new).unwrap()).0]
}

/// Gives each client's answers again, after as many rounds, and sends nothing. So it makes the same
/// history with hardly any work but the judge's.
struct Playback<'a>(&'a [Vec<(u64, Answer)>]);

#[derive(Clone, Debug)]
enum Never {}

impl Message for Never {
    fn kind(&self) -> &'static str {
        match *self {}
    }
}

impl Playback<'_> {
    fn outcome(&self, request: Request) -> (u64, Answer) {
        self.0[request.client() as usize - 1][(request.id() as usize - 1) / CLIENTS as usize]
    }
}

impl Protocol for Playback<'_> {
    const NAME: &'static str = "playback";
    const GOAL: Goal = Goal::Linearizable;
    type Topology = Complete;
    type Message = Never;
    type Timer = Request;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Never) {}

    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        cx.set_timer(request, self.outcome(request).0);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        cx.respond(request, self.outcome(request).1);
    }
}
