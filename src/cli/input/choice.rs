//! Which algorithm a command is about: one that it has by name, or a program that `--exec` starts.

use std::ffi::OsString;
use std::time::Duration;

use clap::Args;

use super::algorithms::Algorithms;
use super::numbers::seconds;
use crate::cli::problem::Problem;
use crate::front::catalog::Entry;
use crate::front::wire::Exec;

#[derive(Args)]
pub struct Choice {
    /// The algorithm
    #[arg(long, value_name = "NAME", conflicts_with_all = ["exec", "spec", "step_limit"])]
    algorithm: Option<String>,
    #[command(flatten)]
    program: Programs,
}

/// These only declare the flags. They are read by [`start`], since a program's own options become
/// flags too, and so it has to run before the arguments can be parsed.
#[derive(Args)]
pub struct Programs {
    /// Your own protocol, in any language: the command that starts it, such as "python3 my_hs.py"
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// Judge it by this program's goal, features and invariants, in place of its own
    #[arg(long, value_name = "COMMAND", requires = "exec")]
    spec: Option<String>,
    /// How long a program may take to answer [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "exec", value_parser = seconds)]
    step_limit: Option<Duration>,
}

impl Choice {
    pub fn entry<'a>(&self, algorithms: &'a Algorithms) -> Result<&'a Entry, Problem> {
        match (algorithms.programs().first(), &self.algorithm) {
            (Some(program), _) => Ok(program),
            (None, Some(name)) => algorithms.named(name),
            (None, None) => Err(Problem::input(
                "say what to run: --algorithm NAME, as --help lists them, or --exec COMMAND",
            )),
        }
    }
}

/// Starts each program that the arguments give.
pub fn start(arguments: &[OsString]) -> Result<Vec<Entry>, Problem> {
    let [exec, spec, step_limit] = ["--exec", "--spec", "--step-limit"];
    let given_limit = values_of(step_limit, arguments).pop();
    let limit = given_limit.as_deref().map_or(Ok(Exec::STEP_LIMIT), seconds);
    let limit = limit.map_err(|why| Problem::input(format!("{step_limit}: {why}")))?;
    let start = |flag, command: &str| -> Result<Exec, Problem> {
        Ok(Exec::start_with_step_limit(split(flag, command, arguments)?, limit)?)
    };
    let commands = values_of(exec, arguments);
    let given_spec = values_of(spec, arguments).pop().filter(|_| !commands.is_empty());
    let judge = given_spec.as_deref().map(|command| start(spec, command)).transpose()?;
    let mut entries = Vec::new();
    for command in commands {
        let mut program = start(exec, &command)?;
        if let Some(judge) = &judge {
            program = program.with_spec(judge)?;
        }
        let mut flags = vec![exec.into(), command];
        for (flag, given) in [(spec, &given_spec), (step_limit, &given_limit)] {
            if let Some(value) = given {
                flags.extend([flag.into(), value.clone()]);
            }
        }
        entries.push(Entry { flags, ..program.entry });
    }
    Ok(entries)
}

/// The words of the command that this flag gives.
fn split(flag: &str, command: &str, arguments: &[OsString]) -> Result<Vec<String>, Problem> {
    let words = shell_words::split(command)
        .map_err(|why| Problem::input(format!("{flag} {command}: {why}")))?;
    if matches!(&words[..], [only] if is_interpreter(only)) {
        let is_command = |it: &OsString| *it == *command || *it == *format!("{flag}={command}");
        let after = arguments.iter().skip_while(|it| !is_command(it)).skip(1);
        let rest = after.map(|it| it.to_string_lossy()).take_while(|it| !it.starts_with("--"));
        let rest = Vec::from_iter(rest).join(" ");
        let rest = if rest.is_empty() { "FILE" } else { &rest };
        return Err(Problem::input(format!(
            "{command} has no program to run; put the whole command in quotes, as in \
             {flag} \"{command} {rest}\""
        )));
    }
    Ok(words)
}

/// Alone, one of these would wait for its source on standard input, or only print its usage. Any
/// other single word may be a whole command, since the next may be a file of ids or a trace.
fn is_interpreter(word: &str) -> bool {
    const NAMES: &str = "bash bun cargo deno dotnet go java julia lua node nodejs npx perl php pypy \
                         python Rscript ruby runghc scala sh uv";
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    NAMES.split(' ').any(|it| it == name)
}

/// From both `--flag VALUE` and `--flag=VALUE`.
pub fn values_of(flag: &str, arguments: &[OsString]) -> Vec<String> {
    let mut words = arguments.iter().map(|it| it.to_string_lossy()).take_while(|it| it != "--");
    let mut values = Vec::new();
    while let Some(word) = words.next() {
        match word.strip_prefix(flag) {
            Some("") => {
                values.extend(words.next().filter(|it| !it.starts_with("--")).map(Into::into))
            }
            Some(rest) => values.extend(rest.strip_prefix('=').map(Into::into)),
            None => {}
        }
    }
    values
}
