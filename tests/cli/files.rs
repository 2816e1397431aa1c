//! Traces and pictures on disk.

use std::fs;

use crate::{Desk, algorithms};

#[test]
fn replay_prints_the_report_of_the_run() {
    let desk = Desk::new();
    let named = |command| algorithms(command).into_iter().map(move |name| (command, name));
    for (command, name) in named("elect").chain(named("mutex")) {
        for engine in ["lockstep", "free", "sim"] {
            // Ids this far apart let timeslice outlast the delays.
            let ring = "--ids 3000,0,7000,5000 --delay 1..3";
            // On the wall clock, a busy machine could outlast a lease of the usual length.
            let lengths = match name.as_str() {
                "lease" | "fenced-lease" => "--lease 9000 --renew-deadline 6000 --run-for 400",
                "redlock" => "--lease 9000",
                _ => "",
            };
            let flags = format!("--algorithm {name} --engine {engine} {ring} {lengths}");
            let ran = desk.run(&format!("{command} {flags} --trace run.jsonl")).exits(0);
            assert_eq!(desk.run("replay run.jsonl").exits(0).stdout, ran.stdout);
        }
    }
    desk.run("mutex --algorithm maekawa --nodes 4 --trace run.jsonl").exits(0);
    let piped = desk.feed("replay - --json", desk.read("run.jsonl").as_bytes());
    assert_eq!(piped.json()["entries"], 4);
}

#[test]
fn a_page_written_during_the_run_is_the_one_that_view_writes() {
    let desk = Desk::new();
    desk.run("elect --nodes 8 --trace run.jsonl --html during.html").exits(0);
    desk.run("view run.jsonl --output after.html").exits(0);
    assert_eq!(desk.read("during.html"), desk.read("after.html"));
}

#[test]
fn a_refusal_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    desk.run("elect --nodes 4 --trace run.jsonl").exits(0);
    let trace = desk.read("run.jsonl");
    desk.write("cut.jsonl", &trace[..trace.len() / 2]);
    let (start, rest) = trace.split_once("\"version\":").unwrap();
    desk.write("new.jsonl", format!("{start}\"version\":5{}", &rest[1..]));
    desk.write("old.html", "kept");
    desk.write("ring.txt", "3 1 2");

    for (arguments, cause) in [
        ("view cut.jsonl --output old.html", "cut.jsonl: line "),
        ("view new.jsonl --output old.html", "format version 5"),
        ("view run.jsonl --output old.png", ".html, .svg or .json"),
        ("view missing.jsonl --output old.html", "missing.jsonl"),
        ("elect --ids 1,1 --html old.html --trace run.jsonl", "id 1"),
        ("elect --nodes 3 --html old.html --trace ./old.html", "named twice"),
        ("elect --nodes 3 --html run.svg", "use 'view'"),
        ("elect --nodes 3 --html RUN.Json", "use 'view'"),
        ("elect 8", "--nodes 8"),
        ("elect --nodes 3 --delay 1-3", "1..3"),
        ("elect --nodes 3 --loss 10%", "such as 0.1"),
        ("elect ring.txt --trace ring.txt", "named twice"),
    ] {
        desk.run(arguments).refuses(2, &[cause]);
    }
    // `--html` knows the limit of the pictures beforehand, and `view` finds it out.
    let ring = "elect --engine sim --max-rounds 0 --initiators 1 --nodes";
    desk.run(&format!("{ring} 4096 --html large.html")).exits(1);
    fs::remove_file(desk.path("large.html")).unwrap();
    desk.run(&format!("{ring} 4097 --trace large.jsonl")).exits(1);
    for arguments in [&format!("{ring} 4097 --html old.html"), "view large.jsonl --output old.html"]
    {
        desk.run(arguments).refuses(3, &["too large to draw", "more than 4096 processes"]);
    }
    fs::remove_file(desk.path("large.jsonl")).unwrap();
    assert_eq!(
        ["old.html", "ring.txt", "run.jsonl"].map(|it| desk.read(it)),
        ["kept", "3 1 2", &trace]
    );
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 5);
}

#[test]
fn a_file_that_cannot_be_written_is_status_3() {
    let desk = Desk::new();
    desk.write("locked", "kept");
    let mut permissions = fs::metadata(desk.path("locked")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("locked"), permissions).unwrap();
    fs::create_dir(desk.path("folder")).unwrap();
    for (path, advice) in [
        ("nowhere/x.html", "make its folder first"),
        ("new/", "name a file"),
        ("new/.", "name a file"),
        ("folder", "name a file"),
        ("locked/x.html", "is a file and not a folder"),
        ("locked", "read-only"),
        (&"x".repeat(300), "shorter"),
    ] {
        for flag in ["--trace", "--html"] {
            let outcome = desk.run(&format!("elect --nodes 3 {flag} {path}"));
            assert!(!outcome.stderr.contains("space"), "{outcome:#?}");
            outcome.refuses(3, &[&format!("cannot write {path}: "), advice]);
        }
    }
    assert_eq!(desk.read("locked"), "kept");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
    if cfg!(target_os = "linux") {
        for flag in ["--trace", "--html"] {
            desk.run(&format!("elect --nodes 50 {flag} /dev/full"))
                .refuses(3, &["cannot write /dev/full", "free some space"]);
        }
    }
}

#[test]
fn every_command_that_writes_a_file_is_as_careful() {
    let desk = Desk::new();
    desk.run("elect --nodes 3 --trace run.jsonl").exits(0);
    desk.write("locked.svg", "kept");
    let mut permissions = fs::metadata(desk.path("locked.svg")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("locked.svg"), permissions).unwrap();
    for command in [
        "view run.jsonl --output",
        "compare --algorithms hs --nodes 2,4 --plot",
        "check --algorithm lamport --nodes 2 --reorder --trace",
        "search --algorithm lcr --nodes 3 --loss 0.5 --seeds 9 --trace",
    ] {
        desk.run(&format!("{command} locked.svg")).refuses(3, &["read-only"]);
        desk.run(&format!("{command} nowhere/x.svg")).refuses(3, &["make its folder first"]);
    }
    assert_eq!(desk.read("locked.svg"), "kept");
}

#[test]
#[cfg(target_os = "linux")]
fn the_file_that_takes_the_result_is_not_replaced() {
    for target in ["/dev/stdout", "result"] {
        let line = format!("$0 elect --nodes 3 --trace {target} > result");
        Desk::new().shell(&line).refuses(2, &["standard output is for the result"]);
    }
}

#[test]
fn endings_are_read_in_any_letter_case() {
    let desk = Desk::new();
    desk.run("elect --nodes 3 --trace run.jsonl").exits(0);
    desk.run("view run.jsonl --output RUN.SVG").exits(0);
    desk.run("compare --algorithms hs --nodes 2,4 --plot Costs.Svg").exits(0);
    assert!(["RUN.SVG", "Costs.Svg"].iter().all(|name| desk.read(name).contains("<svg")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_symbolic_link_is_written_through_and_a_mode_is_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    fs::create_dir(desk.path("runs")).unwrap();
    for (link, target) in [("latest", "runs/next"), ("runs/next", "1"), ("loop", "loop")] {
        symlink(target, desk.path(link)).unwrap();
    }
    desk.run("elect --nodes 3 --trace latest --html runs/1").refuses(2, &["named twice"]);
    desk.run("elect --nodes 3 --trace loop").refuses(3, &["loop"]);
    desk.run("elect --nodes 3 --trace latest").exits(0);
    fs::set_permissions(desk.path("runs/1"), fs::Permissions::from_mode(0o600)).unwrap();
    desk.run("elect --nodes 4 --trace latest").exits(0);

    assert_eq!(desk.run("replay runs/1 --json").json()["nodes"], 4);
    assert_eq!(fs::metadata(desk.path("runs/1")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(["latest", "runs/next", "loop"].iter().all(|link| desk.path(link).is_symlink()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_the_shell_opened_is_added_to() {
    let desk = Desk::new();
    for target in ["/dev/stderr 2>>log", "/dev/fd/3 3>>log", "log 2>>log"] {
        desk.write("log", "earlier\n");
        desk.shell(&format!("$0 elect --nodes 3 --trace {target}")).exits(0);
        let log = desk.read("log");
        let trace = log.strip_prefix("earlier\n").expect(target);
        desk.feed("replay -", trace.as_bytes()).exits(0);
    }
    desk.write("ring", "3 1 2");
    desk.shell("$0 elect - --trace ring < ring").refuses(2, &["named twice"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_leaves_the_old_file_and_no_other() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let desk = Desk::new();
        desk.write("run.jsonl", "kept");
        let mut child = Command::new(crate::PROGRAM)
            .args("elect --nodes 500 --engine sim -vv --trace run.jsonl --html run.html".split(' '))
            .current_dir(desk.path(""))
            .env_remove("RUST_LOG")
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The log shows that the run is under way, and the full pipe keeps it from ending.
        let mut log = child.stderr.take().unwrap();
        log.read_exact(&mut [0; 10_000]).unwrap();
        desk.shell(&format!("kill -{signal} {}", child.id())).exits(0);
        // After Ctrl-C it goes on to print its report.
        std::io::copy(&mut log, &mut std::io::sink()).unwrap();

        let status = child.wait().unwrap();
        let expected = if signal == libc::SIGINT { (Some(1), None) } else { (None, Some(signal)) };
        assert_eq!((status.code(), status.signal()), expected);
        assert_eq!(desk.read("run.jsonl"), "kept");
        assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
    }
}
