//! The four locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use ringleader::mutex::{Central, Client, Cue, Lamport, RicartAgrawala, TokenRing};
use ringleader::{Complete, Context, Engine, Goal, Id, Output, Protocol, Scenario, Verdict};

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
            assert_eq!(
                found,
                (Verdict::Ok, 3 * clients, 3 * clients * cost),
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
    for_each!(lock, |new| {
        let report = scenario.run(new).unwrap();
        assert_eq!(
            report.handoffs().unwrap().mean(),
            if report.algorithm() == "central" { 2.0 } else { 1.0 }
        );
    });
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
        for_each!(lock, |new| assert_eq!(
            scenario.run(new).unwrap().verdict(),
            Verdict::Ok,
            "{scenario}"
        ));
        let report = scenario.clone().reorder().run(RicartAgrawala::new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok, "{scenario} --reorder");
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
