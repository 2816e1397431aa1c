//! The handle on a running ring, and faults on the leader.

use std::time::Duration;

use ringleader::election::{Bully, Ghs, Hs, Lease, Raft};
use ringleader::mutex::Central;
use ringleader::{
    Canceller, Engine, Error, LEADER, Limit, Link, Live, Output, Protocol, Report, Scenario, Trace,
    Verdict,
};

const WITH_ROUNDS: [Engine; 2] = [Engine::Lockstep, Engine::Sim];
const ENGINES: [Engine; 3] = [Engine::Lockstep, Engine::Sim, Engine::Free];

/// Finishes a ring, and holds its trace to its report.
fn finished<P: Protocol + 'static>(ring: Live<P>, new: fn(u64) -> P) -> (Report, String) {
    let mut trace = Vec::new();
    let (report, _) = ring.finish_recording(&mut trace).unwrap();
    assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
    Trace::open(&trace[..]).unwrap().write_html(Vec::new()).unwrap();
    (report, events_of(trace))
}

fn events_of(trace: Vec<u8>) -> String {
    let text = String::from_utf8(trace).unwrap();
    Vec::from_iter(text.lines().skip(1).filter(|line| !line.contains("elapsed_nanos"))).join("\n")
}

#[test]
fn the_leader_is_crashed_and_another_takes_over() {
    for engine in ENGINES {
        let scenario = Scenario::new(1..=5).engine(engine).timeout(60);
        let mut ring = scenario.spawn_recording(Raft::new).unwrap();
        ring.set_longest_wait(60_000);
        let first = ring.wait_for_leader().unwrap();
        ring.crash(first).unwrap();
        assert!(ring.with_state(first, |_| ()).unwrap_err().to_string().ends_with("it is down"));
        let second = ring.wait_for_leader().unwrap();
        assert_ne!(first, second);
        assert!(ring.with_state(second, Raft::term).unwrap() > 1);
        ring.recover(first).unwrap();
        ring.wait_until(|all| all.processes().len() == 5).unwrap();
        assert!(!finished(ring, Raft::new).0.outages().is_empty());
    }
}

#[test]
fn every_fault_gives_the_run_that_its_scenario_gives() {
    let strike = |engine| {
        let scenario = Scenario::new(1..=5).engine(engine).seed(3).amnesia();
        let mut ring = scenario.spawn_recording(Raft::new).unwrap();
        let first = ring.wait_for_leader().unwrap();
        ring.partition([[first]]).unwrap();
        let second = ring.wait_for_leader_other_than(first).unwrap();
        ring.drift(first, 3.0).unwrap();
        ring.drift(second, 0.4).unwrap();
        ring.link_delay(Link::AllFrom(second), 1..=9).unwrap();
        ring.link_loss(Link::AllTo(3), 0.4).unwrap();
        ring.cut(1, 2).unwrap();
        ring.one_way_cut(4, 5).unwrap();
        ring.jump(2, -7).unwrap();
        ring.pause(4).unwrap();
        ring.pause(5).unwrap();
        ring.run_to(150).unwrap();
        ring.resume(4).unwrap();
        ring.crash(1).unwrap();
        ring.heal().unwrap();
        ring.recover(1).unwrap();

        let (again, mut trace) = (ring.scenario(), Vec::new());
        let (report, events) = finished(ring, Raft::new);
        assert_eq!(report.verdict(), Verdict::Ok, "{report}");
        again.record(Raft::new, &mut trace).unwrap();
        assert_eq!(events_of(trace), events, "{again}");
        events
    };
    assert_eq!(strike(Engine::Lockstep), strike(Engine::Sim));
}

#[test]
fn a_ring_that_has_terminated_can_still_be_struck() {
    for engine in ENGINES {
        let mut ring = Scenario::new([3, 7, 1]).engine(engine).spawn_recording(Hs::new).unwrap();
        assert_eq!(ring.wait_for_leader().unwrap(), 7);
        ring.run_to(ring.round() + 30).unwrap();
        ring.crash(7).unwrap();
        let why = ring.wait_for_leader().unwrap_err().to_string();
        assert!(why.contains("waited in vain for a leader") && why.contains("follow 7"), "{why}");
        assert_eq!(finished(ring, Hs::new).0.verdict(), Verdict::NoLeader);
    }
}

#[test]
fn a_wait_that_fails_says_how_things_stood_and_the_ring_goes_on() {
    for engine in WITH_ROUNDS {
        let scenario = Scenario::new(1..=3).engine(engine).crash(1, 0).crash(2, 0);
        let mut ring = scenario.spawn(Raft::new).unwrap();
        let why = ring.wait_for_leader().unwrap_err().to_string();
        assert!(why.contains("no majority follows a live leader"), "{why}");
        let before = ring.round();
        ring.set_longest_wait(25);
        assert!(matches!(ring.wait_until(|_| false), Err(Error::Unmet { .. })));
        assert_eq!(ring.round(), before + 25);

        assert!(ring.crash(1).unwrap_err().to_string().contains("already down"));
        assert!(matches!(ring.crash(9), Err(Error::UnknownId { id: 9, .. })));
        assert!(ring.resume(3).unwrap_err().to_string().contains("not paused"));
        ring.recover(2).unwrap();
        let (report, states) = ring.finish().unwrap();
        assert_eq!(
            (report.verdict(), Vec::from_iter(states.into_keys())),
            (Verdict::Ok, vec![2, 3])
        );
    }
}

#[test]
fn outputs_come_with_their_process_and_round_and_end_with_the_ring() {
    for engine in WITH_ROUNDS {
        let mut ring = Scenario::new([3, 7, 1, 5, 2]).engine(engine).spawn(Hs::new).unwrap();
        let outputs = ring.outputs();
        let first = Vec::from_iter(outputs.ready().map(|it| (it.round, it.process, it.output)));
        assert_eq!(first, [3, 7, 1, 5, 2].map(|id| (0, id, Output::Phase(0))));
        ring.wait_for_leader().unwrap();
        let last = outputs.ready().last().unwrap();
        assert_eq!((last.round, last.process, last.output), (19, 7, Output::Leader(7)));
        let reader = std::thread::spawn(move || outputs.count());
        assert_eq!(ring.finish().unwrap().0.messages(), 60);
        assert_eq!(reader.join().unwrap(), 4);
    }
}

#[test]
fn another_thread_cancels_a_wait_that_would_never_end() {
    for engine in ENGINES {
        let mut ring =
            Scenario::new(1..=3).engine(engine).timeout(9).spawn_recording(Raft::new).unwrap();
        let (canceller, mut outputs) = (ring.canceller(), ring.outputs());
        let watcher = std::thread::spawn(move || {
            outputs.find(|it| matches!(it.output, Output::Leader(_)));
            canceller.cancel();
        });
        assert!(ring.run_to(1 << 60).unwrap_err().to_string().contains("cancelled"));
        watcher.join().unwrap();
        assert!(ring.crash(1).is_err());
        let (report, _) = finished(ring, Raft::new);
        assert_eq!(report.limit(), Some(Limit::Cancelled));
        assert!(report.messages() > 0);
    }
}

#[test]
fn a_report_can_be_serialised() {
    let report = serde_json::json!(Scenario::new([3, 7, 1, 5, 2]).run(Hs::new).unwrap());
    assert_eq!((&report["verdict"], &report["leader"]), (&"ok".into(), &7.into()));
    assert_eq!(report["sent"]["probe"], 36);
}

#[test]
fn a_run_stops_at_its_time_limit_or_when_it_is_cancelled() {
    for engine in ENGINES {
        let endless = Scenario::new(1..=3).engine(engine).run_for(1 << 60);
        let report = endless.clone().time_limit(Duration::from_millis(20)).run(Raft::new).unwrap();
        assert_eq!((report.verdict(), report.limit()), (Verdict::Limit, Some(Limit::Time)));

        let canceller = Canceller::new();
        let scenario = endless.cancel_with(&canceller).on_output(move |_, _| canceller.cancel());
        assert_eq!(scenario.run(Raft::new).unwrap().limit(), Some(Limit::Cancelled));
    }
}

/// The report of a run with faults on the leader, and its trace's first line.
fn aimed<P: Protocol>(scenario: &Scenario, new: fn(u64) -> P) -> (Report, serde_json::Value) {
    let mut trace = Vec::new();
    let report = scenario.record(new, &mut trace).unwrap();
    assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
    let header = trace.split(|&byte| byte == b'\n').next().unwrap();
    (report, serde_json::from_slice::<serde_json::Value>(header).unwrap()["scenario"].take())
}

#[test]
fn a_fault_on_the_leader_strikes_whoever_leads_then() {
    for (engine, seed) in WITH_ROUNDS.into_iter().flat_map(|it| (0..6).map(move |seed| (it, seed)))
    {
        let calm = Scenario::new(1..=5).engine(engine).seed(seed);
        let leader = calm.clone().run_for(99).run(Raft::new).unwrap().leader().unwrap();
        let by_id = calm.clone().crash(leader, 100).recover(leader, 200).run(Raft::new).unwrap();
        let (report, _) = aimed(&calm.crash(LEADER, 100).recover(LEADER, 200), Raft::new);
        assert_eq!((report.processes(), report.outages()), (by_id.processes(), by_id.outages()));
        assert_eq!(report.outages().len(), 1);
        let first_election = report.leaderless_rounds().unwrap() - report.outages()[0];
        assert!((10..40).contains(&first_election), "{first_election}");
    }
}

#[test]
fn with_no_leader_it_waits_for_the_next_and_lasts_as_long() {
    let ring = Scenario::new([3, 7, 1, 5, 2]).engine(Engine::Sim);
    let (_, header) = aimed(&ring.pause(LEADER, 5..15), Hs::new);
    let pause = serde_json::json!({"pause": {"id": 7, "rounds": {"from": 20, "until": 30}}});
    assert_eq!(header["faults"][0], pause);

    let twice = Scenario::new(1..=5).engine(Engine::Sim).crash(LEADER, 0).crash(LEADER, 1);
    let (report, header) = aimed(&twice.recover(LEADER, 90), Raft::new);
    assert_ne!(header["crashes"][0]["id"], header["crashes"][1]["id"]);
    assert_eq!(header["recoveries"][0]["id"], header["crashes"][1]["id"]);
    assert_eq!((report.verdict(), report.outages().len()), (Verdict::Ok, 2));
}

#[test]
fn it_works_for_leases_and_on_the_free_engine_and_in_a_live_ring() {
    let lease = Scenario::new(1..=3).engine(Engine::Sim).partition([[LEADER]], 30..);
    let (report, _) = aimed(&lease, Lease::new);
    assert_eq!((report.verdict(), report.outages().len()), (Verdict::Ok, 1));

    let free = Scenario::new(1..=4).engine(Engine::Free).crash(LEADER, 5);
    assert!(!aimed(&free, Hs::new).0.processes()[3].is_alive());

    let mut ring = Scenario::new(1..=5).crash(LEADER, 100).spawn_recording(Raft::new).unwrap();
    let first = ring.wait_for_leader().unwrap();
    assert!(ring.round() < 99);
    assert_ne!(ring.wait_for_leader_other_than(first).unwrap(), first);
    assert!(ring.round() > 100);
    assert_eq!(finished(ring, Raft::new).0.verdict(), Verdict::Ok);
}

#[test]
fn one_that_strikes_nobody_earns_no_ok() {
    let sim = |ids| Scenario::new(1..=ids).engine(Engine::Sim);
    let (report, _) = aimed(&sim(3).crash(LEADER, 1), Central::new);
    assert_eq!(report.verdict(), Verdict::Inconclusive);
    assert!(report.explanation().contains("crash leader@1"), "{report}");
    // 3 leads, and has no link to itself.
    assert_eq!(aimed(&sim(3).cut(LEADER, 3, 50..), Bully::new).0.verdict(), Verdict::Inconclusive);

    let refusal = |scenario: Scenario| scenario.run(Raft::new).unwrap_err().to_string();
    assert!(refusal(sim(3).drift(LEADER, 0.0, ..)).contains("rate"));
    assert!(refusal(sim(3).recover(LEADER, 9)).contains("has not crashed"));
    assert!(refusal(sim(3).cut(LEADER, 8, ..)).contains("no process with id 8"));
}

#[test]
fn a_round_in_which_packets_only_reach_a_paused_process_has_passed() {
    let strike = |engine| {
        let scenario = Scenario::new([1, 2]).engine(engine).delay(5..=5);
        let mut ring = scenario.spawn_recording(Hs::new).unwrap();
        ring.pause(2).unwrap();
        assert!(ring.wait_for_leader().is_err());
        assert_eq!(ring.round(), 10);
        ring.resume(2).unwrap();
        let (report, events) = finished(ring, Hs::new);
        assert_eq!(report.verdict(), Verdict::Ok);
        events
    };
    assert_eq!(strike(Engine::Lockstep), strike(Engine::Sim));
}

#[test]
fn the_last_round_can_be_reached_and_nothing_happens_after_it() {
    for engine in WITH_ROUNDS {
        let three = Scenario::new(1..=3).engine(engine);
        let mut ring = three.clone().delay(5..=5).run_for(7).spawn_recording(Hs::new).unwrap();
        ring.run_to(7).unwrap();
        assert!(ring.run_to(8).is_err());
        assert_eq!((ring.round(), finished(ring, Hs::new).0.verdict()), (7, Verdict::NoLeader));

        let mut ring = three.clone().pause(1, 2..4).max_rounds(100).spawn(Hs::new).unwrap();
        ring.run_to(100).unwrap();
        assert!(ring.heal().unwrap_err().to_string().contains("after round 100"));
        assert_eq!(ring.finish().unwrap().0.verdict(), Verdict::Ok);

        let all_down = (1..=3).fold(three.clone().max_rounds(10), |it, id| it.crash(id, 1));
        let ring = all_down.crash(LEADER, 5).spawn(Raft::new).unwrap();
        assert_eq!(ring.finish().unwrap().0.verdict(), Verdict::NoLeader);

        let elected = three.run(Hs::new).unwrap().elected_round().unwrap();
        let too_late = three.crash(LEADER, 1).max_rounds(elected).run(Hs::new).unwrap();
        assert_eq!(too_late.limit(), Some(Limit::Rounds));
    }
}

#[test]
fn all_orders_stop_with_the_arrangements_so_far() {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    let (canceller, made) = (Canceller::new(), AtomicU64::new(0));
    let new = |id| {
        if made.fetch_add(1, Relaxed) == 1000 {
            canceller.cancel();
        }
        Hs::new(id)
    };
    let scenario = Scenario::new(1..=9).cancel_with(&canceller);
    let some = scenario.run_all_orders(new).unwrap();
    assert!((100..120).contains(&some.count()) && !some.is_exact() && some.failure().is_none());
    assert!(some.least() as f64 <= some.mean() && some.mean() <= some.most() as f64);
    assert!(matches!(scenario.run_all_orders(new), Err(Error::Unmet { .. })));
}

#[test]
fn the_leader_that_a_spanning_tree_elects_can_be_waited_for() {
    let scenario = Scenario::new(1..=6).engine(Engine::Sim);
    let leader = scenario.run(Ghs::new).unwrap().leader().unwrap();
    let mut ring = scenario.spawn(Ghs::new).unwrap();
    assert_eq!(ring.wait_for_leader().unwrap(), leader);
}
