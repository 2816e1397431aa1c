//! The goal `linearizable`, its clients, and the two built-in stores.

use std::collections::BTreeSet;
use std::convert::Infallible;

use ringleader::election::{Hs, Raft};
use ringleader::store::{Abd, RaftLog};
use ringleader::{
    Answer, Complete, Context, Engine, Error, Goal, Id, LEADER, Limit, Message, Move, Operation,
    Output, Protocol, Report, Request, Scenario, Trace, Verdict,
};

use crate::common::{ENGINES, for_each};

/// A store that sends nothing, and does with each request what its function says.
#[derive(Clone)]
struct Lone {
    value: Option<u64>,
    serve: Serve,
}

type Serve = fn(&mut Option<u64>, &mut Context<'_, Lone>, Request);

#[derive(Clone, Debug, Hash)]
enum Never {}

impl Message for Never {
    fn kind(&self) -> &'static str {
        match *self {}
    }
}

impl std::hash::Hash for Lone {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Protocol for Lone {
    const NAME: &'static str = "lone";
    const GOAL: Goal = Goal::Linearizable;
    type Topology = Complete;
    type Message = Never;
    type Timer = Infallible;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Never) {}

    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        (self.serve)(&mut self.value, cx, request);
    }
}

const OWN_COPY: Serve = |value, cx, request| cx.respond(request, request.operation().apply(value));
const SILENT: Serve = |_, _, _| {};
const REFUSING: Serve = |_, cx, request| cx.refuse(request);
const ONLY_THE_FIRST: Serve = |value, cx, request| match cx.id() {
    1 => OWN_COPY(value, cx, request),
    _ => cx.refuse(request),
};

fn lone(serve: Serve) -> impl Fn(Id) -> Lone + Send + Sync {
    move |_| Lone { value: None, serve }
}

fn sim(n: u64) -> Scenario {
    Scenario::new(1..=n).engine(Engine::Sim)
}

fn succeeded(report: &Report) -> usize {
    report.history().iter().filter(|it| it.answer().is_some()).count()
}

#[test]
fn both_stores_answer_everything_on_every_engine_and_their_traces_replay() {
    for engine in ENGINES {
        for_each!([store::Abd, store::RaftLog], |new| {
            let scenario = Scenario::new(1..=3).engine(engine).clients(4).operations(8).keys(2);
            let mut trace = Vec::new();
            let report = scenario.record(new, &mut trace).unwrap();
            assert_eq!((report.verdict(), succeeded(&report)), (Verdict::Ok, 32), "{report}");
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
        });
    }
}

#[test]
fn lockstep_and_sim_give_one_history_under_faults() {
    let scenario = sim(5).delay(1..=2).crash(2, 25).recover(2, 60).pause(3, 40..70);
    let scenario = scenario.partition([[1, 4]], 80..130).operations(20);
    for_each!([store::Abd, store::RaftLog], |new| {
        let [one, other] =
            [Engine::Sim, Engine::Lockstep].map(|it| scenario.clone().engine(it).run(new).unwrap());
        assert_eq!((one.verdict(), one.history()), (Verdict::Ok, other.history()), "{one}");
        assert!(one.history().iter().any(|it| it.returned().is_none()));
    });
}

#[test]
fn clients_write_each_value_once_and_go_elsewhere_after_a_refusal() {
    let report = sim(3).operations(40).run(lone(ONLY_THE_FIRST)).unwrap();
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    let written = Vec::from_iter(report.history().iter().filter_map(|it| match it.operation() {
        Operation::Write { value, .. } | Operation::Cas { to: value, .. } => Some(value),
        Operation::Read { .. } => None,
    }));
    assert_eq!(BTreeSet::from_iter(&written).len(), written.len());
    assert!(report.history().iter().any(|it| it.answer() == Some(Answer::Swapped(true))));
    let of_one = Vec::from_iter(report.history().iter().filter(|it| it.client() == 2));
    assert!(of_one.iter().any(|it| it.is_refused()));
    for pair in of_one.windows(2) {
        assert!(pair[0].returned() < Some(pair[1].called()));
        assert!(!pair[0].is_refused() || pair[0].process() != pair[1].process());
    }
}

#[test]
fn a_store_that_does_nothing_or_refuses_everything_is_not_ok() {
    for serve in [SILENT, REFUSING] {
        let verdict = |scenario: Scenario| scenario.run(lone(serve)).unwrap().verdict();
        assert_eq!(verdict(sim(3)), Verdict::Unanswered);
        assert_eq!(verdict(sim(3).operations(1)), Verdict::Unanswered);
        assert_eq!(verdict(sim(3).loss(0.1)), Verdict::Inconclusive);
        assert_ne!(verdict(sim(50).operations(2)), Verdict::Ok);
    }
    assert_eq!(sim(3).clients(0).run(Abd::new).unwrap().verdict(), Verdict::Inconclusive);
}

#[test]
fn a_failure_is_told_by_its_few_operations() {
    let report = sim(2).clients(1).operations(100).run(lone(OWN_COPY)).unwrap();
    assert_eq!(report.verdict(), Verdict::NotLinearizable);
    let blamed = report.history().iter().filter(|it| it.is_blamed()).count();
    assert!((2..=4).contains(&blamed), "{report}");
    assert!(report.explanation().contains("had returned in round"), "{report}");

    let invents: Serve = |_, cx, request| match request.operation() {
        Operation::Read { .. } => cx.respond(request, Answer::Value(99)),
        _ => cx.respond(request, Answer::Nothing),
    };
    let report = sim(1).clients(2).operations(1).run(lone(invents)).unwrap();
    assert_eq!(
        report.explanation(),
        "client 2 read 99 in round 1, and nobody had written that value"
    );

    let lies: Serve = |value, cx, request| match request.operation().apply(value) {
        Answer::Nothing => cx.refuse(request),
        answer => cx.respond(request, answer),
    };
    let report = sim(1).clients(2).operations(1).run(lone(lies)).unwrap();
    assert_eq!(
        report.explanation(),
        "client 2 read 1 in round 1; yet client 1 had the write of 1 refused in round 1"
    );
}

#[test]
fn a_history_that_is_too_hard_is_a_limit() {
    let report = sim(3).clients(300).operations(1).run(Abd::new).unwrap();
    assert_eq!((report.verdict(), report.limit()), (Verdict::Limit, Some(Limit::History)));
}

#[test]
fn only_a_process_that_can_reach_a_majority_must_answer() {
    for_each!([store::Abd, store::RaftLog], |new| {
        let report = sim(5).partition([[1, 2]], 30..).operations(20).run(new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok, "{report}");
        assert!(succeeded(&report) < report.history().len());
    });
}

#[test]
fn a_leader_that_hears_nothing_leaves_clients_unanswered_unless_it_steps_down() {
    let leader = sim(3).run_for(40).run(RaftLog::new).unwrap().leader().unwrap();
    let others = (1..=3).filter(|&id| id != leader);
    let deaf = others.fold(sim(3), |scenario, id| scenario.one_way_cut(id, leader, 50..));
    assert_eq!(deaf.run(Raft::new).unwrap().verdict(), Verdict::Ok);
    assert_eq!(deaf.run(RaftLog::new).unwrap().verdict(), Verdict::Unanswered);
    let mended = deaf.enable(Raft::CHECK_QUORUM).enable(Raft::PRE_VOTE);
    assert_eq!(mended.run(RaftLog::new).unwrap().verdict(), Verdict::Ok);
}

#[test]
fn a_request_is_applied_once_however_often_it_arrives() {
    for seed in 0..5 {
        let scenario = sim(3).seed(seed).loss(0.1).duplicate(0.3).reorder().operations(15);
        let report = scenario.crash(LEADER, 100).recover(LEADER, 150).run(RaftLog::new).unwrap();
        assert_eq!(report.verdict(), Verdict::Ok, "{report}");
    }
}

#[test]
fn a_leader_that_is_cut_off_gives_a_stale_read_only_with_local_reads() {
    let (read, write) = (Operation::Read { key: 1 }, |value| Operation::Write { key: 1, value });
    for engine in [Engine::Sim, Engine::Lockstep] {
        for (scenario, stale, verdict) in [
            (sim(3), None, Verdict::Ok),
            (sim(3).enable(RaftLog::LOCAL_READS), Some(Answer::Value(3)), Verdict::NotLinearizable),
        ] {
            let mut ring = scenario.engine(engine).spawn_recording(RaftLog::new).unwrap();
            let old = ring.wait_for_leader().unwrap();
            assert_eq!(ring.request(old, write(3)).unwrap(), Some(Answer::Nothing));
            ring.partition([[old]]).unwrap();
            let new = ring.wait_for_leader_other_than(old).unwrap();
            ring.request(new, write(5)).unwrap();
            assert_eq!(ring.request(old, read).ok().flatten(), stale);
            assert_eq!(ring.history().len(), 3);

            let mut trace = Vec::new();
            let (report, _) = ring.finish_recording(&mut trace).unwrap();
            assert_eq!(report.verdict(), verdict, "{report}");
            assert_eq!(Trace::open(&trace[..]).unwrap().replay(RaftLog::new).unwrap(), report);
        }
    }
}

#[test]
fn amnesia_loses_a_write_that_was_acknowledged() {
    for (scenario, kept) in [(sim(3), Answer::Value(7)), (sim(3).amnesia(), Answer::Nothing)] {
        let mut ring = scenario.crash(3, 0).spawn(RaftLog::new).unwrap();
        ring.request(1, Operation::Write { key: 1, value: 7 }).unwrap();
        ring.crash(1).and_then(|()| ring.crash(2)).unwrap();
        ring.recover(2).and_then(|()| ring.recover(3)).unwrap();
        assert_eq!(ring.request(3, Operation::Read { key: 1 }).unwrap(), Some(kept));
    }
}

#[test]
fn the_holder_of_a_live_store_is_answered_or_refused_on_every_engine() {
    for engine in ENGINES {
        let mut ring = Scenario::new(1..=3).engine(engine).spawn(Abd::new).unwrap();
        ring.request(1, Operation::Write { key: 9, value: 4 }).unwrap();
        ring.crash(1).unwrap();
        assert!(matches!(ring.request(1, Operation::Read { key: 9 }), Err(Error::Invalid { .. })));
        assert_eq!(ring.request(2, Operation::Read { key: 9 }).unwrap(), Some(Answer::Value(4)));
        assert_eq!(ring.request(3, Operation::Cas { key: 9, from: 4, to: 5 }).unwrap(), None);
        assert_eq!(ring.finish().unwrap().0.verdict(), Verdict::Ok);
    }
}

#[test]
fn by_hand_a_client_calls_at_any_process_and_may_give_up() {
    let mut system = Scenario::new(1..=2).execution(lone(OWN_COPY)).unwrap();
    system.take(Move::Request { client: 1, id: 2 }).unwrap();
    system.take(Move::Request { client: 2, id: 2 }).unwrap();
    assert_eq!(system.report().limit(), Some(Limit::Unfinished));
    system.take(Move::Request { client: 3, id: 1 }).unwrap();
    assert_eq!(system.report().verdict(), Verdict::NotLinearizable);

    let mut system = Scenario::new(1..=2).clients(1).operations(2).execution(lone(SILENT)).unwrap();
    system.take(Move::Request { client: 1, id: 1 }).unwrap();
    assert!(system.take(Move::Request { client: 1, id: 2 }).is_err());
    system.take(Move::GiveUp { client: 1, id: 2 }).unwrap();
    assert_eq!(system.report().verdict(), Verdict::Unanswered);
}

#[test]
fn a_stepper_hands_a_store_a_request() {
    let mut process = Scenario::new([1]).stepper(1, Abd::new).unwrap();
    let step = process.request(5, 1, Operation::Read { key: 1 });
    assert_eq!(step.outputs(), [Output::Respond(5, Answer::Nothing)]);
}

#[test]
fn options_that_cannot_be_honoured_are_refused() {
    let refusal = |scenario: Scenario| scenario.run(Abd::new).unwrap_err().to_string();
    assert!(refusal(sim(3).keys(0)).contains("`keys`"));
    assert!(refusal(sim(3).operations(0)).contains("`operations`"));
    assert!(refusal(sim(3).operations(u64::MAX)).contains("20,000,000"));
    assert!(refusal(sim(3).clients(u32::MAX)).contains("1,000"));
    assert!(sim(3).clients(2).run(Hs::new).unwrap_err().to_string().contains("is no store"));
}

#[cfg(feature = "check")]
mod checks {
    use ringleader::Check;

    use super::*;

    #[test]
    fn abd_needs_its_write_back() {
        let three = Scenario::new(1..=3);
        assert_eq!(
            Check::new(three.clone().clients(2)).run(Abd::new).unwrap().verdict(),
            Verdict::Ok
        );
        let findings = Check::new(three.enable(Abd::NO_WRITE_BACK)).run(Abd::new).unwrap();
        assert_eq!(findings.verdict(), Verdict::NotLinearizable);

        let (failure, mut trace) = (findings.failure().unwrap(), Vec::new());
        assert!(failure.report().explanation().contains("after a read of 1 had returned"));
        failure.record(&mut trace).unwrap();
        assert_eq!(Trace::open(&trace[..]).unwrap().replay(Abd::new).unwrap(), *failure.report());
    }

    #[test]
    fn a_check_gives_no_ok_that_a_store_has_not_earned() {
        let verdict = |serve| Check::new(Scenario::new(1..=2)).run(lone(serve)).unwrap().verdict();
        assert_eq!(verdict(OWN_COPY), Verdict::NotLinearizable);
        assert_eq!([SILENT, REFUSING].map(verdict), [Verdict::Unanswered; 2]);
    }

    #[test]
    fn raft_log_is_safe_through_one_election() {
        let check = |scenario: Scenario| Check::new(scenario.clients(2)).max_timeouts(1);
        let findings = check(Scenario::new(1..=2)).run(RaftLog::new).unwrap();
        assert_eq!(findings.verdict(), Verdict::Ok, "{findings}");
    }
}

/// Has heartbeats, though it does not declare that it never terminates, and loses one request.
struct Forgetful {
    lone: Option<u64>,
    until_loss: u64,
}

impl Protocol for Forgetful {
    const NAME: &'static str = "forgetful";
    const GOAL: Goal = Goal::Linearizable;
    type Topology = Complete;
    type Message = Never;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.set_timer((), 1);
    }

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        cx.set_timer((), 1);
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Never) {}

    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        self.until_loss = self.until_loss.wrapping_sub(1);
        if self.until_loss != 0 {
            cx.respond(request, request.operation().apply(&mut self.lone));
        }
    }
}

#[test]
fn a_store_with_heartbeats_is_run_only_until_its_clients_are_done() {
    let report = sim(1).run(|_| Forgetful { lone: None, until_loss: 0 }).unwrap();
    assert_eq!(report.verdict(), Verdict::Ok, "{report}");
}

#[test]
fn a_clients_last_call_is_excused_like_any_other_if_the_process_answers_later() {
    // The third call is lost, and is its client's last. A client gives up after 20 rounds.
    let two = sim(1).clients(2).operations(2).think(30..=90);
    let verdicts = (0..20).map(|seed| {
        let report =
            two.clone().seed(seed).run(|_| Forgetful { lone: None, until_loss: 3 }).unwrap();
        let [.., lost, last] = report.history() else { panic!("{report}") };
        let is_excused = last.called() >= lost.called() + 20;
        assert_eq!(report.verdict() == Verdict::Ok, is_excused, "{report}");
        is_excused
    });
    assert_eq!(BTreeSet::from_iter(verdicts).len(), 2);
}
