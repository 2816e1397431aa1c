//! The judges of leases, fencing, agreement and trees, each with protocols that get it wrong.

use ringleader::Output::{Accept, Branch, Decide, Leader, Propose, Resign};
use ringleader::{Context, Goal, Graph, Id, Output, Protocol, Report, Scenario};

use crate::common::{IN_ROUNDS, Ping, essence};

/// Who says what, in which round.
type Lines = &'static [(Id, u64, Output)];

const GOALS: [Goal; 4] =
    [Goal::ExclusiveLeader, Goal::FencedWrites, Goal::Agreement, Goal::MinimumSpanningTree];
const LEASE: usize = 0;
const FENCING: usize = 1;
const AGREEMENT: usize = 2;
const TREE: usize = 3;

/// Says its lines, and nothing else. It reads no weights, and its tree is held to them all the same.
#[derive(Clone, Hash)]
struct Reciter<const GOAL: usize>(Lines);

impl<const GOAL: usize> Protocol for Reciter<GOAL> {
    const NAME: &'static str = "reciter";
    const GOAL: Goal = GOALS[GOAL];
    type Topology = Graph;
    type Message = Ping;
    type Timer = usize;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        for (line, &(id, round, _)) in self.0.iter().enumerate() {
            if id == cx.id() {
                cx.set_timer(line, round);
            }
        }
    }

    fn receive(&mut self, _: &mut Context<'_, Self>, _: Id, _: Ping) {}

    fn timeout(&mut self, cx: &mut Context<'_, Self>, line: usize) {
        cx.output(self.0[line].2);
    }
}

fn triangle() -> Scenario {
    Scenario::new(1..=3).weighted_links([(1, 2, 0.5), (2, 3, 2.0), (1, 3, 3.0)])
}

/// Also holds the engines with rounds, and a replay, to the same report.
#[track_caller]
fn judge<const GOAL: usize>(scenario: Scenario, lines: Lines, expected: &str) -> Report {
    let new = |_| Reciter::<GOAL>(lines);
    let [threads, sim] = IN_ROUNDS.map(|engine| {
        let mut trace = Vec::new();
        let report = scenario.clone().engine(engine).record(new, &mut trace).unwrap();
        assert_eq!(ringleader::Trace::open(&trace[..]).unwrap().replay(new).unwrap(), report);
        report
    });
    assert_eq!(essence(&threads), essence(&sim));
    let ruling = format!("{}: {}", sim.verdict(), sim.explanation());
    assert!(ruling.starts_with(expected), "{ruling}");
    sim
}

#[test]
fn a_lease_may_change_hands_within_a_round_in_either_direction() {
    let upwards = &[(1, 0, Leader(1)), (1, 5, Resign), (2, 5, Leader(2))];
    let downwards = &[(2, 0, Leader(2)), (2, 5, Resign), (1, 5, Leader(1))];
    for (lines, leader) in [(upwards, 2), (downwards, 1)] {
        let report = judge::<LEASE>(triangle(), lines, &format!("ok: {leader} leads"));
        assert_eq!((report.leader(), report.elected_round()), (Some(leader), Some(5)));
        assert_eq!((report.overlap_rounds(), report.leaderless_rounds()), (Some(0), Some(0)));
    }
}

#[test]
fn two_holders_of_a_lease_fail_it_for_good_unless_one_has_crashed() {
    let lines = &[(1, 2, Leader(1)), (2, 5, Leader(2)), (1, 8, Resign)];
    let report = judge::<LEASE>(triangle(), lines, "multiple-leaders: 1 and 2 both led in round 5");
    assert_eq!((report.overlap_rounds(), report.leaderless_rounds()), (Some(3), Some(2)));
    assert_eq!(report.leader(), Some(2));
    judge::<LEASE>(triangle().pause(1, 3..7), lines, "multiple-leaders");
    judge::<LEASE>(triangle().crash(1, 5), lines, "ok: 2 leads");
}

#[test]
fn a_lease_needs_a_holder_that_can_act_at_the_end() {
    judge::<LEASE>(triangle(), &[(1, 0, Leader(1)), (1, 5, Resign)], "no-leader");
    judge::<LEASE>(triangle(), &[(1, 0, Leader(2))], "no-leader");
    judge::<LEASE>(triangle().crash(1, 3), &[(1, 0, Leader(1))], "no-leader");
    let paused = triangle().pause(1, 3..).run_for(9);
    judge::<LEASE>(paused, &[(1, 0, Leader(1))], "no-leader: the leader, 1, is paused");
}

#[test]
fn fencing_judges_the_order_of_each_stores_writes_and_lets_leaders_overlap() {
    let rising = &[(1, 0, Leader(1)), (2, 0, Leader(2)), (3, 1, Accept(1)), (3, 2, Accept(1))];
    let report =
        judge::<FENCING>(triangle(), rising, "ok: 1 leads, and the fencing number never went back");
    assert_eq!(report.overlap_rounds(), Some(3));
    judge::<FENCING>(triangle(), &[(1, 0, Leader(1)), (2, 1, Accept(2)), (3, 2, Accept(1))], "ok");
    judge::<FENCING>(triangle(), &[(3, 1, Accept(1))], "no-leader: no running process");
    judge::<FENCING>(triangle(), &[(1, 2, Leader(1)), (3, 1, Accept(1))], "no-leader: no write");
    // Within a round, the order of the two does not matter.
    judge::<FENCING>(triangle(), &[(3, 1, Leader(3)), (1, 1, Accept(1))], "ok");

    let falling = &[(1, 0, Leader(1)), (3, 1, Accept(1)), (3, 2, Accept(2))];
    judge::<FENCING>(triangle(), falling, "ok");
    // After its restart it begins again at 1.
    let stale = "stale-write: 3 accepted a write with the number 1 in round 6, after one with 2";
    judge::<FENCING>(triangle().crash(3, 4).recover(3, 5), falling, stale);
}

#[test]
fn agreement_needs_every_live_process_to_decide() {
    let two = &[(3, 0, Propose(7)), (1, 1, Decide(7)), (2, 2, Decide(7))];
    let report = judge::<AGREEMENT>(triangle(), two, "undecided: 1 decided 7 in round 1, but 3");
    assert_eq!(report.decided(), Some(7));
    judge::<AGREEMENT>(triangle().crash(3, 1), two, "ok: every live process decided 7");
    let report = judge::<AGREEMENT>(triangle(), &[(3, 0, Propose(7))], "undecided: no process");
    assert_eq!(report.decided(), None);
}

#[test]
fn no_two_decisions_may_differ_even_after_a_crash_or_at_one_process() {
    let split = &[(1, 0, Propose(7)), (2, 0, Propose(8)), (1, 1, Decide(7)), (2, 5, Decide(8))];
    let two_values = "disagreement: 1 decided 7 in round 1, but 2 decided 8 in round 5";
    assert_eq!(judge::<AGREEMENT>(triangle().crash(1, 2), split, two_values).decided(), None);
    let fickle = &[(1, 0, Propose(7)), (2, 0, Propose(8)), (1, 1, Decide(7)), (1, 2, Decide(8))];
    judge::<AGREEMENT>(triangle(), fickle, "disagreement");
}

#[test]
fn a_value_must_be_proposed_no_later_than_it_is_decided() {
    let alone = || triangle().crash(2, 2).crash(3, 9);
    let invalid = "invalid: 1 decided 7 in round 1, and nobody had proposed that";
    judge::<AGREEMENT>(alone(), &[(3, 0, Propose(8)), (1, 1, Decide(7))], invalid);
    judge::<AGREEMENT>(alone(), &[(3, 2, Propose(7)), (1, 1, Decide(7))], invalid);
    judge::<AGREEMENT>(alone(), &[(3, 1, Propose(7)), (1, 1, Decide(7))], "ok");
}

/// Both ends hold each of these links to be in the tree.
fn tree(links: &[(Id, Id)], more: &[(Id, u64, Output)]) -> Lines {
    let ends = links.iter().flat_map(|&(a, b)| [(a, 0, Branch(b)), (b, 0, Branch(a))]);
    Vec::from_iter(ends.chain(more.iter().copied())).leak()
}

#[test]
fn a_tree_must_span_the_graph_at_the_least_weight() {
    let report = judge::<TREE>(triangle(), tree(&[(2, 3), (1, 2)], &[]), "ok");
    assert_eq!((report.tree().unwrap(), report.tree_weight()), (&[(1, 2), (2, 3)][..], Some(2.5)));
    for (lines, flaw) in [
        (tree(&[(1, 2), (1, 3)], &[]), "the tree weighs 3.5, but the minimum is 2.5"),
        (tree(&[(1, 2)], &[]), "the tree has no path between 1 and 3"),
        (tree(&[(1, 2), (2, 3), (1, 3)], &[]), "the link 2-3 closes a cycle"),
        (tree(&[(1, 2)], &[(2, 0, Branch(3))]), "2 holds its link to 3 to be in the tree, but the"),
        (
            tree(&[], &[(2, 0, Branch(9))]),
            "2 holds its link to 9 to be in the tree, but there is no",
        ),
        (
            tree(&[], &[(2, 0, Branch(2))]),
            "2 holds its link to 2 to be in the tree, but there is no",
        ),
    ] {
        judge::<TREE>(triangle(), lines, &format!("wrong-tree: {flaw}"));
    }
    judge::<TREE>(triangle().crash(3, 5), tree(&[(2, 3), (1, 2)], &[]), "wrong-tree");
}

#[test]
fn among_equal_weights_any_minimum_tree_will_do() {
    for links in [[(1, 2), (2, 3)], [(1, 2), (1, 3)], [(1, 3), (2, 3)]] {
        let unweighted = Scenario::from_links([(1, 2), (2, 3), (1, 3)]);
        assert_eq!(judge::<TREE>(unweighted, tree(&links, &[]), "ok").tree_weight(), Some(2.0));
    }
}

#[test]
fn if_the_builders_of_a_tree_name_a_leader_they_must_agree() {
    let naming = |leaders: [Id; 3]| {
        tree(&[(1, 2), (2, 3)], &[1, 2, 3].map(|id| (id, 1, Leader(leaders[id as usize - 1]))))
    };
    assert_eq!(judge::<TREE>(triangle(), naming([2, 2, 2]), "ok").leader(), Some(2));
    judge::<TREE>(triangle(), naming([1, 2, 2]), "multiple-leaders");
    judge::<TREE>(triangle(), naming([3, 2, 2]), "disagreement");
}

#[test]
#[cfg(feature = "check")]
fn a_check_gives_each_of_the_verdicts() {
    use ringleader::Verdict;

    fn check<const GOAL: usize>(lines: Lines) -> Verdict {
        ringleader::Check::new(triangle()).run(move |_| Reciter::<GOAL>(lines)).unwrap().verdict()
    }
    assert_eq!(check::<LEASE>(&[(1, 0, Leader(1))]), Verdict::Ok);
    // Without a clock, 2 may take over before 1 resigns.
    let handover = &[(1, 0, Leader(1)), (1, 1, Resign), (2, 9, Leader(2))];
    assert_eq!(check::<LEASE>(handover), Verdict::MultipleLeaders);
    assert_eq!(check::<FENCING>(&[(3, 1, Accept(2)), (3, 2, Accept(1))]), Verdict::StaleWrite);
    assert_eq!(check::<AGREEMENT>(&[(1, 0, Propose(7))]), Verdict::Undecided);
    assert_eq!(check::<AGREEMENT>(&[(1, 0, Decide(7))]), Verdict::Invalid);
    assert_eq!(check::<TREE>(tree(&[(1, 2), (2, 3)], &[])), Verdict::Ok);
    assert_eq!(check::<TREE>(tree(&[(1, 2), (1, 3)], &[])), Verdict::WrongTree);
}
