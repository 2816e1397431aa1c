//! Exhaustive checks of the built-in algorithms.

use ringleader::election::{Bully, Franklin, Hs, Lcr, Peterson};
use ringleader::mutex::{Lamport, RicartAgrawala};
use ringleader::{Check, Error, Findings, Id, Output, Port, Protocol, Scenario, Trace, Verdict};

use crate::common::{Handler, Ping, Script, for_each};

fn of(n: Id) -> Scenario {
    Scenario::new(1..=n)
}

#[track_caller]
fn assert_sound(findings: Result<Findings, Error>) {
    let findings = findings.unwrap();
    assert_eq!((findings.verdict(), findings.is_complete()), (Verdict::Ok, true), "{findings}");
}

/// Also replays the failure's trace. Returns its story.
#[track_caller]
fn assert_fails<P: Protocol>(
    findings: Result<Findings, Error>,
    new: fn(Id) -> P,
    verdict: Verdict,
) -> String {
    let findings = findings.unwrap();
    assert_eq!((findings.verdict(), findings.is_complete()), (verdict, false), "{findings}");
    let (failure, mut trace) = (findings.failure().unwrap(), Vec::new());
    failure.record(&mut trace).unwrap();
    assert_eq!(&Trace::open(&trace[..]).unwrap().replay(new).unwrap(), failure.report());
    Trace::open(&trace[..]).unwrap().write_html(std::io::sink()).unwrap();
    failure.story().into()
}

#[test]
fn the_ring_elections_are_right_in_all_orders() {
    assert_sound(Check::new(of(5)).all_orders().run(Hs::new));
    assert_sound(Check::new(of(4)).all_orders().run(Lcr::new));
    assert_sound(Check::new(of(4)).all_orders().run(Franklin::new));
    assert_sound(Check::new(of(4)).all_orders().run(Peterson::new));
    assert_sound(Check::new(of(3).reorder()).all_orders().run(Hs::new));
}

#[test]
fn the_reelections_are_right_with_the_highest_crashed() {
    for_each!(reelection, |new| {
        assert_sound(Check::new(of(3).crash(3, 0)).all_orders().run(new));
        assert_sound(Check::new(of(3).crash(3, 0).initiator(1, 0).initiator(2, 5)).run(new));
    });
}

#[test]
fn the_locks_are_right() {
    for_each!(lock, |new| assert_sound(Check::new(of(3)).run(new)));
    assert_sound(Check::new(of(3).reorder()).run(RicartAgrawala::new));
}

#[test]
fn the_known_failures_are_found_and_replay() {
    let story =
        assert_fails(Check::new(of(2).reorder()).run(Lamport::new), Lamport::new, Verdict::Overlap);
    // Two requests and a delivery to each is the least that lets both in.
    assert_eq!(story.lines().count(), 4, "{story}");
    assert_fails(
        Check::new(of(3).reorder()).all_orders().run(Peterson::new),
        Peterson::new,
        Verdict::NoLeader,
    );
    let story =
        assert_fails(Check::new(of(3)).max_losses(1).run(Hs::new), Hs::new, Verdict::NoLeader);
    assert_eq!(story.matches("was lost").count(), 1);
    // The three starts are step 0, as they are in the verdict and the pictures.
    let numbers: Vec<&str> = story.lines().take(4).map(|line| line[..4].trim()).collect();
    assert_eq!(numbers, ["0.", "", "", "1."], "{story}");
    assert_fails(
        Check::new(of(4).crash(4, 0)).early_timeouts().run(Bully::new),
        Bully::new,
        Verdict::MultipleLeaders,
    );
}

#[test]
fn a_second_leader_fails_a_check_even_if_it_steps_down_at_once() {
    let usurper: &'static Handler = &|cx, _| {
        cx.output(Output::Leader(cx.id()));
        cx.output(Output::Leader(1));
    };
    let findings = Check::new(of(2)).run(move |_| Script(usurper)).unwrap();
    assert_eq!(findings.verdict(), Verdict::MultipleLeaders, "{findings}");
}

#[test]
fn crashes_come_from_a_budget_and_spare_whom_they_are_told_to() {
    let story =
        assert_fails(Check::new(of(3)).max_crashes(1).run(Hs::new), Hs::new, Verdict::NoLeader);
    assert_eq!(story.matches("crashes").count(), 1);
    for_each!(reelection, |new| assert_sound(
        Check::new(of(3)).max_crashes(1).spare(1).spare(3).run(new)
    ));
}

#[test]
fn a_search_cut_short_is_limit_and_never_ok() {
    let states = Check::new(of(3)).run(Hs::new).unwrap().explored();
    assert_sound(Check::new(of(3)).max_states(states).run(Hs::new));
    let findings = Check::new(of(3)).max_states(states - 1).run(Hs::new).unwrap();
    assert_eq!(
        (findings.verdict(), findings.is_complete(), findings.explored()),
        (Verdict::Limit, false, states - 1)
    );
    // One long chain of states.
    let findings = Check::new(of(1).entries(u64::MAX)).run(RicartAgrawala::new).unwrap();
    assert_eq!(findings.verdict(), Verdict::Limit);
}

#[test]
fn a_protocol_that_can_never_end_is_not_ok() {
    let restless: &'static Handler = &|cx, _| {
        cx.output(Output::Leader(1));
        cx.send(Port::Right, Ping(0));
    };
    let findings = Check::new(of(2)).run(move |_| Script(restless)).unwrap();
    assert_eq!((findings.verdict(), findings.is_complete()), (Verdict::Limit, true), "{findings}");
}

#[test]
fn what_a_check_cannot_honour_is_refused() {
    for scenario in
        [of(3).loss(0.1), of(3).delay(1..=2), of(3).crash(1, 4), of(3).max_rounds(4), of(33)]
    {
        assert!(matches!(Check::new(scenario).run(Hs::new), Err(Error::Invalid { .. })));
    }
    assert!(matches!(Check::new(of(3).timeout(1)).run(Bully::new), Err(Error::Invalid { .. })));
    assert!(matches!(Check::new(of(3)).early_timeouts().run(Hs::new), Err(Error::Invalid { .. })));
    assert!(matches!(Check::new(of(0)).all_orders().run(Hs::new), Err(Error::EmptyRing)));
}
