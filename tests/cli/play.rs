//! The server of `play`. The tests in `tests/browser` drive its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::{Desk, PROGRAM, algorithms, project_file, run};

pub struct Play {
    child: Child,
    host: String,
    path: String,
    /// The latest answer, with the latest timeline.
    answer: Value,
}

impl Play {
    pub fn new(desk: &Desk, arguments: &str) -> Self {
        Self::with(desk, arguments, &[])
    }

    fn with(desk: &Desk, arguments: &str, more: &[&str]) -> Self {
        let mut command = Command::new(PROGRAM);
        command.current_dir(desk.path("")).arg("play").args(arguments.split_whitespace());
        let mut child = command.args(more).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned()));
        let address = address.unwrap_or_else(|| panic!("play {arguments}"));
        let (host, path) = address.split_at(address.find('/').unwrap());
        let mut play =
            Self { child, host: host.into(), path: path.into(), answer: json!({"at": 99_999}) };
        play.order(json!("look"));
        play
    }

    /// The status and the body.
    fn request(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let head =
            format!("{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close");
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn get(&self, name: &str) -> (u16, String) {
        self.request(&format!("GET {}{name}", self.path), &format!("Host: {}\r\n", self.host), "")
    }

    fn post(&self, body: &str) -> (u16, String) {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}\r\n", self.host);
        self.request(&format!("POST {}order", self.path), &headers, body)
    }

    fn order(&mut self, order: Value) -> &Value {
        let question =
            json!({"revision": self.answer["revision"], "at": self.answer["at"], "order": order});
        let (status, body) = self.post(&question.to_string());
        assert_eq!(status, 200, "{body}");
        let mut answer: Value = serde_json::from_str(&body).unwrap();
        if answer["timeline"].is_null() {
            answer["timeline"] = self.answer["timeline"].take();
        }
        self.answer = answer;
        &self.answer
    }

    /// Makes the first move with this verb, of the process with this index.
    fn take(&mut self, verb: &str, index: usize) -> &Value {
        let mut moves = self.answer["moves"].as_array().unwrap().iter();
        let place = moves.position(|it| it["verb"] == verb && it["index"] == index);
        self.order(json!({"take": place.unwrap_or_else(|| panic!("nobody can {verb}"))}))
    }

    fn replayed(&self) -> Value {
        Desk::new().feed("replay - --json", self.get("played.jsonl").1.as_bytes()).json()
    }
}

impl Drop for Play {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn play(arguments: &str) -> Play {
    Play::new(&Desk::new(), arguments)
}

#[test]
fn only_the_page_at_the_printed_address_is_answered() {
    let (game, other) = (play("--algorithm lcr --nodes 2"), play("--algorithm lcr --nodes 2"));
    let Play { host, path, .. } = &game;
    assert!(host.starts_with("127.0.0.1:") && path.len() == 34 && *path != other.path);
    let (own, order) = (format!("Host: {host}\r\n"), r#"{"revision":0,"at":0,"order":"finish"}"#);
    for (line, headers) in [
        ("GET /".into(), own.clone()),
        (format!("GET {}", other.path), own.clone()),
        (format!("GET {path}"), "Host: example.com\r\n".into()),
        (format!("GET {path}"), format!("{own}Origin: http://example.com\r\n")),
        (format!("POST {path}order"), own.clone()),
        (format!("POST {path}order"), format!("{own}Origin: null\r\n")),
        (format!("POST {path}order"), format!("{own}Origin: http://{}\r\n", other.host)),
    ] {
        assert_eq!(game.request(&line, &headers, order).0, 403, "{line} {headers}");
    }
    assert_eq!([game.get("").0, game.get("../Cargo.toml").0, game.get("order").0], [200, 404, 404]);
    assert_eq!([game.post(&" ".repeat(2000)).0, game.post("{").0], [413, 400]);
    assert_eq!(game.replayed()["messages"], 2);
}

#[test]
fn an_order_that_makes_no_sense_changes_nothing() {
    let mut game = play("--algorithm itai-rodeh --nodes 2");
    let choose = |place, value| json!({"choose": {"place": place, "value": value}});
    for order in [
        json!("undo"),
        json!("redo"),
        json!({"take": 999}),
        choose(0, "3"),
        choose(0, "x"),
        choose(9, "1"),
    ] {
        let before = game.answer.clone();
        let after = game.order(order);
        assert!(after["notice"].as_str().unwrap().starts_with("No: "), "{after}");
        assert_eq!([&after["timeline"], &after["moves"]], [&before["timeline"], &before["moves"]]);
    }
    game.answer["revision"] = 0.into();
    assert!(game.take("crash", 0)["notice"].as_str().unwrap().starts_with("Another page"));
    assert_eq!(game.answer["at"], 0);
}

#[test]
fn every_algorithm_can_be_finished_and_its_trace_replays() {
    for name in algorithms("play") {
        let mut game = play(&format!("--algorithm {name} --nodes 3"));
        let answer = game.order(json!("finish")).clone();
        // One that never terminates is stopped once it has met its goal.
        if answer["timeline"]["verdict"] != "ok" {
            assert!(
                answer["notice"].as_str().unwrap().starts_with("Finish stopped here"),
                "{name}: {}",
                answer["notice"]
            );
        }
        assert_eq!(game.replayed()["explanation"], answer["timeline"]["explanation"], "{name}");
    }
}

#[test]
fn every_fault_and_every_random_choice_that_is_played_replays() {
    let mut game = play("--algorithm raft --ids 1,2,3");
    game.order(json!({"choose": {"place": 2, "value": "17"}}));
    game.take("fire", 0);
    game.order(json!({"choose": {"place": 0, "value": "13"}}));
    for (verb, index) in [
        ("copy", 1),
        ("lose", 2),
        ("crash", 1),
        ("deliver", 1),
        ("restart", 1),
        ("deliver", 1),
        ("deliver", 0),
    ] {
        game.take(verb, index);
    }
    let report = game.replayed();
    assert_eq!([&report["duplicated"], &report["dropped"], &report["peak_leaders"]], [1, 2, 1]);
    let dots = game.answer["timeline"]["dots"].as_array().unwrap();
    assert_eq!([&dots[2]["label"], &dots[4]["label"]], ["17", "13"]);

    let desk = Desk::new();
    desk.write("played.jsonl", game.get("played.jsonl").1);
    assert_eq!(Play::new(&desk, "played.jsonl").answer["timeline"], game.answer["timeline"]);
}

#[test]
fn a_move_at_an_earlier_step_replaces_the_later_ones() {
    let mut game = play("--algorithm lcr --ids 1,2,3");
    assert_eq!(game.order(json!("finish"))["at"], 8);
    game.answer["at"] = 2.into();
    assert_eq!(game.order(json!("look"))["timeline"]["end"], 8);
    assert_eq!(game.take("lose", 0)["timeline"]["end"], 3);
    assert_eq!(game.order(json!("finish"))["timeline"]["verdict"], "no-leader");
}

#[test]
fn finish_ends_a_token_ring_whose_token_has_passed_a_process_that_has_not_asked() {
    let mut game = play("--algorithm token-ring --ids 1,2,3");
    game.take("fire", 0);
    game.take("deliver", 1);
    assert_eq!(game.order(json!("finish"))["timeline"]["verdict"], "ok");
}

#[test]
fn finish_plays_on_from_a_quiet_step() {
    let mut game = play("--algorithm raft --ids 1,2,3");
    let quiet = game.order(json!("finish"))["at"].clone();
    let later = game.order(json!("finish"))["at"].clone();
    assert!(later.as_u64() > quiet.as_u64());
    game.take("crash", 0);
    game.answer["at"] = quiet;
    let answer = game.order(json!("finish"));
    assert_eq!([&answer["at"], &answer["timeline"]["end"]], [&later, &later]);
}

#[test]
fn redo_brings_back_all_that_undo_took_until_a_move_is_made() {
    let mut game = play("--algorithm lcr --ids 1,2,3");
    let whole = game.order(json!("finish"))["timeline"].clone();
    game.answer["at"] = 3.into();
    assert!(game.order(json!("undo"))["notice"].as_str().unwrap().contains("5 later steps"));
    assert_eq!(game.order(json!("undo"))["timeline"]["end"], 1);
    game.order(json!("redo"));
    let answer = game.order(json!("redo"));
    assert_eq!([&answer["at"], &answer["timeline"]], [&3.into(), &whole]);
    assert_eq!(game.order(json!("undo"))["can_redo"], true);
    assert_eq!(game.take("crash", 0)["can_redo"], false);
}

#[test]
fn a_page_that_is_out_of_date_cannot_save() {
    let mut game = play("--algorithm lcr --ids 1,2,3");
    game.take("crash", 0);
    for name in ["played.jsonl", "played.html"] {
        let statuses = [0, 1].map(|revision| game.get(&format!("{name}?revision={revision}")).0);
        assert_eq!(statuses, [409, 200]);
    }
}

/// A game of `lcr.sh`, which runs this before it handles a probe.
#[cfg(target_os = "linux")]
fn lcr_with(desk: &Desk, mistake: &str) -> Play {
    let lcr = std::fs::read_to_string(project_file("tests/wire/lcr.sh")).unwrap();
    desk.write("lcr.sh", lcr.replace("${1:-:}", &format!("'{mistake}'")));
    Play::with(desk, "--ids 1,2,3 --step-limit 1", &["--exec", "sh lcr.sh"])
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_breaks_down_is_started_again_and_the_game_goes_on() {
    for breakdown in ["read -r never", "exit"] {
        let desk = Desk::new();
        let mut game = lcr_with(&desk, &format!("[ $id$origin != 32 ] || {breakdown}"));
        game.take("deliver", 1);
        let answer = game.take("deliver", 2);
        let notice = answer["notice"].as_str().unwrap();
        assert!(notice.contains("process 3") && notice.ends_with("started again."), "{notice}");
        assert_eq!([&answer["at"], &answer["timeline"]["end"]], [1, 1]);
        assert_eq!(game.order(json!("undo"))["at"], 0);
        assert_eq!(game.take("lose", 2)["notice"], "");
        assert_eq!(game.order(json!("finish"))["timeline"]["verdict"], "ok");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failure_that_never_terminates_is_played_round_its_loop() {
    let desk = Desk::new();
    // Nobody knows the highest id for its own, so that probe circles for ever.
    let mut game = lcr_with(&desk, "[ $origin != 3 ] || id=0");
    let may = json!({"reorder": false, "lose": false, "crash": false, "early_timeouts": false});
    let timeline = game.order(json!({"search": may}))["timeline"].clone();
    let [end, first] = [&timeline["end"], &timeline["failure"]["loops_to"]].map(Value::as_u64);
    assert_eq!((&timeline["verdict"], end), (&json!("endless"), first.map(|it| it + 3)));
    assert_eq!(game.order(json!("undo"))["timeline"]["verdict"], "unfinished");
    assert_eq!(game.order(json!("redo"))["timeline"], timeline);

    desk.write("loop.jsonl", game.get("played.jsonl").1);
    let exec = ["--exec", "sh lcr.sh"];
    assert_eq!(Play::with(&desk, "loop.jsonl", &exec).answer["timeline"], timeline);
    desk.write(
        "checked.jsonl",
        std::fs::read(project_file("tests/traces/v4-own/loop.jsonl")).unwrap(),
    );
    for (name, since) in [("loop", first.unwrap()), ("checked", 4)] {
        let sentence =
            format!("the same as after step {since}, so the steps since then can repeat");
        desk.run_with(&format!("replay {name}.jsonl"), &exec).exits(1).prints(&[&sentence]);
    }
}

#[test]
fn a_search_says_how_far_it_has_got_and_can_be_cancelled() {
    let game = play("--algorithm lamport --nodes 6");
    let headers = format!("Host: {0}\r\nOrigin: http://{0}\r\n", game.host);
    let ask = |name| game.request(&format!("POST {}{name}", game.path), &headers, "").1;
    let may = json!({"reorder": false, "lose": false, "crash": false, "early_timeouts": false});
    let order = json!({"revision": 0, "at": 0, "order": {"search": may}}).to_string();
    std::thread::scope(|scope| {
        let search = scope.spawn(|| game.post(&order).1);
        while ask("progress").starts_with("Searching: 0 ") {
            assert!(!search.is_finished());
        }
        ask("cancel");
        assert!(search.join().unwrap().contains("The search was cancelled after"));
    });
}

#[test]
fn the_checker_goes_on_from_the_step_that_is_shown() {
    let search = |game: &mut Play, allowed: &str| {
        let mut may =
            json!({"reorder": false, "lose": false, "crash": false, "early_timeouts": false});
        allowed.split_whitespace().for_each(|fault| may[fault] = true.into());
        game.order(json!({"search": may}))["notice"].as_str().unwrap().to_owned()
    };
    for (arguments, fault, verdict) in [
        ("lamport --nodes 2", "reorder", "overlap"),
        ("hs --nodes 3", "lose", "no-leader"),
        ("lcr --nodes 3", "crash", "no-leader"),
        ("bully --nodes 3", "early_timeouts", "multiple-leaders"),
    ] {
        let mut game = play(&format!("--algorithm {arguments}"));
        assert!(search(&mut game, "").starts_with("No failure can follow"), "{arguments}");
        assert!(search(&mut game, fault).starts_with("Found a failure"), "{arguments}");
        assert_eq!(game.replayed()["verdict"], verdict, "{arguments}");
    }

    // 2 votes for 1 and then forgets it, and the checker sees how 3 can use that.
    let mut game = play("--algorithm raft --ids 1,2,3 --amnesia --spread 0");
    for (verb, index) in [("fire", 0), ("deliver", 1), ("crash", 1), ("restart", 1)] {
        game.take(verb, index);
    }
    assert!(search(&mut game, "").contains("both led term 1"));
}

#[test]
fn it_goes_on_from_the_trace_of_any_engine_or_check() {
    let desk = Desk::new();
    for command in [
        "elect --nodes 4 --engine free",
        "elect --algorithm itai-rodeh --nodes 4 --seed 3 --delay 1..4",
        "elect --algorithm bully --nodes 4 --crash 4,2@1 --recover 2@30 --duplicate 0.3 --pause 1@1..2",
        "elect --algorithm lcr --nodes 4 --initiators 1,4@2 --loss 0.2",
        "elect --algorithm raft --ids 1,2,3 --cut 1-3 --crash 2@17 --recover 2@18 --amnesia",
        "mutex --algorithm maekawa --nodes 4 --entries 2 --hold 1..3 --think 0..4 --reorder",
        "check --algorithm lamport --nodes 2 --reorder",
    ] {
        let report = desk.run(&format!("{command} --json --trace run.jsonl")).json();
        let game = Play::new(&desk, "run.jsonl");
        assert_eq!(game.answer["timeline"]["verdict"], report["verdict"], "{command}");
        if report["verdict"] == "ok" {
            assert_eq!(game.replayed()["sent"], report["sent"], "{command}");
        }
    }
    let stored = project_file("tests/traces/v2/check-restart.jsonl");
    assert_eq!(
        Play::new(&desk, stored.to_str().unwrap()).answer["timeline"]["verdict"],
        "multiple-leaders"
    );
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let (desk, game) = (Desk::new(), play("--algorithm hs --nodes 2"));
    let port = game.host.split(':').nth(1).unwrap();
    run(&format!("play --algorithm hs --nodes 2 --port {port}")).refuses(3, &["--port"]);
    run("play --algorithm hs --nodes 33").refuses(2, &["up to 32 processes"]);
    run("play --nodes 3").refuses(2, &["--algorithm"]);
    desk.write("ring.txt", "1 2 3");
    desk.run("play ring.txt").refuses(2, &["not a ringleader trace"]);
    desk.write("run.jsonl", game.get("played.jsonl").1);
    desk.run("play run.jsonl --amnesia").refuses(2, &["its own options"]);
    desk.run("play run.jsonl --algorithm lcr").refuses(2, &["is of hs"]);
}
