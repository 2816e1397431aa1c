//! What the engines promise to any protocol.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use ringleader::election::{Bully, Echo, Hs, Lcr};
use ringleader::{
    Complete, Context, Engine, Error, Features, Goal, Id, Link, Output, Port, Protocol, Scenario,
    Verdict,
};

use crate::common::scenarios::{struck_by_an_operators_faults, struck_in_clocks_and_links};
use crate::common::{
    ENGINES, Handler, IN_ROUNDS, Ping, Script, assert_balanced, essence, for_each, recorded,
};

#[test]
fn every_algorithm_is_ok_on_every_engine() {
    for engine in ENGINES {
        // These ids leave timeslice a long wait for its second turn, as it needs without rounds.
        let scenario = Scenario::new([3000, 7000, 0, 5000, 2000]).engine(engine);
        for_each!(algorithm, |new| {
            let report = scenario.run(new).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{} on {engine}", report.algorithm());
            assert_balanced(&report);
        });
    }
}

#[test]
fn every_algorithm_shows_its_state_and_the_state_moves() {
    let scenario = Scenario::new([3, 7, 1, 5, 2]).engine(Engine::Sim);
    for_each!(algorithm, |new| {
        let (report, events) = recorded(&scenario, new);
        let shown = events.iter().filter(|line| line.contains(r#""event":"state""#)).count();
        assert!(shown > 5, "{shown} states in {report}");
    });
}

#[test]
fn lockstep_and_sim_agree_under_cuts_pauses_and_amnesia_on_every_topology() {
    for seed in 0..24 {
        for_each!(algorithm, |new| {
            let scenario = struck_by_an_operators_faults(new, seed);
            let [threads, sim] = IN_ROUNDS.map(|it| recorded(&scenario.clone().engine(it), new));
            assert_eq!(threads, sim, "{scenario}");
        });
    }
}

#[test]
fn lockstep_and_sim_agree_under_faults_of_clocks_and_single_links() {
    fn agree<P: Protocol>(scenario: &Scenario, new: fn(Id) -> P) {
        let [threads, sim] = IN_ROUNDS.map(|it| recorded(&scenario.clone().engine(it), new));
        assert_eq!(threads, sim, "{scenario}");
    }
    for seed in 0..4 {
        for_each!(algorithm, |new| agree(&struck_in_clocks_and_links(seed), new));
    }
    for seed in 0..12 {
        for_each!(lease, |new| {
            agree(&struck_in_clocks_and_links(seed), new);
            agree(&struck_by_an_operators_faults(new, seed), new);
        });
    }
}

/// On the wall clock only a lower bound on time is sure.
#[test]
fn every_engine_feels_a_slow_clock_a_jump_and_a_bad_link() {
    for engine in ENGINES {
        let pair = || Scenario::new([1, 2]).engine(engine);
        let takes = |scenario: Scenario, rounds: u64| {
            let report = scenario.run(ringleader::election::Timeslice::new).unwrap();
            let took = report.rounds().unwrap_or(report.elapsed().as_millis() as u64 + 1);
            assert!(took >= rounds, "{report}");
        };
        takes(pair().drift(1, 0.05, ..).drift(2, 0.05, ..), 40);
        takes(pair().link_delay(Link::Between(1, 2), 40..=40, ..), 40);

        let lossy = pair().link_loss(Link::AllFrom(2), 1.0, ..).run(Lcr::new).unwrap();
        assert_eq!((lossy.verdict(), lossy.dropped()), (Verdict::NoLeader, 1), "{engine}");

        let (_, events) = recorded(&pair().jump(1, 7_000_000_000, 0), |_| Clock);
        let times = Vec::from_iter(events.iter().filter(|it| it.contains("\"note\"")));
        assert_eq!(times.iter().filter(|it| it.contains("7 billion")).count(), 1, "{times:?}");
    }
}

/// Notes what its clock reads.
struct Clock;

impl Protocol for Clock {
    const NAME: &'static str = "clock";
    const GOAL: Goal = Goal::AnyLeader;
    const FEATURES: Features = Features::NONE.reads_clock();
    type Topology = Complete;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.note(format!("{} billion", cx.now() / 1_000_000_000));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}
}

#[test]
fn on_every_engine_and_topology_a_pause_is_waited_out_and_a_cut_is_felt() {
    for engine in ENGINES {
        let ring = || Scenario::new([3, 7, 1, 5]).engine(engine);
        for_each!([election::Lcr, election::Echo, mutex::RicartAgrawala], |new| {
            let run = |scenario: Scenario| scenario.run(new).unwrap();
            let paused = run(ring().pause(7, 0..20));
            assert_eq!((paused.verdict(), paused.dropped()), (Verdict::Ok, 0), "{engine}");
            assert!(paused.rounds().is_none_or(|rounds| rounds > 20));
            for cut in [run(ring().cut(1, 7, ..)), run(ring().one_way_cut(7, 1, ..))] {
                assert!(cut.verdict() != Verdict::Ok && cut.dropped() > 0, "{engine}: {cut}");
            }
        });
        let against_the_flow = ring().one_way_cut(1, 7, ..).run(Lcr::new).unwrap();
        assert_eq!((against_the_flow.verdict(), against_the_flow.dropped()), (Verdict::Ok, 0));
    }
}

#[test]
fn each_process_has_one_named_thread_of_its_own() {
    for engine in [Engine::Lockstep, Engine::Free] {
        let seen = Mutex::new(BTreeMap::<Id, HashSet<_>>::new());
        let handler: &Handler = &|cx, hops| {
            assert_eq!(thread::current().name(), Some(&*format!("process-{}", cx.id())));
            seen.lock().unwrap().entry(cx.id()).or_default().insert(thread::current().id());
            match hops.unwrap_or(0) {
                5 => cx.output(Output::Leader(1)),
                hops => cx.send(Port::Right, Ping(hops + 1)),
            }
        };
        let report = Scenario::new(1..=50).engine(engine).run(|_| Script(handler)).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok, "{report}");
        let seen = seen.lock().unwrap();
        assert!(seen.values().all(|threads| threads.len() == 1));
        let threads: HashSet<_> = seen.values().flatten().collect();
        assert_eq!(threads.len(), 50);
        assert!(!threads.contains(&thread::current().id()));
    }
}

#[test]
fn rounds_never_overlap() {
    // Every process runs once in every round, and its message carries the round.
    let (n, returned) = (24, AtomicU64::new(0));
    let handler: &Handler = &|cx, round| {
        let round = round.unwrap_or(0);
        assert_eq!(returned.load(SeqCst) / n, round, "a handler of another round is under way");
        thread::yield_now();
        match round {
            40 => cx.output(Output::Leader(0)),
            _ => cx.send(Port::Left, Ping(round + 1)),
        }
        returned.fetch_add(1, SeqCst);
    };
    let report = Scenario::new(0..n).run(|_| Script(handler)).unwrap();
    assert_eq!((report.verdict(), report.rounds()), (Verdict::Ok, Some(40)), "{report}");
}

#[test]
fn a_panic_ends_the_run_with_a_report_that_names_the_process() {
    let handler: &Handler = &|cx, hops| {
        cx.send(Port::Right, Ping(hops.unwrap_or(0) + 1));
        cx.send(Port::Left, Ping(hops.unwrap_or(0) + 1));
        assert!(cx.id() != 7 || hops < Some(2), "seven gives up");
    };
    let run = |engine| Scenario::new([3, 7, 1, 5]).engine(engine).run(|_| Script(handler)).unwrap();
    for report in ENGINES.map(run) {
        assert_eq!(report.to_string(), "panicked: process 7 panicked: seven gives up");
        assert_balanced(&report);
    }
    assert_eq!(essence(&run(Engine::Lockstep)), essence(&run(Engine::Sim)));
}

/// Each process sends three messages, of which the second can be neither printed nor cloned.
struct SendsFragile;
struct Fragile(u8);

impl Clone for Fragile {
    fn clone(&self) -> Self {
        assert!(self.0 != 2, "no clone");
        Self(self.0)
    }
}

impl std::fmt::Debug for Fragile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        assert!(self.0 != 2, "no text");
        write!(f, "{}", self.0)
    }
}

impl ringleader::Message for Fragile {
    fn kind(&self) -> &'static str {
        "fragile"
    }
}

impl Protocol for SendsFragile {
    const NAME: &'static str = "fragile";
    const GOAL: Goal = Goal::HighestLeader;
    type Topology = ringleader::Ring;
    type Message = Fragile;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        (1..=3).for_each(|nth| cx.send(Port::Right, Fragile(nth)));
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Fragile) {}
}

#[test]
fn a_panic_in_a_messages_own_code_leaves_the_counts_whole() {
    for engine in IN_ROUNDS {
        let ring = Scenario::new(1..=2).engine(engine);
        let copied = ring.clone().duplicate(1.0).run(|_| SendsFragile).unwrap();
        assert_eq!(copied.to_string(), "panicked: process 1 panicked: no clone");
        assert_eq!((copied.messages(), copied.duplicated(), copied.in_flight()), (4, 2, 6));
        let traced = ring.record(|_| SendsFragile, Vec::new()).unwrap();
        assert_eq!(traced.to_string(), "panicked: process 1 panicked: no text");
        assert_eq!((traced.messages(), traced.in_flight()), (2, 2));
    }
}

#[test]
fn a_message_that_waits_for_a_pause_to_end_is_not_cloned() {
    for engine in IN_ROUNDS {
        let report =
            Scenario::new(1..=2).engine(engine).pause(2, 1..5).run(|_| SendsFragile).unwrap();
        assert_eq!((report.verdict(), report.rounds()), (Verdict::NoLeader, Some(5)));
        assert_balanced(&report);
    }
}

#[test]
fn a_panic_in_the_constructor_is_reported_too() {
    for engine in ENGINES {
        let report = Scenario::new(0..3)
            .engine(engine)
            .run(|id| Hs::new(id.checked_sub(1).expect("no zero")));
        assert_eq!(report.unwrap().to_string(), "panicked: process 0 panicked: no zero");
    }
}

#[test]
fn a_panic_outside_any_handler_reaches_the_caller_and_strands_nobody() {
    for engine in ENGINES {
        let scenario = Scenario::new(1..=100).engine(engine).on_progress(|_| panic!("in the hook"));
        assert!(catch_unwind(AssertUnwindSafe(|| scenario.run(Bully::new))).is_err());
    }
}

#[test]
fn an_endless_protocol_stops_at_a_stated_limit() {
    let handler: &Handler = &|cx, _| cx.send(Port::Right, Ping(0));
    let run = |scenario: Scenario| {
        let report = scenario.run(|_| Script(handler)).unwrap();
        assert_balanced(&report);
        assert_eq!((report.verdict(), report.in_flight()), (Verdict::Limit, 2), "{scenario}");
        report
    };
    let two = |engine| Scenario::new([1, 2]).engine(engine);
    for engine in ENGINES {
        assert!(run(two(engine).max_messages(100)).explanation().contains("100 messages"));
    }
    for engine in IN_ROUNDS {
        assert_eq!(run(two(engine).max_rounds(9)).rounds(), Some(9));
    }
    assert!(run(two(Engine::Sim)).explanation().contains("1000516 messages"));
    let report = two(Engine::Free).max_rounds(5).run(|_| Script(handler)).unwrap();
    assert!(report.explanation().contains("5 ticks"));
}

#[test]
fn a_run_that_needs_exactly_its_limits_is_ok() {
    let scenario = Scenario::new([3, 7, 1, 5, 2]);
    let verdict = |scenario: Scenario| scenario.run(Hs::new).unwrap().verdict();
    assert_eq!(verdict(scenario.clone().max_messages(60).max_rounds(24)), Verdict::Ok);
    assert_eq!(verdict(scenario.clone().max_messages(59)), Verdict::Limit);
    assert_eq!(verdict(scenario.max_rounds(23)), Verdict::Limit);
}

/// Sets timers, and sends itself nothing. Each timer that runs out is output as a leader.
struct Timers(fn(&mut Context<'_, Timers>, Option<u64>));

impl Protocol for Timers {
    const NAME: &'static str = "timers";
    const GOAL: Goal = Goal::AnyLeader;
    type Topology = Complete;
    type Message = Ping;
    type Timer = u64;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.0(cx, None);
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, timer: u64) {
        cx.output(Output::Leader(timer));
        self.0(cx, Some(timer));
    }
}

#[test]
fn timers_fire_in_order_unless_cancelled_or_set_again() {
    let script: fn(&mut Context<'_, Timers>, Option<u64>) = |cx, fired| {
        if fired.is_none() {
            [(1, 2), (2, 4), (3, u64::MAX), (4, 0), (1, 6)]
                .into_iter()
                .for_each(|(timer, rounds)| cx.set_timer(timer, rounds));
            cx.cancel_timer(3);
        }
    };
    for engine in ENGINES {
        let (sender, fired) = std::sync::mpsc::channel();
        let scenario = Scenario::new([1])
            .engine(engine)
            .on_output(move |_, output| sender.send(output).unwrap());
        let report = scenario.run(|_| Timers(script)).unwrap();
        assert_eq!(fired.try_iter().collect::<Vec<_>>(), [4, 2, 1].map(Output::Leader));
        assert_eq!(report.verdict(), Verdict::Ok);
        assert_eq!(report.rounds(), Some(6).filter(|_| engine != Engine::Free));
    }
}

#[test]
fn idle_rounds_cost_nothing() {
    for engine in IN_ROUNDS {
        let script: fn(&mut Context<'_, Timers>, Option<u64>) = |cx, fired| {
            if fired.is_none() {
                cx.set_timer(1, 1 << 60);
            }
        };
        assert_eq!(
            Scenario::new([1, 2]).engine(engine).run(|_| Timers(script)).unwrap().rounds(),
            Some(1 << 60)
        );
    }
}

#[test]
fn a_loop_of_timers_stops_too() {
    for engine in ENGINES {
        let report =
            Scenario::new([1]).engine(engine).run(|_| Timers(|cx, _| cx.set_timer(1, 0))).unwrap();
        assert_eq!(report.verdict(), Verdict::Limit);
        assert!(report.explanation().contains("timeouts"), "{report}");
    }
}

#[test]
fn sending_to_a_stranger_is_a_panic_that_names_the_id() {
    let report = Scenario::new([1]).run(|_| Timers(|cx, _| cx.send(9, Ping(0)))).unwrap();
    assert_eq!(report.explanation(), "process 1 panicked: there is no process with id 9");
}

#[test]
fn a_run_that_cannot_start_is_a_typed_error() {
    let error = |scenario: Scenario| scenario.run(Hs::new).unwrap_err();
    let ring = || Scenario::new([1, 2, 3]);
    assert!(matches!(error(Scenario::new([])), Error::EmptyRing));
    assert!(matches!(error(Scenario::new([4, 7, 9, 7])), Error::DuplicateId { id: 7, .. }));
    assert!(matches!(error(ring().crash(8, 0)), Error::UnknownId { id: 8, .. }));
    assert!(matches!(
        error(Scenario::new(0..).engine(Engine::Sim)),
        Error::TooLarge { limit: 20_000_000, .. }
    ));
    let sleepless = ring().initiator(1, 0).run(Echo::new).unwrap_err();
    assert!(sleepless.to_string().contains("echo takes no initiators"), "{sleepless}");
    for (scenario, reason) in [
        (ring().diameter(1), "hs takes no diameter"),
        (ring().timeout(3), "hs takes no timeout"),
        (ring().entries(3), "hs is no lock"),
        (ring().tick(Duration::from_millis(1)), "only the free engine"),
        (ring().engine(Engine::Sim).stack_size(1 << 20), "only lockstep and free"),
        (ring().stack_size(1), "at least 64 KiB"),
        (ring().loss(f64::NAN), "probability"),
        (ring().delay(0..=2), "at least 1"),
        (ring().delay(2..=2).reorder(), "delays that differ"),
        (ring().recover(1, 5), "1 cannot recover in round 5"),
        (ring().crash(1, 1).crash(1, 2), "already down"),
        (ring().partition([[1, 2, 3]], ..), "cuts nothing"),
        (ring().partition([[1], [1]], ..), "lists 1 twice"),
        (ring().partition([[1]], 5..5), "heal after it starts"),
    ] {
        let error = error(scenario);
        assert!(
            matches!(error, Error::Invalid { .. }) && error.to_string().contains(reason),
            "{error}"
        );
    }
}
