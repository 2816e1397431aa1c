//! The commands that the README, the docs and `--help` show.
//!
//! In an `sh` block, a line that begins with `ringleader` must give the verdict `ok`, or the one
//! named by a trailing `# verdict: NAME`. One marked `# large` runs only with `--include-ignored`.
//! A comparison that is marked `# some runs fail` must exit with 1.
//! `cargo run --` is the tutorial's program. The tests of the cluster run the lines with `mpirun`,
//! and those of the Python package run the `console` blocks and the commands that mark a submission.

use std::fs;
use std::ops::RangeBounds;
use std::path::PathBuf;
use std::process::Command;

use crate::play::Play;
use crate::{Desk, PROGRAM, project_file, run};

/// The path and the text of each.
pub fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let paths = docs.chain(["README.md", "CHANGELOG.md"].map(project_file));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// A folder with the files that examples take for granted.
fn furnished_desk() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("docs")).unwrap();
    desk.write("ring.txt", "6\n40 7 93 15 62 28\n");
    fs::copy(project_file("tests/wire/lcr.sh"), desk.path("lcr.sh")).unwrap();
    desk.run("elect ring.txt --trace run.jsonl").exits(0);
    desk
}

/// Each command's example, if it is not the program's, its arguments and its comment.
fn documented() -> Vec<(Option<&'static str>, String, String)> {
    let programs = [
        ("ringleader ", None),
        ("cargo run --release -- ", None),
        ("cargo run -- ", Some("polite")),
        ("cargo run --example own_program -- ", Some("own_program")),
    ];
    let mut commands = Vec::new();
    for (_, text) in pages() {
        let text = text.replace("\\\n", "");
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines) {
            let found = programs.iter().find_map(|it| Some((it.1, line.strip_prefix(it.0)?)));
            if let Some((example, rest)) = found {
                let (arguments, comment) = rest.split_once(" # ").unwrap_or((rest, ""));
                commands.push((example, arguments.into(), comment.into()));
            }
        }
    }
    commands
}

fn run_documented(large: bool) -> usize {
    let desk = furnished_desk();
    let mut commands = documented();
    commands.retain(|(.., comment)| (comment == "large") == large);
    for (example, arguments, comment) in &commands {
        let words = shell_words::split(arguments).unwrap();
        let outcome = match (example, arguments.strip_prefix("play ")) {
            (Some(example), _) => desk.run_example(example, arguments),
            (None, None) => desk.execute(Command::new(PROGRAM).args(words), b""),
            (None, Some(game)) => {
                Play::new(&desk, game);
                continue;
            }
        };
        match comment.strip_prefix("verdict: ") {
            Some(verdict) => outcome.exits(1).prints(&[&format!("verdict   {verdict}:")]),
            None => outcome.exits(i32::from(comment == "some runs fail")),
        };
    }
    commands.len()
}

#[test]
fn the_commands_in_the_manual_do_what_it_says() {
    assert!(run_documented(false) > 30);
}

#[test]
#[ignore = "takes long without --release"]
fn so_do_the_large_ones() {
    assert!(run_documented(true) > 0);
}

#[test]
fn no_command_stands_in_a_block_that_no_test_runs() {
    for (path, text) in pages() {
        let is_followed = path.ends_with("python.md") || path.ends_with("java.md");
        for block in text.split("```").skip(1).step_by(2) {
            let (language, lines) = block.split_once('\n').unwrap();
            let is_run = language == "sh" || (language == "console" && is_followed);
            let is_command =
                |line: &str| line.trim_start_matches(['$', ' ']).starts_with("ringleader ");
            assert!(
                is_run || language == "toml" || !lines.lines().any(is_command),
                "{path:?}: {block}"
            );
        }
    }
}

/// Runs the rows of the table of sizes whose number of states is in this range.
fn check_sizes(range: impl RangeBounds<u64>) -> usize {
    let (_, table) = include_str!("../../docs/checking.md").split_once("### Sizes").unwrap();
    let rows = table.split("\n#").next().unwrap().lines().filter_map(|it| it.strip_prefix("| `"));
    let rows =
        rows.map(|row| Vec::from_iter(row.split('|').map(|it| it.trim().replace(['`', ','], ""))));
    let rows = Vec::from_iter(rows.filter(|row| range.contains(&row[2].parse().unwrap())));
    for row in &rows {
        let found = run(&format!("check --json --algorithm {}", row[0])).json();
        let said = [found.get("verdict"), found.get("ends")].into_iter().flatten();
        let said = Vec::from_iter(said.map(|it| it.as_str().unwrap_or("null"))).join(" ");
        assert_eq!([said, found["states"].to_string()], row[1..3], "{}", row[0]);
    }
    rows.len()
}

#[test]
fn the_small_checks_have_the_sizes_in_the_table() {
    assert!(check_sizes(..200_000) > 10);
}

#[test]
#[ignore = "takes long without --release"]
fn so_have_the_large_ones() {
    assert!(check_sizes(200_000..) > 0);
}

#[test]
fn the_short_help_fits_on_two_screens_and_the_long_one_says_what_a_flag_applies_to() {
    for command in ["", "elect", "mutex", "run", "compare", "check", "search", "play", "view"] {
        let help = run(&format!("{command} -h")).exits(0).stdout;
        assert!(help.lines().count() <= 54, "{help}");
    }
    let help = run("check --algorithm lease --help").exits(0).stdout;
    let heading_of = |flag: &str| {
        let (before, _) = help.split_once(&format!("\n      {flag} <"))?;
        before.lines().rfind(|line| line.starts_with(char::is_uppercase))
    };
    assert_eq!(heading_of("--drift"), Some("Checks with a clock:"));
    assert_eq!(heading_of("--max-restarts"), Some("Checks without a clock:"));
    assert_eq!(heading_of("--lease"), Some("For lease, fenced-lease, redlock:"));
    assert_eq!(heading_of("--loss"), None);
}

#[test]
fn the_long_help_leaves_out_what_does_not_apply_to_the_algorithm() {
    let flags = ["--pre-vote", "--graph", "--entries", "--clients", "--wins", "--jump", "--crash"];
    for (choice, expected) in [
        ("", "--graph --entries --clients --wins --jump --crash"),
        ("--algorithm hs", "--wins --crash"),
        ("--algorithm ghs", "--graph --crash"),
        ("--algorithm lamport", "--entries --crash"),
        ("--algorithm=raft-log", "--pre-vote --clients --crash"),
        ("--algorithm lease", "--jump --crash"),
    ] {
        let help = run(&format!("run {choice} --help")).exits(0).stdout;
        let shown = flags.into_iter().filter(|flag| help.contains(&format!("\n      {flag}")));
        assert_eq!(Vec::from_iter(shown).join(" "), expected, "{choice}");
    }
}

#[test]
fn the_examples_in_the_help_run() {
    let desk = furnished_desk();
    for command in ["", "elect", "mutex", "run", "compare", "view", "replay", "check", "search"] {
        let help = run(&format!("{command} --help")).exits(0).stdout;
        let examples: Vec<&str> =
            help.lines().filter_map(|it| it.strip_prefix("  ringleader ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let outcome = desk.run(example);
            assert!(matches!(outcome.status, Some(0 | 1)), "{outcome:#?}");
        }
    }
    let help = run("play --help").exits(0).stdout;
    let games = help.lines().filter_map(|it| it.strip_prefix("  ringleader play "));
    assert!(!Vec::from_iter(games.map(|game| Play::new(&desk, game))).is_empty());
}

#[test]
fn the_failover_in_the_manual_takes_as_long_as_it_says() {
    let (_, section) = include_str!("../../docs/leases.md").split_once("failover takes").unwrap();
    let after = |start: &str| section.split_once(start).unwrap().1.lines().next().unwrap();
    run(after("```sh\nringleader ")).exits(0).prints(&[after("```text\n")]);
}
