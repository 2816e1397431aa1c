//! The judge, on outputs that a script dictates.

use ringleader::election::{Bully, Hs, Lcr};
use ringleader::mutex::{Client, Cue};
use ringleader::{Context, Goal, Id, Limit, Link, Output, Port, Protocol, Ring, Scenario, Verdict};

use crate::common::{ENGINES, Handler, IN_ROUNDS, Ping, Script};

#[test]
fn each_election_verdict_has_its_sentence() {
    let cases: [([Option<Id>; 3], &str); 6] = [
        ([Some(1), Some(1), Some(1)], "ok: 1 leads, and every live process agrees"),
        ([None, None, None], "no-leader: no process names a leader"),
        ([Some(9), Some(9), Some(9)], "no-leader: no live process leads: 1,2,3 follow 9"),
        (
            [Some(3), None, Some(3)],
            "disagreement: 3 leads, but not all agree: 2 follows nobody; 1,3 follow 3",
        ),
        (
            [Some(2), Some(2), Some(3)],
            "multiple-leaders: 2 and 3 both lead: 1,2 follow 2; 3 follows 3",
        ),
        (
            [Some(1), Some(2), Some(3)],
            "multiple-leaders: 1,2,3 all lead: 1 follows 1; 2 follows 2; 3 follows 3",
        ),
    ];
    for (names, expected) in cases {
        let handler: &Handler = &|cx, _| {
            names[cx.id() as usize - 1]
                .into_iter()
                .for_each(|leader| cx.output(Output::Leader(leader)));
        };
        for engine in ENGINES {
            assert_eq!(
                Scenario::new(1..=3).engine(engine).run(|_| Script(handler)).unwrap().to_string(),
                expected
            );
        }
    }
}

#[test]
fn a_leader_that_should_be_the_highest_and_is_not_is_wrong() {
    // The processes take each other's places in the order of size.
    let report = Scenario::new([1, 2, 3]).run(|id| Lcr::new(if id == 3 { 0 } else { id })).unwrap();
    assert_eq!(report.to_string(), "wrong-leader: 2 leads, but the highest live id is 3");
}

#[test]
fn only_those_alive_at_the_end_are_judged() {
    for engine in IN_ROUNDS {
        let ring = || Scenario::new([3, 7, 1, 5, 2]).engine(engine);
        let verdict = |scenario: Scenario| scenario.run(Hs::new).unwrap().verdict();
        assert_eq!(verdict(ring().crash(1, 0)), Verdict::NoLeader);
        assert_eq!(verdict(ring().crash(1, 99)), Verdict::Ok);
        assert_eq!(verdict(ring().crash(7, 99)), Verdict::NoLeader);
    }
}

#[test]
fn a_change_of_leader_within_one_round_is_never_two_leaders() {
    let handler: &Handler = &|cx, ping| {
        cx.output(Output::Leader(ping.unwrap_or(1)));
        if ping.is_none() {
            cx.send(Port::Right, Ping(2));
        }
    };
    for ids in [[1, 2], [2, 1]] {
        assert_eq!(Scenario::new(ids).run(|_| Script(handler)).unwrap().peak_leaders(), 1);
    }
}

#[test]
fn a_lock_that_forgets_its_client_or_its_timers_does_not_pass() {
    struct Idle(Option<Client>);
    impl Protocol for Idle {
        const NAME: &'static str = "idle";
        const GOAL: Goal = Goal::MutualExclusion;
        type Topology = Ring;
        type Message = Ping;
        type Timer = Cue;

        fn start(&mut self, cx: &mut Context<'_, Self>) {
            self.0.iter_mut().for_each(|client| client.start(cx));
        }

        fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Ping) {}
    }
    let report = Scenario::new(1..=3).run(|_| Idle(None)).unwrap();
    assert_eq!(report.to_string(), "starved: nobody ever asked: a lock must start its client");
    let report = Scenario::new(1..=3).run(|_| Idle(Some(Client::default()))).unwrap();
    assert!(report.explanation().ends_with("Request ran out, and idle has no `timeout` handler"));
}

#[test]
fn a_lock_is_held_to_the_entries_that_were_asked_for() {
    /// Lets in whoever asks, but only those below `clients` do, and each only `visits` times.
    struct Partial {
        client: Client,
        clients: Id,
        visits: u64,
    }
    impl Protocol for Partial {
        const NAME: &'static str = "partial";
        const GOAL: Goal = Goal::MutualExclusion;
        type Topology = Ring;
        type Message = Ping;
        type Timer = Cue;

        fn start(&mut self, cx: &mut Context<'_, Self>) {
            if cx.id() < self.clients {
                self.client.start(cx);
            }
        }

        fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Ping) {}

        fn timeout(&mut self, cx: &mut Context<'_, Self>, cue: Cue) {
            match cue {
                Cue::Request if self.visits == 0 => {}
                Cue::Request => {
                    self.visits -= 1;
                    self.client.request(cx);
                    self.client.enter(cx);
                }
                Cue::Exit => self.client.exit(cx),
            }
        }
    }
    let verdict = |n: Id, visits| {
        let new = |_| Partial { client: Client::default(), clients: 1, visits };
        Scenario::new(0..n).entries(2).run(new).unwrap().verdict()
    };
    assert_eq!(verdict(1, 2), Verdict::Ok);
    assert_eq!(verdict(3, 2), Verdict::Starved, "only one of three ever asks");
    assert_eq!(verdict(1, 1), Verdict::Starved, "it makes one visit of two");
}

#[test]
fn a_failure_is_blamed_on_the_drop_that_mattered() {
    let scenario = Scenario::new([1, 2]).crash(2, 0).recover(2, 30).partition([[1], [2]], 29..40);
    let report = scenario.run(Bully::new).unwrap();
    let cause = "the coordinator from 2 to 1 was cut off by a partition in round 33";
    assert!(report.explanation().contains(cause), "{report}");
}

#[test]
fn a_limit_says_which_it_is_and_what_raises_it() {
    let endless: &Handler = &|cx, _| {
        cx.send(Port::Left, Ping(0));
        cx.send(Port::Right, Ping(0));
    };
    for engine in ENGINES {
        let ring = || Scenario::new(1..=3).engine(engine);
        let cases = [
            (ring().max_messages(50), Limit::Messages, "`max_messages`"),
            (ring().max_in_flight(50), Limit::InFlight, "`max_in_flight`"),
            (ring().delay(2..=2).max_rounds(5), Limit::Rounds, "`max_rounds`"),
        ];
        for (scenario, limit, method) in cases {
            let report = scenario.run(|_| Script(endless)).unwrap();
            assert_eq!((report.verdict(), report.limit()), (Verdict::Limit, Some(limit)));
            assert!(report.explanation().contains(method), "{report}");
        }
    }
}

#[test]
fn the_order_of_the_turns_does_not_decide_whether_too_many_messages_are_in_flight() {
    // Half of the processes answer a message with two, and the others with none. So there are eight
    // in flight after each round, and up to twelve within one.
    let uneven: &Handler = &|cx, hops| match (cx.id() % 2, hops) {
        (_, None) => cx.send(Port::Right, Ping(0)),
        (0, Some(0)) => (0..2).for_each(|_| cx.send(Port::Right, Ping(1))),
        _ => {}
    };
    for engine in IN_ROUNDS {
        for ids in [[1, 3, 5, 7, 2, 4, 6, 8], [2, 4, 6, 8, 1, 3, 5, 7]] {
            let limit = |most| {
                let scenario = Scenario::new(ids).engine(engine).max_in_flight(most);
                scenario.run(|_| Script(uneven)).unwrap().limit()
            };
            assert_eq!((limit(7), limit(8)), (Some(Limit::InFlight), None), "{engine} {ids:?}");
        }
    }
}

#[test]
fn messages_of_earlier_rounds_count_as_in_flight() {
    // 1 sends three slow messages in round 0, and three more when it hears from 2 in round 1.
    let bursts: &Handler = &|cx, _| {
        let burst = if cx.id() == 1 { 3 } else { 1 };
        (0..burst).for_each(|_| cx.send(Port::Right, Ping(0)));
    };
    for engine in IN_ROUNDS {
        let scenario = Scenario::new([1, 2]).link_delay(Link::AllFrom(1), 9..=9, 0..);
        let report = scenario.engine(engine).max_in_flight(5).run(|_| Script(bursts)).unwrap();
        assert_eq!((report.limit(), report.rounds()), (Some(Limit::InFlight), Some(1)), "{engine}");
    }
}

#[test]
fn a_run_that_is_planned_to_end_is_judged_as_it_stands() {
    let restless: &Handler = &|cx, hops| {
        cx.send(Port::Right, Ping(hops.unwrap_or(0) + 1));
        if hops == Some(10) {
            cx.output(Output::Leader(1));
        }
    };
    for engine in IN_ROUNDS {
        let run =
            |rounds| Scenario::new(1..=3).engine(engine).run_for(rounds).run(|_| Script(restless));
        let [early, late] = [9, 10].map(|rounds| run(rounds).unwrap());
        assert_eq!((early.verdict(), early.limit()), (Verdict::NoLeader, None));
        assert_eq!((late.verdict(), late.rounds(), late.in_flight()), (Verdict::Ok, Some(10), 3));
    }
}

#[test]
fn a_process_that_is_paused_at_the_end_neither_leads_nor_follows() {
    use ringleader::election::{Hs, Raft};
    let all_paused = (1..=3).fold(Scenario::new(1..=3), |it, id| it.pause(id, 30..));
    let report = all_paused.run_for(10_000).run(Raft::new).unwrap();
    assert_eq!((report.verdict(), report.leader()), (Verdict::NoLeader, None), "{report}");
    assert!(report.leaderless_rounds() >= Some(10_000 - 29), "{report:?}");

    let ring = Scenario::new([3, 7, 1]);
    let report = ring.clone().pause(7, 90..).run(Hs::new).unwrap();
    assert_eq!((report.verdict(), report.leader()), (Verdict::NoLeader, None), "{report}");
    assert_eq!(ring.clone().pause(7, 90..99).run(Hs::new).unwrap().leader(), Some(7));
    let report = ring.pause(3, 90..).run(Hs::new).unwrap();
    assert_eq!(
        report.to_string(),
        "ok: 7 leads, and every live process has named it (3 since paused)"
    );
}

#[test]
fn the_second_leader_of_a_term_has_its_own_round_of_election() {
    let scenario = Scenario::new(1..=3).cut(1, 3, ..).crash(2, 17).recover(2, 18).amnesia();
    let report = scenario.run(ringleader::election::Raft::new).unwrap();
    assert_eq!((report.leader(), report.elected_round()), (Some(3), Some(19)));
}

#[test]
fn a_starved_lock_says_who_is_stuck_and_after_how_many_entries() {
    let ids = ringleader::Order::Random.ids(5, 5).unwrap();
    let scenario = Scenario::new(ids).seed(5).entries(10).loss(0.01);
    let report = scenario.run(ringleader::mutex::RicartAgrawala::new).unwrap();
    let with = |entries| {
        let ids = report.processes().iter().filter(|it| it.entries() == entries).map(|it| it.id());
        Vec::from_iter(std::collections::BTreeSet::from_iter(ids).iter().map(u64::to_string))
            .join(",")
    };
    let expected =
        format!("{} asked and never got in; {} are stuck waiting after 1 entry", with(0), with(1));
    assert!(report.explanation().starts_with(&expected), "{report}");
}

#[test]
fn an_election_reports_for_how_long_two_led() {
    use ringleader::election::Bully;
    let split = Scenario::new(1..=4).partition([[1, 2]], ..).initiator(2, 0).initiator(4, 0);
    // 4 leads at once, and 2 when its timer runs out in round 2.
    assert_eq!(split.crash(2, 10).run(Bully::new).unwrap().overlap_rounds(), Some(8));
    assert_eq!(Scenario::new(1..=4).run(Bully::new).unwrap().overlap_rounds(), Some(0));
}
