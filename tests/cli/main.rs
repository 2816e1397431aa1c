//! The `ringleader` program, run as a user runs it.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod check;
mod commands;
mod compare;
mod earned;
mod exec;
mod files;
mod graph_files;
mod links;
mod machine;
mod manual;
mod own_program;
mod pictures;
mod play;
mod ring_files;
mod search;
mod seeds;
mod spec;
mod stored;
mod time;
mod truthful;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_ringleader");

/// The names that a command's help offers for `--algorithm`, so that no new one is missed.
fn algorithms(command: &str) -> Vec<String> {
    let help = run(&format!("{command} --help")).exits(0).stdout;
    let listed = help.split("Algorithms:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    listed.lines().map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
}

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A scratch folder to run in.
struct Desk(tempfile::TempDir);

#[derive(Debug)]
struct Outcome {
    command: String,
    /// `None` after a signal.
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    fn run(&self, arguments: &str) -> Outcome {
        self.feed(arguments, b"")
    }

    /// The last arguments may have spaces in them.
    fn run_with(&self, arguments: &str, last: &[&str]) -> Outcome {
        self.execute(Command::new(PROGRAM).args(arguments.split_whitespace()).args(last), b"")
    }

    /// Runs one of the examples, which `cargo test` builds beside the program.
    fn run_example(&self, name: &str, arguments: &str) -> Outcome {
        let path = Path::new(PROGRAM).with_file_name("examples").join(name);
        let path = path.with_extension(std::env::consts::EXE_EXTENSION);
        assert!(path.exists(), "run 'cargo build --examples' first");
        self.execute(Command::new(path).args(arguments.split_whitespace()), b"")
    }

    fn feed(&self, arguments: &str, input: &[u8]) -> Outcome {
        self.execute(Command::new(PROGRAM).args(arguments.split_whitespace()), input)
    }

    /// A shell line, in which `$0` is the program.
    #[cfg(target_os = "linux")]
    fn shell(&self, line: &str) -> Outcome {
        self.execute(Command::new("sh").args(["-c", line, PROGRAM]), b"")
    }

    fn execute(&self, command: &mut Command, input: &[u8]) -> Outcome {
        command.current_dir(self.0.path()).env_remove("RUST_LOG");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // It may refuse its arguments without reading.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        Outcome {
            command: format!("{:?}", command.get_args()),
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

fn run(arguments: &str) -> Outcome {
    Desk::new().run(arguments)
}

impl Outcome {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    /// Also checks that the exit status goes with the verdict.
    #[track_caller]
    fn json(&self) -> Value {
        let json: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"));
        assert_eq!(self.status, Some(i32::from(json["verdict"] != "ok")), "{}", self.command);
        json
    }

    #[track_caller]
    fn prints(self, texts: &[&str]) -> Self {
        assert!(texts.iter().all(|text| self.stdout.contains(text)), "{texts:?} in {self:#?}");
        self
    }

    #[track_caller]
    fn refuses(self, status: i32, texts: &[&str]) {
        assert!(texts.iter().all(|text| self.stderr.contains(text)), "{texts:?} in {self:#?}");
        assert_eq!(self.exits(status).stdout, "");
    }

    /// A result or a message, and never a panic or a signal.
    #[track_caller]
    fn is_orderly(&self) {
        let is_orderly = match self.status {
            Some(0 | 1) => !self.stdout.contains("panicked"),
            Some(2 | 3) => self.stderr.contains("error: "),
            _ => false,
        };
        assert!(is_orderly && !self.stderr.contains("panicked"), "{self:#?}");
    }
}
