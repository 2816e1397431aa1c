//! `--exec`, with programs in the shell's language, so that these tests need no other.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use ringleader::{Check, Engine, Exec, Scenario, Search, Trace, Verdict, election::Lcr};
use serde_json::Value;

use crate::{Desk, Outcome, PROGRAM, project_file};

const HELLO: &str = r#"{"ringleader":1,"name":"it","goal":"any-leader","topology":"complete"}"#;

fn desk() -> Desk {
    let desk = Desk::new();
    fs::copy(project_file("tests/wire/lcr.sh"), desk.path("lcr.sh")).unwrap();
    desk
}

/// This returns only once every child has let go of standard error, so a test that ends has left
/// none behind.
fn exec(desk: &Desk, command: &str, arguments: &str) -> Outcome {
    desk.run_with(arguments, &["--exec", command])
}

/// The command for LCR with a mistake in its handling of probes.
fn lcr_with(mistake: &str) -> String {
    format!("sh lcr.sh '{}'", mistake.replace('\'', r"'\''"))
}

#[test]
fn a_program_gives_the_built_in_counts_on_every_engine() {
    let desk = desk();
    for engine in ["lockstep", "free", "sim"] {
        let arguments = format!("elect --nodes 30 --engine {engine} --json");
        let built_in = desk.run(&format!("{arguments} --algorithm lcr")).json();
        let own = exec(&desk, "sh lcr.sh", &arguments).json();
        for field in ["verdict", "leader", "sent", "delivered", "rounds"] {
            assert_eq!(own[field], built_in[field], "{field} on {engine}");
        }
    }
}

#[test]
fn compare_takes_several_programs_and_tells_namesakes_apart() {
    let desk = desk();
    let line =
        r#""$0" compare --exec 'sh lcr.sh' --exec='sh lcr.sh :' --algorithms lcr --nodes 9 --csv"#;
    let csv = desk.shell(line).exits(0).stdout;
    let rows: Vec<_> = csv.lines().skip(1).map(|row| row.split_once(',').unwrap()).collect();
    let names: Vec<_> = rows.iter().map(|row| row.0).collect();
    assert_eq!(names, ["lcr (sh lcr.sh)", "lcr (sh lcr.sh :)", "lcr"]);
    assert_eq!(rows[0].1, rows[1].1);
}

/// A program whose one process elects itself, and which gives this reply about its cost.
fn write_program_with_cost(desk: &Desk, reply: &str) {
    let hello = HELLO.replace('}', r#","handles":["cost"]}"#);
    let step = r#"{"state":null,"effects":[{"output":{"leader":1}}]}"#;
    let cases = format!(r#"*cost*) echo "$line" >asked; echo '{reply}';; *) echo '{step}';;"#);
    desk.write(
        "it.sh",
        format!("echo '{hello}'; while read -r line; do case $line in {cases} esac; done"),
    );
}

#[test]
fn a_program_gives_its_textbook_cost() {
    let desk = desk();
    write_program_with_cost(&desk, r#"{"formula":"77n","messages":77}"#);
    exec(&desk, "sh it.sh", "elect --nodes 1").exits(0).prints(&["textbook  77n = 77"]);
    let compare = "compare --nodes 1 --order descending --csv";
    exec(&desk, "sh it.sh", compare).exits(0).prints(&[",77"]);
    let asked: Value = serde_json::from_str(&desk.read("asked")).unwrap();
    assert_eq!((&asked["n"], &asked["order"]), (&1.into(), &"descending".into()));

    write_program_with_cost(&desk, r#"{"formula":"3K"}"#);
    exec(&desk, "sh it.sh", "elect --nodes 1").exits(0).prints(&["textbook  3K\n"]);
    for (reply, cause) in [(r#"{"error":"it broke"}"#, "it broke"), ("{}", r#"no "formula""#)] {
        write_program_with_cost(&desk, reply);
        for arguments in ["elect --nodes 1", compare] {
            let errors = exec(&desk, "sh it.sh", arguments).exits(2).stderr;
            assert!(errors.contains("asked for its cost") && errors.contains(cause), "{errors}");
        }
    }
}

#[test]
fn no_command_is_printed_that_needs_a_flag_which_an_option_hides() {
    let desk = desk();
    for (option, is_needed) in [("ids", true), ("loss", false)] {
        let hello = HELLO.replace('}', &format!(r#","options":[{{"name":"{option}"}}]}}"#));
        let step = r#"{"state":null,"effects":[{"output":{"leader":9}}]}"#;
        desk.write("it.sh", format!("echo '{hello}'; while read -r line; do echo '{step}'; done"));
        for command in ["search --seeds 1", "check"] {
            let found = exec(&desk, "sh it.sh", &format!("{command} --nodes 2")).exits(1);
            let all = found.stdout + &found.stderr;
            assert_eq!(all.contains(&format!("hides our --{option};")), is_needed, "{all}");
            assert_eq!(all.contains("--exec 'sh it.sh' --ids"), !is_needed, "{all}");
        }
        let found = exec(&desk, "sh it.sh", "search --seeds 1 --nodes 2 --json").exits(1).json();
        assert_eq!(["reproduce", "unshrunk"].map(|it| found[it].is_null()), [is_needed; 2]);
    }
}

#[test]
fn forgotten_quotes_are_noticed_before_anything_is_started() {
    let desk = desk();
    desk.run("elect --nodes 3 --exec node lcr.js").refuses(2, &[r#"--exec "node lcr.js""#]);
    desk.run("check --exec=python3.12 -u it.py --nodes 3").refuses(2, &["\"python3.12 -u it.py\""]);
}

#[test]
fn every_copy_of_a_program_may_use_all_our_cores() {
    let desk = desk();
    let tell = "grep Cpus_allowed_list /proc/self/status";
    desk.write("it.sh", format!("{tell} >>cores; . ./lcr.sh"));
    exec(&desk, "sh it.sh", "elect --nodes 300 --engine lockstep").exits(0);
    let (ours, theirs) = (desk.shell(tell).stdout, desk.read("cores"));
    assert_eq!(theirs, ours.repeat(theirs.lines().count().max(1)));
}

#[test]
fn a_planted_bug_is_found_reproduced_replayed_and_drawn() {
    let desk = desk();
    let command = lcr_with(r#"[ "$id" -ne 1 ] || origin=0"#);
    for (arguments, label) in
        [("check --nodes 3 --all-orders", "found in"), ("search --nodes 6 --seeds 50", "shrunk to")]
    {
        let found = exec(&desk, &command, &format!("{arguments} --trace bug.jsonl")).exits(1);
        let line = found.stdout.lines().find_map(|it| it.strip_prefix(label)).unwrap();
        desk.shell(&line.replacen("ringleader", "\"$0\"", 1)).exits(1).prints(&["verdict"]);

        exec(&desk, &command, "replay bug.jsonl")
            .exits(1)
            .prints(&["no-leader", "probe { origin: "]);
        exec(&desk, "sh lcr.sh", "replay bug.jsonl").refuses(2, &["line "]);
        assert!(!desk.read("bug.jsonl").contains("lcr.sh"));
        desk.run("view bug.jsonl --output bug.svg").exits(0);
    }
    exec(&desk, "touch ran", "view bug.jsonl --output bug.svg").refuses(2, &["--exec"]);
    assert!(!desk.path("ran").exists());
}

#[test]
fn a_program_that_breaks_the_wire_is_an_error_that_names_process_input_and_cause() {
    let desk = desk();
    for (mistake, cause) in [
        ("echo got here", "wrote 'got here', which is not a JSON object"),
        ("echo '{ state: null }'", "encode each object as JSON"),
        ("echo '[object Object]'", "encode each object as JSON"),
        (r#"echo '{"effects":[{"output":{"leader":"4"}}]}'"#, "expected a whole number"),
        (r#"echo '{"effects":[{"output":4}]}'"#, "does not fit the wire: expected a name"),
        ("echo {}", r#"with no "state""#),
        (r#"echo '{"state":1,"effect":[]}'"#, r#"unknown field "effect""#),
        (r"printf '\377\n'", "not in UTF-8"),
        ("exit 7", "ended (exit status: 7)"),
        ("kill -9 $$", "SIGKILL"),
        ("head -c 100000000 /dev/zero", "a line of more than 16 MB"),
        (r#"echo '{"ask":"size"}'"#, r#"add "knows-size" to its features"#),
        (r#"echo '{"ask":"members"}'"#, r#"needs the topology "complete""#),
    ] {
        for arguments in ["elect --ids 4", "check --ids 4", "search --ids 4 --seeds 9"] {
            let occasion = "when process 4 got 'probe { origin: 4 }' from the left";
            exec(&desk, &lcr_with(mistake), arguments).refuses(2, &[occasion, cause]);
        }
    }
}

#[test]
fn silence_is_waited_for_once_and_its_cause_is_told() {
    let desk = desk();
    // The shell stays as a wrapper around the `sleep`.
    let cases = [
        ("sleep 600", "endless loop"),
        ("read -r more; echo {}", "flush standard output"),
        ("continue", "must reply to every request"),
        ("printf {}; sleep 600", "no newline"),
        (r#"while :; do echo '{"ask":"timeout"}'; read -r answer; done"#, "had not finished"),
    ];
    std::thread::scope(|scope| {
        scope.spawn(|| {
            exec(&desk, "cat", "elect --nodes 3 --step-limit 2").refuses(2, &["a first line"])
        });
        for (mistake, cause) in cases {
            let desk = &desk;
            scope.spawn(move || {
                let outcome = exec(desk, &lcr_with(mistake), "elect --nodes 50 --step-limit 2");
                outcome.refuses(2, &["when process", "probe", "2 s", cause]);
            });
        }
    });
}

#[test]
fn a_program_that_does_not_start_properly_is_refused() {
    let desk = desk();
    let hello = |from: &str, to: &str| format!("echo '{}'", HELLO.replace(from, to));
    let option = |name: &str| hello("}", &format!(r#","options":[{{"name":"{name}"}}]}}"#));
    for (command, cause) in [
        ("no-such-program".into(), "cannot be started"),
        ("./lcr.sh".into(), "cannot be started"),
        (String::new(), "it is empty"),
        ("sh 'lcr.sh".into(), "quote"),
        ("true".into(), "when it was to say what it is"),
        ("true".into(), "must call serve"),
        ("echo hello".into(), "standard error"),
        (hello(":1", ":2"), "version 2"),
        (hello("any-leader", "leader"), r#""highest-leader""#),
        (hello("any-leader", "mutual-exclusion"), "use 'mutex'"),
        (hello(r#""it""#, r#""my it""#), "cannot be a name"),
        (hello("}", r#","features":[{"servers-from":"n"}]}"#), "no option with a number"),
        (option("exec"), "--exec is taken"),
    ] {
        exec(&desk, &command, "elect --nodes 3").refuses(2, &[cause]);
    }
    exec(&desk, "sh lcr.sh", "elect --nodes 3 --algorithm hs").refuses(2, &["cannot be used with"]);
    exec(&desk, "sh lcr.sh", "elect --nodes 3 --step-limit 0").refuses(2, &["above 0"]);
    desk.run("elect --nodes 3 --step-limit 1").refuses(2, &["--exec"]);
    desk.run("check --nodes 3").refuses(2, &["--algorithm", "--exec"]);
}

#[test]
fn a_handler_that_fails_gives_the_verdict_panicked() {
    let desk = desk();
    let effect = |effect: &str| format!(r#"{{"state":null,"effects":[{effect}]}}"#);
    for (reply, cause) in [
        (r#"{"error":"it broke"}"#.into(), "it broke"),
        (effect(r#"{"send":9,"message":{"kind":"a"}}"#), "sends to 9, but there is no process"),
        (effect(r#"{"send":"left","message":{"kind":"a"}}"#), "not an id"),
        (effect(r#"{"send":4,"message":{}}"#), r#"with a "kind""#),
        (effect(r#"{"set":"a"}"#), r#"no "rounds""#),
        (effect(r#"{"note":"a","output":"enter"}"#), "two effects"),
        (effect(r#"{"client":"enter"}"#), "it entered while outside"),
    ] {
        desk.write("it.sh", format!("echo '{HELLO}'; while read -r _; do echo '{reply}'; done"));
        let outcome = exec(&desk, "sh it.sh", "elect --ids 4").exits(1);
        assert_eq!(outcome.stderr, "");
        outcome.prints(&["panicked: process 4", cause, "(when it started)"]);
    }
}

#[test]
fn a_check_notices_a_global_and_private_random_numbers() {
    let desk = desk();
    for mistake in ["state=$((steps += 1))", "state=$(od -An -N4 -tu4 /dev/urandom)"] {
        let outcome = exec(&desk, &lcr_with(mistake), "check --nodes 2");
        outcome.refuses(2, &["when process", "probe", "not deterministic"]);
    }
    // The order of keys is no difference.
    let shuffle = r#"state='{"a":1,"b":2}'; [ $((n += 1)) -gt 3 ] || state='{"b":2,"a":1}'"#;
    exec(&desk, &lcr_with(shuffle), "check --nodes 2").exits(0);
}

/// It sends no id, and still elects. `start` and `receive` are run at those events.
fn write_program_that_shares(desk: &Desk, start: &str, receive: &str) {
    let hello = HELLO.replace("complete", "ring");
    let script = format!(
        r#"echo '{hello}'; best=0
        raise() {{ [ "$id" -le "$best" ] || best=$id; }}
        while read -r line; do
            id=${{line#*:}}; id=${{id%%,*}}
            case $line in
            *start*) {start}; effect='"send":"right","message":{{"kind":"hello"}}' ;;
            *) {receive}; effect='"output":{{"leader":'$best'}}' ;;
            esac
            echo '{{"state":null,"effects":[{{'"$effect"'}}]}}'
        done"#
    );
    desk.write("it.sh", script);
}

#[test]
fn processes_that_share_a_variable_are_refused_by_every_command() {
    let desk = desk();
    write_program_that_shares(&desk, ":", "best=3");
    exec(&desk, "sh it.sh", "elect --nodes 3 --trace fair.jsonl").exits(0);
    // In the second, the last step of an ascending ring writes what the others have read.
    for receive in [":", "raise"] {
        write_program_that_shares(&desk, "raise", receive);
        for arguments in [
            "elect --nodes 3 --order ascending --engine sim --trace run.jsonl",
            "elect --nodes 3 --engine free",
            "run --nodes 200",
            "check --nodes 3",
            "search --nodes 3 --seeds 9",
            "compare --nodes 3",
            "replay fair.jsonl",
        ] {
            exec(&desk, "sh it.sh", arguments).refuses(2, &["when process", "share nothing"]);
        }
    }
    assert!(!desk.path("run.jsonl").exists());
}

#[test]
fn a_variable_that_changes_only_notes_is_no_fault_and_a_run_prints_once() {
    let desk = desk();
    let count = r#"echo probed >&2; effects='{"note":"'$((n += 1))'"}'"#;
    let outcome = exec(&desk, &lcr_with(count), "elect --ids 1,2 --trace run.jsonl").exits(0);
    assert_eq!(outcome.stderr, "probed\n".repeat(3));
}

#[test]
fn one_reply_too_many_breaks_the_wire() {
    let desk = desk();
    for when in [r#"[ "$id" -ne 1 ]"#, r#"[ "$id" -ne "$origin" ]"#, "[ $((n += 1)) -ne 3 ]"] {
        let command = lcr_with(&format!(r#"{when} || echo '{{"state":null}}'"#));
        for arguments in ["elect --nodes 4 --engine sim", "check --ids 1,2,3", "compare --nodes 4"]
        {
            exec(&desk, &command, arguments).refuses(2, &["one line too many"]);
        }
    }
}

#[test]
fn two_invariants_with_one_name_are_refused() {
    let hello = HELLO.replace('}', r#","invariants":[{"name":"a"},{"name":"a","at_end":true}]}"#);
    exec(&desk(), &format!("echo '{hello}'"), "run --nodes 1").refuses(2, &["two invariants"]);
}

#[test]
fn no_output_replaces_a_file_that_the_command_names() {
    let desk = desk();
    let source = desk.read("lcr.sh");
    desk.shell("ln -s lcr.sh link.svg").exits(0);
    for command in ["sh lcr.sh", "sh -c 'sh ./lcr.sh; true'", "env IT=lcr.sh sh -c 'sh $IT'"] {
        for arguments in [
            "run --nodes 2 --trace lcr.sh",
            "check --nodes 2 --html ./lcr.sh",
            "search --nodes 2 --seeds 1 --trace link.svg",
            "compare --nodes 2,3 --plot link.svg",
        ] {
            exec(&desk, command, arguments).refuses(2, &["--exec names this file"]);
        }
    }
    assert_eq!(desk.read("lcr.sh"), source);
    desk.write("lcr.jsonl", "old");
    exec(&desk, "sh lcr.sh", "run --nodes 2 --trace lcr.jsonl").exits(0);
}

#[test]
fn a_program_can_open_its_input_and_output_by_name() {
    let command = "sh -c 'sh lcr.sh </dev/stdin >/dev/stdout'";
    exec(&desk(), command, "elect --nodes 3").exits(0);
}

#[test]
fn a_program_can_print_to_a_terminal_that_stops_background_jobs() {
    let desk = desk();
    let line =
        format!(r#"stty tostop; '{PROGRAM}' elect --ids 4 --exec "sh lcr.sh 'echo hi >&2'""#);
    desk.write("line.sh", line);
    desk.shell("script -qec 'sh line.sh' /dev/null").exits(0).prints(&["hi", "4 leads"]);
}

#[test]
fn no_descendant_outlives_the_end_of_its_program() {
    let desk = desk();
    // Each holds standard error, for which `exec` waits.
    let escape = "(env -i setsid sleep 6000 </dev/null >&2 &)";
    exec(&desk, &lcr_with(escape), "elect --nodes 2").exits(0);
    exec(&desk, &lcr_with(&format!("{escape}; exit 3")), "elect --nodes 2").exits(2);
}

#[test]
fn no_child_outlives_a_signal_even_behind_a_wrapper() {
    let desk = desk();
    // `timeout` moves what it runs to a process group of its own.
    for (signal, wrapper) in [("TERM", ""), ("KILL", "timeout 600")] {
        let stuck = lcr_with(&format!("{wrapper} sh -c 'echo stuck >&2; exec sleep 600'"));
        let mut command = Command::new(PROGRAM);
        command.args(["elect", "--ids", "4", "--step-limit", "600", "--exec", &stuck]);
        let mut host = command.current_dir(desk.path("")).stderr(Stdio::piped()).spawn().unwrap();
        let (mut errors, mut said) = (BufReader::new(host.stderr.take().unwrap()), String::new());
        errors.read_line(&mut said).unwrap();
        desk.shell(&format!("kill -s {signal} {}", host.id())).exits(0);
        // The end comes only when the `sleep` is gone too.
        errors.read_to_string(&mut said).unwrap();
        assert_eq!((&*said, host.wait().unwrap().code()), ("stuck\n", None));
    }
}

#[test]
fn the_library_runs_records_replays_searches_and_checks_a_program() {
    let script = project_file("tests/wire/lcr.sh").display().to_string();
    let (lcr, ring) = (Exec::start(["sh", &script]).unwrap(), Scenario::new([3, 7, 1]));
    let messages = ring.run(Lcr::new).unwrap().messages();
    assert_eq!(lcr.run(&ring).unwrap().messages(), messages);

    let mut trace = Vec::new();
    lcr.record(&ring.clone().engine(Engine::Free), &mut trace).unwrap();
    assert_eq!(lcr.replay(Trace::open(&trace[..]).unwrap()).unwrap().messages(), messages);
    assert_eq!(lcr.execution(&ring).unwrap().report().messages(), 3);
    assert_eq!(lcr.check(&Check::new(ring.clone())).unwrap().verdict(), Verdict::Ok);
    assert!(lcr.search(&Search::new(ring.clone().loss(0.5), 20)).unwrap().failure().is_some());

    let broken = Exec::start(["sh", &script, "exit 3"]).unwrap();
    for error in [broken.check(&Check::new(ring.clone())).err(), broken.run(&ring).err()] {
        assert!(error.unwrap().to_string().contains("exit status: 3"));
    }
}

#[test]
fn the_library_holds_a_program_to_the_step_limit_that_it_is_given() {
    // `cat` waits for input, and so never says what it is.
    let refusal = |limit| Exec::start_with_step_limit(["cat"], limit).unwrap_err().to_string();
    assert!(refusal(Duration::from_millis(20)).contains("gave no answer within 0.02 s"));
    assert_eq!(refusal(Duration::ZERO), "`step_limit` must be more than 0");
}
