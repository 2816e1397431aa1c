//! Small protocols, each with a fault that a careless checker would pass.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use ringleader::{
    Check, Context, Ends, Engine, Goal, Id, Invariant, Limit, Output, Port, Protocol, Ring,
    Scenario, Verdict,
};

use super::{assert_fails, assert_sound, of};
use crate::common::Ping;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Start,
    Message(u64),
    Timeout,
}
use Input::{Message, Start, Timeout};

type Rule = fn(&mut u64, &mut Context<'_, Toy>, Input);

/// A ring protocol of one function and one number, which is in stable storage.
#[derive(Clone)]
struct Toy {
    rule: Rule,
    memory: u64,
}

fn toy(rule: Rule) -> impl Fn(Id) -> Toy + Copy {
    move |_| Toy { rule, memory: 0 }
}

impl Hash for Toy {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.memory.hash(state);
    }
}

impl Protocol for Toy {
    const NAME: &'static str = "toy";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        (self.rule)(&mut self.memory, cx, Start);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, ping: Ping) {
        (self.rule)(&mut self.memory, cx, Message(ping.0));
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        (self.rule)(&mut self.memory, cx, Timeout);
    }

    fn stable(&self) -> Option<Self> {
        Some(self.clone())
    }
}

#[track_caller]
fn fails(check: Check, rule: Rule, verdict: Verdict) -> String {
    assert_fails(check.run(toy(rule)), toy(rule), verdict)
}

fn run(scenario: Scenario, rule: Rule) -> Verdict {
    scenario.engine(Engine::Sim).max_messages(1000).run(toy(rule)).unwrap().verdict()
}

#[track_caller]
fn is_endless(check: Check, rule: Rule) -> String {
    let findings = check.run(toy(rule)).unwrap();
    assert_eq!((findings.limit(), findings.ends()), (Some(Limit::Endless), Some(Ends::No)));
    let story = assert_fails(Ok(findings), toy(rule), Verdict::Limit);
    assert!(story.ends_with("can repeat for ever."), "{story}");
    story
}

#[test]
fn two_timers_in_one_round() {
    let split_vote: Rule = |has_voted, cx, input| match input {
        Start => cx.set_timer((), 5),
        Timeout => {
            *has_voted = 1;
            cx.send(Port::Right, Ping(cx.id()));
        }
        Message(candidate) if candidate == cx.id() => cx.output(Output::Leader(candidate)),
        Message(candidate) if *has_voted == 0 => {
            cx.cancel_timer(());
            cx.output(Output::Leader(candidate));
            cx.send(Port::Right, Ping(candidate));
        }
        Message(_) => {}
    };
    assert_eq!(run(of(2), split_vote), Verdict::NoLeader);
    let story = fails(Check::new(of(2)), split_vote, Verdict::NoLeader);
    assert_eq!(story.matches("Round 5").count(), 2, "{story}");
}

/// The first whose timer runs out visits, and has the other wait until it has left.
#[derive(Clone, Hash)]
struct Hasty {
    has_visited: bool,
    is_inside: bool,
}

impl Hasty {
    fn visit(&mut self, cx: &mut Context<'_, Self>) {
        (self.has_visited, self.is_inside) = (true, true);
        cx.output(Output::Enter);
        cx.send(Port::Right, Ping(0));
        cx.set_timer((), 0);
    }
}

impl Protocol for Hasty {
    const NAME: &'static str = "hasty";
    const GOAL: Goal = Goal::MutualExclusion;
    type Topology = Ring;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.set_timer((), cx.id() / 10);
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, _: Port, Ping(has_left): Ping) {
        match (self.has_visited, has_left) {
            (true, _) => {}
            (false, 0) => cx.cancel_timer(()),
            (false, _) => self.visit(cx),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        if !std::mem::take(&mut self.is_inside) {
            return self.visit(cx);
        }
        cx.output(Output::Exit);
        cx.send(Port::Right, Ping(1));
    }
}

#[test]
fn two_brief_visits_in_one_round() {
    let new = |_| Hasty { has_visited: false, is_inside: false };
    assert_sound(Check::new(Scenario::new([10, 20])).run(new));
    let together = Scenario::new([10, 11]);
    assert_eq!(together.clone().engine(Engine::Sim).run(new).unwrap().verdict(), Verdict::Overlap);
    assert_fails(Check::new(together).run(new), new, Verdict::Overlap);
}

#[test]
fn a_timer_shorter_than_its_messages_take() {
    let impatient: Rule = |_, cx, input| match (cx.id(), input) {
        (1, Start) => {
            cx.send(Port::Right, Ping(0));
            cx.set_timer((), cx.timeout_rounds());
        }
        (_, Start) => cx.output(Output::Leader(2)),
        (1, Message(_)) => {
            cx.cancel_timer(());
            cx.output(Output::Leader(2));
        }
        (_, Message(_)) => cx.send(Port::Right, Ping(0)),
        (_, Timeout) => panic!("no answer"),
    };
    fails(Check::new(of(3)), impatient, Verdict::Panicked);
    // An answer that comes in the timer's own round is in time.
    assert_sound(Check::new(of(3).timeout(3)).run(toy(impatient)));
    // With reordering each of the three hops may take three rounds.
    fails(Check::new(of(3).timeout(8).reorder()), impatient, Verdict::Panicked);
    assert_sound(Check::new(of(3).timeout(9).reorder()).run(toy(impatient)));
}

#[test]
fn a_protocol_that_never_ends_is_not_saved_by_a_fault() {
    let restless: Rule = |_, cx, _| {
        cx.output(Output::Leader(1));
        cx.send(Port::Right, Ping(0));
    };
    is_endless(Check::new(of(2)), restless);
    is_endless(Check::new(of(2)).max_crashes(1).spare(1), restless);
    is_endless(Check::new(of(2)).max_losses(2), restless);
}

#[test]
fn the_story_of_a_trap_is_a_shortest_way_into_it_and_then_a_loop() {
    // 1 bounces messages for ever, if it hears from 3 before it hears from 2.
    let racy: Rule = |first, cx, input| match (cx.id(), input) {
        (me, Start) => {
            cx.output(Output::Leader(1));
            if me != 1 {
                cx.send(if me == 2 { Port::Left } else { Port::Right }, Ping(me));
            }
        }
        (1, Message(from)) => {
            if *first == 0 {
                *first = from;
            }
            if *first == 3 {
                cx.send(Port::Left, Ping(3));
            }
        }
        _ => cx.send(Port::Right, Ping(3)),
    };
    for check in [Check::new(of(3)), Check::new(of(3)).reduce()] {
        let verdict = check.run(toy(racy)).unwrap().failure().unwrap().report().to_string();
        assert_eq!(verdict, "limit: after step 1 no schedule ends");
        let story = is_endless(check, racy);
        let told =
            Vec::from_iter(story.lines().map(str::trim).skip_while(|it| !it.starts_with("1.")));
        let [mistake, _, there, back, end] = told[..] else { panic!("{story}") };
        assert!(mistake.starts_with("1. 1 gets Ping(3)"), "{story}");
        assert!(there.starts_with("3. 3 gets Ping(3)") && back.starts_with("4. 1 gets Ping(3)"));
        assert!(end.contains("the same as after step 2,"), "{story}");
    }
}

#[test]
fn a_cycle_that_only_rounds_keep_to() {
    // 1 asks both neighbours again, until the one on the right is the first to answer.
    let stubborn: Rule = |heard, cx, input| match (cx.id(), input) {
        (1, Message(from)) if *heard == 0 => *heard = from,
        (1, Message(_)) if *heard == 2 => {}
        (1, _) => {
            *heard = 0;
            cx.output(Output::Leader(1));
            [Port::Left, Port::Right].into_iter().for_each(|port| cx.send(port, Ping(0)));
        }
        (_, Start) => cx.output(Output::Leader(1)),
        (2, _) => cx.send(Port::Left, Ping(2)),
        (_, _) => cx.send(Port::Right, Ping(3)),
    };
    assert_eq!(run(of(3), stubborn), Verdict::Limit);
    let story = is_endless(Check::new(of(3)), stubborn);
    assert!(story.contains("the same as in round 0,"), "{story}");
}

#[test]
fn a_crash_after_rest() {
    // Nothing is ever in flight, so the system is at rest from the start.
    let smug: Rule = |_, cx, input| match input {
        Start => cx.output(Output::Leader(2)),
        _ => unreachable!(),
    };
    assert_sound(Check::new(of(2)).max_crashes(1).spare(2).run(toy(smug)));
    // 1 takes over if 2 is silent at first, and never looks again.
    let once: Rule = |_, cx, input| match (cx.id(), input) {
        (1, Start) => {
            cx.send(Port::Right, Ping(0));
            cx.set_timer((), 2);
        }
        (1, Timeout) => cx.output(Output::Leader(1)),
        (1, _) => {
            cx.cancel_timer(());
            cx.output(Output::Leader(2));
        }
        (_, Start) => cx.output(Output::Leader(2)),
        (_, _) => cx.send(Port::Left, Ping(0)),
    };
    assert_eq!(run(of(2).crash(2, 0), once), Verdict::Ok);
    fails(Check::new(of(2)).max_crashes(1).spare(1), once, Verdict::NoLeader);
    // It is lost only by starting a second time, when all has long been quiet.
    let fragile: Rule = |starts, cx, _| {
        *starts += 1;
        cx.output(Output::Leader(if *starts == 1 { 2 } else { 1 }));
    };
    fails(Check::new(of(2)).max_restarts(1).spare(2), fragile, Verdict::MultipleLeaders);
    assert_sound(Check::new(of(2).amnesia()).max_restarts(1).spare(2).run(toy(fragile)));
}

#[test]
fn reducing_keeps_a_moment_with_two_leaders() {
    // 1 steps down at its first message, and 3 takes over at its own. All ends well.
    let handover: Rule = |_, cx, input| match (cx.id(), input) {
        (1, Start) => cx.output(Output::Leader(1)),
        (2, Start) => {
            cx.output(Output::Leader(3));
            [Port::Left, Port::Right].into_iter().for_each(|port| cx.send(port, Ping(0)));
        }
        (_, Start) => cx.send(Port::Right, Ping(0)),
        (_, _) => cx.output(Output::Leader(3)),
    };
    fails(Check::new(of(3)).reduce(), handover, Verdict::MultipleLeaders);
}

#[test]
fn every_outcome_of_every_draw_is_tried() {
    // The second range depends on the first draw, and the two processes must both be unlucky.
    let unlucky: Rule = |is_unlucky, cx, input| match input {
        Start => {
            let first = cx.draw(1..=9);
            *is_unlucky = u64::from((first, cx.draw(0..=first)) == (7, 5));
            cx.output(Output::Leader(1));
            cx.send(Port::Right, Ping(*is_unlucky));
        }
        _ => assert!(input != Message(1) || *is_unlucky == 0),
    };
    fails(Check::new(of(2)), unlucky, Verdict::Panicked);
    // The trace has the draws of a step that panics, or it would not replay.
    let story = fails(
        Check::new(of(1)),
        |_, cx, _| {
            cx.output(Output::Leader(1));
            assert_ne!(cx.draw(1..=9), 4);
        },
        Verdict::Panicked,
    );
    assert!(story.contains("draws 4"), "{story}");

    let too_many: [Rule; 3] = [
        |_, cx, _| _ = cx.draw(0..=u64::MAX),
        |_, cx, _| _ = [(); 13].map(|()| cx.draw(0..=1)),
        |_, cx, _| while cx.draw(0..=1) == 0 {},
    ];
    for rule in too_many {
        let refusal = Check::new(of(2)).run(toy(rule)).unwrap_err().to_string();
        assert!(refusal.contains("draws too much"), "{refusal}");
    }
}

#[test]
fn a_protocol_that_is_not_deterministic_is_an_error() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
    static HAS_SECOND_STARTED: AtomicBool = AtomicBool::new(false);
    let rules: [Rule; 4] = [
        // A generator of its own, which seldom matters.
        |memory, cx, _| {
            *memory = u64::from(CALLS.fetch_add(1, Relaxed) % 10 == 9);
            cx.output(Output::Leader(1));
        },
        |memory, cx, _| {
            *memory = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
            cx.output(Output::Leader(1));
        },
        |_, cx, _| cx.output(Output::Leader(u64::from(IS_CLAIMED.swap(true, Relaxed)))),
        // Each step repeats itself, until another process has run.
        |memory, cx, _| {
            HAS_SECOND_STARTED.fetch_or(cx.id() == 2, Relaxed);
            *memory = HAS_SECOND_STARTED.load(Relaxed).into();
            cx.output(Output::Leader(1));
        },
    ];
    for rule in rules {
        let error = Check::new(of(2)).run(toy(rule)).unwrap_err().to_string();
        assert!(error.contains("toy is not deterministic"), "{error}");
    }
}

#[test]
fn an_invariant_is_held_in_every_state() {
    // Everyone counts its two messages.
    let counter: Rule = |count, cx, input| match input {
        Start => {
            cx.output(Output::Leader(1));
            (0..2).for_each(|_| cx.send(Port::Right, Ping(0)));
        }
        _ => *count += 1,
    };
    let within = |gap: u64| {
        [Invariant::new("in step", move |all: &[(Id, &Toy)]| {
            all.iter().all(|(_, one)| all.iter().all(|(_, other)| one.memory <= other.memory + gap))
        })]
    };
    assert_sound(Check::new(of(3)).run_with_invariants(toy(counter), within(2)));
    let findings = Check::new(of(3)).run_with_invariants(toy(counter), within(1)).unwrap();
    assert!(findings.to_string().contains("in step"), "{findings}");
    let story = assert_fails(Ok(findings), toy(counter), Verdict::Violated);
    assert_eq!(story.matches("gets").count(), 2, "{story}");

    let refusal =
        Check::new(of(3)).reduce().run_with_invariants(toy(counter), within(2)).unwrap_err();
    assert!(refusal.to_string().contains("invariant"), "{refusal}");
}
