//! Odd values for every flag.

use crate::common::Dice;
use crate::{Desk, algorithms, run};

#[test]
fn what_cannot_be_honoured_is_refused_with_the_reason() {
    for (arguments, reason) in [
        ("elect", "required"),
        ("elect --nodes 0", "at least one process"),
        ("elect --ids 1,2,1", "id 1 occurs more than once"),
        ("elect --ids 1,2 --order ascending", "--order"),
        ("elect --nodes 3 --algorithm lamport", "possible values"),
        ("elect --nodes 3 --crash 9", "no process with id 9"),
        ("elect --nodes 3 --crash 2@3..5", "--crash 2@3 --recover 2@5"),
        ("elect --nodes 3 --recover 2@5", "recover"),
        ("elect --nodes 3 --algorithm raft --initiators 1", "raft takes no initiators"),
        ("elect --nodes 3 --pre-vote", "hs has no option --pre-vote"),
        ("elect --nodes 3 --diameter 2", "hs takes no diameter"),
        ("elect --nodes 3 --amnesia", "add --recover"),
        ("elect --nodes 3 --algorithm raft --wins lowest", "raft elects nobody by id"),
        ("elect --nodes 4 --shape star", "ring"),
        ("elect --nodes 5 --order ascending --cut 1-3", "no link"),
        ("elect --nodes 3 --timeout 5", "hs takes no timeout"),
        ("elect --nodes 3 --tick 5", "only the free engine"),
        ("elect --nodes 3 --loss NaN", "from 0 to 1"),
        ("elect --nodes 3 --delay 9..1", "backwards"),
        ("elect --nodes 3 --partition 1,2/2,3", "2"),
        ("mutex --algorithm central --nodes 3 --entries 0", "at least 1"),
        ("compare --algorithms hs --nodes 4 --crash-highest", "for re-elections"),
        ("check --algorithm hs --nodes 3 --entries 2", "hs is no lock"),
        ("check --algorithm hs --nodes 3 --crash 1@4", "no clock"),
        ("check --algorithm hs --nodes 1000", "at most 32"),
        ("search --algorithm hs --nodes 3 --seeds 0", "at least 1 seed"),
    ] {
        run(arguments).refuses(2, &[reason]);
    }
}

const HUGE: &str = "18446744073709551615";
const ODD_VALUES: [&str; 27] = [
    "",
    "0",
    "1",
    "2",
    "-1",
    "NaN",
    "inf",
    "0.5",
    "1e-300",
    "99",
    HUGE,
    "18446744073709551616",
    "9..1",
    "0..0",
    "0..18446744073709551615",
    "..",
    "1,1",
    "1@0",
    "1@18446744073709551615",
    "1/2@9..1",
    "1/1",
    "1/2@0..18446744073709551615",
    "/",
    "1-1",
    "1-2@9..1",
    "1@1..",
    "\u{e9}",
];

/// Each flag that takes a value, read from the help so that no new one is missed.
fn flags(command: &str) -> Vec<String> {
    let choose = if command == "compare" { "--algorithms" } else { "--algorithm" };
    let all = algorithms(command).into_iter().map(|name| format!(" {choose} {name}"));
    let help = run(&format!("{command} --help{}", String::from_iter(all))).exits(0).stdout;
    let flag =
        |line: &str| Some(line.trim().split_once(" <")?.0.split(' ').next_back()?.to_owned());
    let mut flags: Vec<String> =
        help.lines().filter_map(flag).filter(|it| it.starts_with("--")).collect();
    assert!(flags.len() > 8, "{help}");
    if command == "check" {
        // It takes these only to refuse them, so its help leaves them out.
        flags.extend(["--loss", "--duplicate", "--link-loss"].map(String::from));
    }
    flags
}

/// A small run with `odd` in place of the usual values.
fn line(command: &str, algorithm: &str, odd: &[(&str, &str)]) -> String {
    let usual: &[(&str, &str)] = match command {
        "check" => &[("--algorithm", algorithm), ("--max-states", "2000")],
        "compare" => &[("--algorithms", algorithm), ("--max-messages", "2000")],
        "search" => &[("--algorithm", algorithm), ("--max-messages", "2000"), ("--seeds", "3")],
        _ => &[("--algorithm", algorithm), ("--max-messages", "2000")],
    };
    let is_given = |flag: &str| odd.iter().any(|it| it.0 == flag);
    let nodes = (!is_given("--ids")).then_some(&("--nodes", "3"));
    let all = usual.iter().chain(nodes).filter(|it| !is_given(it.0)).chain(odd);
    all.fold(command.into(), |line, (flag, value)| format!("{line} {flag}={value}"))
}

fn commands() -> [(&'static str, Vec<String>); 5] {
    let some = |names: &str| names.split(' ').map(String::from).collect();
    [
        ("elect", algorithms("elect")),
        ("mutex", algorithms("mutex")),
        ("compare", some("hs bully token-ring floodmax raft")),
        ("check", some("hs bully ring central token-ring itai-rodeh echo raft")),
        ("search", some("hs modified-ring ricart-agrawala floodmax raft")),
    ]
}

#[test]
fn every_odd_value_of_every_flag_gives_a_run_or_a_message() {
    let (desk, dice) = (Desk::new(), &mut Dice::new(0));
    for (command, algorithms) in commands() {
        let algorithms = &Vec::from_iter(algorithms.iter().map(String::as_str));
        for flag in flags(command) {
            for odd in ODD_VALUES.map(|value| (flag.as_str(), value)) {
                // That asks for years of work, and would be given them.
                if odd != ("--seeds", HUGE) {
                    desk.run(&line(command, dice.pick(algorithms), &[odd])).is_orderly();
                }
            }
        }
    }
}

#[test]
fn so_do_odd_values_that_are_accepted_when_they_meet() {
    let desk = Desk::new();
    let accepted = [
        ("--seed", HUGE),
        ("--timeout", "1"),
        ("--timeout", HUGE),
        ("--initiators", "1@18446744073709551615,2"),
        ("--entries", HUGE),
        ("--hold", "0"),
        ("--hold", HUGE),
        ("--think", "0..18446744073709551615"),
        ("--crash", "1,2,3"),
        ("--crash", "3@18446744073709551615"),
        ("--partition", "1/2/3@1.."),
        ("--loss", "1"),
        ("--duplicate", "1"),
        ("--delay", "1..18446744073709551615"),
        ("--max-rounds", "0"),
        ("--max-crashes", "4294967295"),
        ("--max-losses", "4294967295"),
        ("--html", "page.html"),
        ("--pause", "1@0..18446744073709551615"),
        ("--cut", "1-2@18446744073709551615.."),
        ("--run-for", HUGE),
        ("--wins", "lowest"),
    ];
    for (command, algorithms) in commands() {
        let algorithms = &Vec::from_iter(algorithms.iter().map(String::as_str));
        let flags = flags(command);
        let choices: Vec<_> =
            accepted.into_iter().filter(|it| flags.contains(&it.0.into())).collect();
        let mut runs = 0;
        for seed in 0..120 {
            let dice = &mut Dice::new(seed);
            let odd = [(); 3].map(|()| dice.pick(&choices));
            let outcome =
                desk.run(&line(command, dice.pick(algorithms), &odd[seed as usize % 3..]));
            outcome.is_orderly();
            runs += u32::from(outcome.status < Some(2));
        }
        assert!(runs > 20, "only {runs} runs of {command}");
    }
}
