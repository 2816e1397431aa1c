//! Checks that keep a clock.

use ringleader::election::{Bully, Hs, Lease, Raft, Timeslice};
use ringleader::{
    Check, Context, Ends, Error, Goal, Id, Output, Port, Protocol, Ring, Scenario, Verdict,
};

use super::{assert_fails, assert_sound, of};
use crate::common::Ping;

fn timed(scenario: Scenario) -> Check {
    Check::new(scenario).timed()
}

#[test]
fn timeslice_is_right_only_if_each_hop_takes_one_round() {
    assert_sound(timed(of(4)).all_orders().run(Timeslice::new));
    let findings = timed(of(4).delay(1..=3)).all_orders().run(Timeslice::new);
    let story = assert_fails(findings, Timeslice::new, Verdict::MultipleLeaders);
    assert!(story.contains("Round 4: 1 "), "{story}");
}

#[test]
fn a_protocol_that_reads_its_clock_gets_no_untimed_verdict() {
    let refusal = Check::new(of(3)).max_timeouts(3).run(Lease::new).unwrap_err().to_string();
    assert!(refusal.contains("reads its clock") && refusal.contains("`timed`"), "{refusal}");
}

/// Whichever candidate leads is cut off, with a clock that runs at this rate.
fn cut_off_leader(rate: f64) -> Check {
    timed(of(3).delay(1..=2).cut(1, 3, 10..).drift(1, rate, ..).run_for(70))
}

#[test]
fn a_lease_survives_a_slow_clock_but_not_a_very_slow_one() {
    let findings = cut_off_leader(0.75).run(Lease::new).unwrap();
    assert_eq!(
        (findings.verdict(), findings.ends()),
        (Verdict::Ok, Some(Ends::Always)),
        "{findings}"
    );
    for words in ["after round 70", "--cut 1-3@10..", "--drift 1=0.75", "takes 1 to 2 rounds"] {
        assert!(findings.to_string().contains(words), "{words}: {findings}");
    }
    assert_fails(cut_off_leader(0.4).run(Lease::new), Lease::new, Verdict::MultipleLeaders);
}

#[test]
fn pauses_jumps_slow_links_and_amnesia_are_honoured() {
    let lease = || of(3).run_for(90);
    let slow_answer =
        lease().link_delay(ringleader::Link::OneWay(3, 1), 20..=20, 9..10).cut(1, 3, 30..);
    let slow_answer = slow_answer.one_way_cut(1, 3, 10..);
    let restart = lease().crash(3, 10).recover(3, 11).one_way_cut(1, 3, 10..);
    for (safe, unsafe_) in [
        (lease().pause(1, 10..15), lease().pause(1, 10..60)),
        (
            lease().jump(2, 50, 10),
            lease().jump(2, 50, 10).enable(Lease::TIMESTAMPS).cut(1, 3, 10..),
        ),
        (slow_answer.clone(), slow_answer.enable(Lease::FROM_REPLY)),
        (restart.clone(), restart.amnesia()),
    ] {
        assert_sound(timed(safe).run(Lease::new));
        assert_fails(timed(unsafe_).run(Lease::new), Lease::new, Verdict::MultipleLeaders);
    }
}

/// 2 leads from the start, and resigns in round 5. 1 takes over in the round given.
#[derive(Clone, Hash)]
struct Handover(u64);

impl Protocol for Handover {
    const NAME: &'static str = "handover";
    const GOAL: Goal = Goal::ExclusiveLeader;
    type Topology = Ring;
    type Message = Ping;
    type Timer = ();

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        cx.set_timer((), if cx.id() == 1 { self.0 } else { 5 });
        if cx.id() == 2 {
            cx.output(Output::Leader(2));
        }
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Port, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, (): ()) {
        cx.output(if cx.id() == 1 { Output::Leader(1) } else { Output::Resign });
    }
}

#[test]
fn a_resignation_and_a_takeover_in_one_round_are_no_overlap() {
    assert_sound(timed(of(2)).all_orders().run(|_| Handover(5)));
    let early = |_: Id| Handover(4);
    assert_fails(timed(of(2)).run(early), early, Verdict::MultipleLeaders);
}

#[test]
fn a_run_is_judged_as_it_stands_at_the_horizon() {
    assert_sound(timed(of(3).delay(1..=2).run_for(40)).run(Hs::new));
    let findings = timed(of(3).delay(1..=2).run_for(4)).run(Hs::new);
    assert_fails(findings, Hs::new, Verdict::NoLeader);
    // No depth is too great within a horizon.
    assert_sound(timed(of(2).run_for(6000)).run(Lease::new));
}

#[test]
fn losses_come_from_a_budget() {
    let story = assert_fails(timed(of(3)).max_losses(1).run(Hs::new), Hs::new, Verdict::NoLeader);
    assert_eq!(story.matches("was lost").count(), 1, "{story}");
}

#[test]
fn what_a_timed_check_cannot_honour_is_refused() {
    for check in [
        timed(of(3)).max_restarts(1),
        timed(of(3)).max_timeouts(1),
        timed(of(3)).early_timeouts(),
        timed(of(3)).reduce(),
        timed(of(3).amnesia()),
        timed(of(3).loss(0.1)),
        timed(of(3).link_loss(ringleader::Link::AllOf(1), 0.1, ..)),
        timed(of(3).delay(1..=1 << 32)),
    ] {
        assert!(matches!(check.run(Bully::new), Err(Error::Invalid { .. })), "{check:?}");
        assert!(matches!(check.run(Raft::new), Err(Error::Invalid { .. })), "{check:?}");
    }
}
