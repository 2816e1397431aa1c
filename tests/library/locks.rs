//! The locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use ringleader::mutex::{
    Central, Client, Cue, Lamport, Maekawa, Raymond, RicartAgrawala, SuzukiKasami, TokenRing,
};
use ringleader::{
    Complete, Context, Engine, Features, Goal, Id, Output, Parameter, Protocol, Scenario, Search,
    Shape, Verdict,
};

use crate::common::{Dice, ENGINES, IN_ROUNDS, Ping, for_each};

#[test]
fn an_entry_costs_what_the_textbook_says() {
    for (engine, n) in ENGINES.into_iter().flat_map(|engine| [1, 2, 3, 8].map(|n| (engine, n))) {
        let scenario = Scenario::new(1..=n).engine(engine).entries(3).think(0..=2);
        for (report, clients, cost) in [
            (scenario.run(Central::new), n - 1, 3),
            (scenario.run(Lamport::new), n, 3 * (n - 1)),
            (scenario.run(RicartAgrawala::new), n, 2 * (n - 1)),
        ] {
            let report = report.unwrap();
            let found = (report.verdict(), report.entries(), report.messages());
            let verdict = if clients == 0 { Verdict::Inconclusive } else { Verdict::Ok };
            assert_eq!(
                found,
                (verdict, 3 * clients, 3 * clients * cost),
                "{} {scenario}",
                report.algorithm()
            );
        }
        let report = scenario.run(TokenRing::new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok);
        assert!(report.processes().iter().all(|process| process.entries() == 3));
    }
}

#[test]
fn a_busy_token_ring_takes_one_message_an_entry_and_a_last_lap() {
    let report = Scenario::new(1..=5).entries(4).hold(2..=2).run(TokenRing::new).unwrap();
    assert_eq!((report.entries(), report.messages()), (20, 20 + 4));
    // A lap is five holds of 2 and five hops, and a client asks again as it leaves.
    assert_eq!(report.waits().unwrap().longest(), 15 - 2);
    assert_eq!(report.waits().unwrap().mean(), f64::from(3 + 6 + 9 + 12 + 15 * 13) / 20.0);
}

#[test]
fn a_handoff_takes_two_hops_through_a_coordinator_and_otherwise_one() {
    let scenario = Scenario::new(1..=5).entries(3).hold(3..=3);
    for_each!(
        [
            mutex::Central,
            mutex::TokenRing,
            mutex::Lamport,
            mutex::RicartAgrawala,
            mutex::SuzukiKasami
        ],
        |new| {
            let report = scenario.run(new).unwrap();
            assert_eq!(
                report.handoffs().unwrap().mean(),
                if report.algorithm() == "central" { 2.0 } else { 1.0 }
            );
        }
    );
}

#[test]
fn each_guards_a_real_counter_on_64_free_threads() {
    for_each!(lock, |new| {
        // The counter is read on entry and written on exit, so an overlap would lose an update.
        let [inside, most_inside, counter] = [0; 3].map(|zero| Arc::new(AtomicU64::new(zero)));
        let read: Vec<AtomicU64> = (0..64).map(AtomicU64::new).collect();
        let (peak, count) = (Arc::clone(&most_inside), Arc::clone(&counter));
        let scenario = Scenario::new(0..64)
            .engine(Engine::Free)
            .tick(Duration::from_micros(100))
            .entries(3)
            .hold(1..=3);
        let scenario = scenario.on_output(move |id, output| {
            if output == Output::Enter {
                peak.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
                read[id as usize].store(count.load(SeqCst), SeqCst);
            } else if output == Output::Exit {
                count.store(read[id as usize].load(SeqCst) + 1, SeqCst);
                inside.fetch_sub(1, SeqCst);
            }
        });
        let report = scenario.run(new).unwrap();
        let clients = if report.algorithm() == "central" { 63 } else { 64 };
        assert_eq!(
            (report.verdict(), most_inside.load(SeqCst), counter.load(SeqCst)),
            (Verdict::Ok, 1, 3 * clients)
        );
    });
}

#[test]
fn delays_cause_no_overlap_and_no_starvation() {
    for seed in 0..400 {
        let dice = &mut Dice::new(seed);
        let scenario =
            Scenario::new(dice.ring(7)).engine(Engine::Sim).seed(seed).entries(1 + dice.below(4));
        let scenario = scenario
            .hold(0..=dice.below(9))
            .think(0..=dice.below(15))
            .delay(1..=2 + dice.below(12));
        for_each!(lock, |new| {
            let report = scenario.run(new).unwrap();
            let has_no_client = report.algorithm() == "central" && report.processes().len() == 1;
            let verdict = if has_no_client { Verdict::Inconclusive } else { Verdict::Ok };
            assert_eq!(report.verdict(), verdict, "{scenario}");
        });
        for_each!([mutex::RicartAgrawala, mutex::SuzukiKasami, mutex::Raymond], |new| {
            let report = scenario.clone().reorder().run(new).unwrap();
            assert_eq!(report.verdict(), Verdict::Ok, "{scenario} --reorder");
        });
    }
}

#[test]
fn reordering_lets_two_into_lamports_lock() {
    for engine in IN_ROUNDS {
        let scenario = Scenario::new([1, 2]).engine(engine).seed(41).hold(5..=5).reorder();
        let report = scenario.run(Lamport::new).unwrap();
        let expected = "overlap: 1 and 2 were both inside in round 2: 2 entered while 1 was there from round 1";
        assert_eq!(report.to_string(), expected);
    }
}

#[test]
fn a_lost_token_and_a_crashed_coordinator_starve_the_rest() {
    for engine in ENGINES {
        let four = Scenario::new(1..=4).engine(engine);
        let report = four.clone().loss(1.0).run(TokenRing::new).unwrap();
        let expected = "starved: 2,3,4 asked and never got in (the token from 1 to 2 was lost";
        assert!(report.to_string().starts_with(expected), "{report}");
        let report = four.crash(4, 0).run(Central::new).unwrap();
        assert!(
            report.to_string().starts_with("starved: 1,2,3 asked and never got in (4 crashed;"),
            "{report}"
        );
    }
}

#[test]
fn suzuki_kasami_takes_n_messages_an_entry_and_none_from_the_holder() {
    for (engine, n) in ENGINES.into_iter().flat_map(|engine| [1, 2, 8].map(|n| (engine, n))) {
        let report = Scenario::new(1..=n).engine(engine).entries(3).run(SuzukiKasami::new).unwrap();
        assert_eq!((report.verdict(), report.entries()), (Verdict::Ok, 3 * n));
        assert_eq!(report.messages(), n * report.sent("token"));
        assert!((n - 1..=3 * n).contains(&report.sent("token")), "{report:?}");
    }
    let once_each = Scenario::new(1..=8).run(SuzukiKasami::new).unwrap();
    assert_eq!(once_each.messages(), 7 * 8);
}

#[test]
fn raymond_takes_at_most_twice_the_diameter_of_its_tree() {
    // The tree of a ring is a line.
    let shapes = [(Shape::Star, 2), (Shape::Tree, 7), (Shape::Line, 15), (Shape::Ring, 15)];
    for ((shape, diameter), seed) in
        shapes.into_iter().flat_map(|it| (0..20).map(move |seed| (it, seed)))
    {
        let scenario = Scenario::new(1..=16).shape(shape).engine(Engine::Sim).seed(seed);
        let scenario = scenario.entries(4).think(0..=seed * seed * 9).delay(1..=3);
        let report = scenario.run(Raymond::new).unwrap();
        assert_eq!((report.verdict(), report.entries()), (Verdict::Ok, 64), "{scenario}");
        assert_eq!(report.sent("request"), report.sent("token"), "{scenario}");
        assert!(report.messages() <= 64 * 2 * diameter, "{scenario}");
    }
    // The root enters, and the token then visits each leaf by way of it.
    let star = Scenario::new(1..=5).shape(Shape::Star).run(Raymond::new).unwrap();
    assert_eq!(star.sent("token"), 1 + 2 * 3);
}

#[test]
fn maekawa_takes_three_messages_for_each_other_member_of_the_quorum_without_contention() {
    for side in 1..=5 {
        let (n, others) = (side * side, 2 * side - 2);
        // Everyone's first request is in round 0, so that crowd is counted and taken off.
        let scenario = Scenario::new(1..=n).engine(Engine::Sim).think(0..=1_000_000_000);
        let [crowd, more] =
            [1, 4].map(|it| scenario.clone().entries(it).run(Maekawa::new).unwrap());
        assert_eq!((more.verdict(), more.entries()), (Verdict::Ok, 4 * n));
        assert_eq!(more.messages() - crowd.messages(), 3 * n * 3 * others);
    }
}

#[test]
fn maekawa_breaks_its_cycles_of_waiting_at_any_size() {
    let mut yields = 0;
    for (n, seed) in (1..=20).flat_map(|n| (0..5).map(move |seed| (n, seed))) {
        let scenario = Scenario::new(1..=n).engine(Engine::Sim).seed(seed).entries(2).delay(1..=9);
        let report = scenario.run(Maekawa::new).unwrap();
        assert_eq!((report.verdict(), report.entries()), (Verdict::Ok, 2 * n), "{scenario}");
        yields += report.sent("yield");
    }
    assert!(yields > 100, "only {yields} votes were given back");
}

fn search_each_lock_at_nine(seeds: u64) {
    let scenario = Scenario::new(1..=9).entries(2).hold(0..=4).think(0..=20).delay(1..=10);
    let on_a_graph = Search::new(scenario.clone().shape(Shape::Random), seeds).run(Raymond::new);
    let mut all = vec![on_a_graph];
    for_each!(lock, |new| all.push(Search::new(scenario.clone(), seeds).shuffle_ids().run(new)));
    for findings in all.into_iter().map(Result::unwrap) {
        assert_eq!((findings.verdict(), findings.explored()), (Verdict::Ok, seeds), "{findings}");
    }
}

#[test]
fn a_search_passes_each_lock_at_nine_under_delays() {
    search_each_lock_at_nine(100);
}

#[test]
#[ignore = "takes long without --release"]
fn a_search_passes_each_lock_at_nine_under_delays_over_10_000_seeds() {
    search_each_lock_at_nine(10_000);
}

#[cfg(feature = "check")]
#[test]
fn a_check_passes_the_quorum_lock_in_all_orders_and_the_token_locks_under_reordering() {
    use ringleader::Check;

    let three = || Scenario::new(1..=3);
    for findings in [
        Check::new(three()).all_orders().run(Maekawa::new),
        Check::new(Scenario::new(1..=2).entries(3)).run(Maekawa::new),
        Check::new(three().reorder()).run(SuzukiKasami::new),
        Check::new(three().reorder().entries(2).shape(Shape::Line)).run(Raymond::new),
    ] {
        let findings = findings.unwrap();
        assert_eq!((findings.verdict(), findings.is_complete()), (Verdict::Ok, true), "{findings}");
    }
}

/// Asks everyone, but everyone always says yes.
#[derive(Default)]
struct TooPolite(Client);

impl Protocol for TooPolite {
    const NAME: &'static str = "too-polite";
    const GOAL: Goal = Goal::MutualExclusion;
    type Topology = Complete;
    type Message = Ping;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.0.request(cx);
        cx.broadcast(Ping(0));
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, ping: Ping) {
        match ping {
            Ping(0) => cx.send(from, Ping(1)),
            Ping(_) => self.0.enter(cx),
        }
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Cue) {
        self.0.exit(cx);
    }
}

#[test]
fn a_broken_lock_gets_overlap() {
    for engine in ENGINES {
        // Nobody leaves before the run's limit, so no schedule can hide the overlap.
        let scenario = Scenario::new([1, 2]).engine(engine).hold(u64::MAX..=u64::MAX);
        assert_eq!(scenario.run(|_| TooPolite::default()).unwrap().verdict(), Verdict::Overlap);
    }
    let visits_of_no_length = Scenario::new([1, 2]).hold(0..=0).run(|_| TooPolite::default());
    assert_eq!(visits_of_no_length.unwrap().verdict(), Verdict::Overlap);
}

#[test]
fn a_lock_that_enters_twice_on_one_request_is_caught() {
    // With three processes each gets two answers.
    let report = Scenario::new(1..=3).run(|_| TooPolite::default()).unwrap();
    assert_eq!(report.to_string(), "panicked: process 1 panicked: it entered while inside");
}

const SERVERS: Parameter = Parameter::number("servers", "K", 0..=9, "How many only serve");

/// Process 1 enters, and the others never ask.
#[derive(Default)]
struct OneClient(Client);

impl Protocol for OneClient {
    const NAME: &'static str = "one-client";
    const GOAL: Goal = Goal::MutualExclusion;
    const FEATURES: Features =
        Features::NONE.parameters(&[SERVERS]).servers_from(SERVERS).servers(2);
    type Topology = Complete;
    type Message = Ping;
    type Timer = Cue;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        if cx.id() == 1 {
            self.0.request(cx);
            self.0.enter(cx);
        }
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, _: Cue) {
        self.0.exit(cx);
    }
}

#[test]
fn an_option_says_how_many_need_not_be_clients() {
    let run = |scenario: Scenario| scenario.run(|_| OneClient::default()).map(|it| it.verdict());
    let with = |servers| Scenario::new(1..=4).parameter(SERVERS, servers);
    assert_eq!(run(Scenario::new(1..=3)).unwrap(), Verdict::Ok);
    assert_eq!(run(Scenario::new(1..=4)).unwrap(), Verdict::Starved);
    assert_eq!(run(with(3)).unwrap(), Verdict::Ok);
    let refusal = run(with(4)).unwrap_err().to_string();
    assert!(refusal.contains("needs a client beside the 4 that serve"), "{refusal}");
}
