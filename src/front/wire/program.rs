//! The conversation with a program: a request, any questions and their answers, and the reply.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::ErrorKind;
use std::process::Stdio;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use super::child::Child;
use super::hello::{Extra, Hello};
use super::lines::{Line, parse};
use super::pool::Pool;
use super::values::excerpt;
use crate::base::error::Error;

/// The keys of states are forgotten once they take this much.
const MOST_BYTES_OF_KEYS: usize = 16 << 20;

pub(super) struct Program {
    pub(super) hello: Hello,
    /// As messages quote it.
    command: String,
    pub(super) pool: Pool,
    /// Each under the text of its state, and their bytes.
    keys: Mutex<(HashMap<String, String>, usize)>,
}

/// What is asked of a program.
pub(super) struct Request<'a> {
    /// With its newline.
    pub(super) line: &'a str,
    /// What it is about, such as "process 7 started". It is only formatted for a failure.
    pub(super) occasion: &'a dyn Display,
    pub(super) wanted: Wanted,
}

/// The field that a reply must have, and the test for it.
pub(super) type Wanted = (&'static str, fn(&Line) -> bool);

/// Answers a question. The error completes "the program ...".
pub(super) type Answer<'a> = &'a mut dyn FnMut(&Line) -> Result<Value, String>;

/// For a request during which there is nothing to ask.
pub(super) fn no_questions(_: &Line) -> Result<Value, String> {
    Err("asked a question".into())
}

/// A reply, which has the wanted field or else an `error`.
pub(super) struct Reply {
    pub(super) line: Line,
    /// As it was written.
    pub(super) text: String,
}

impl Program {
    pub(super) fn start(words: Vec<OsString>, limit: Duration) -> Result<Self, Error> {
        let command = excerpt(words.join(" ".as_ref()).as_encoded_bytes());
        let mut child = Child::spawn(&words, limit, Stdio::inherit()).map_err(|error| {
            let advice = match error.kind() {
                ErrorKind::NotFound | ErrorKind::PermissionDenied => {
                    "; begin with an installed program, as in 'python3 my.py', or with the path of \
                     an executable file, as in './my'"
                }
                _ => "",
            };
            Error::invalid(format!("the command {command} cannot be started: {error}{advice}"))
        })?;
        let greeting = child.read(Instant::now()).and_then(|line| {
            let hello = Hello::new(parse(&line)?)?;
            Ok((hello, line))
        });
        let (hello, line) = greeting.map_err(|cause| {
            let advice = match child.has_ended_well() {
                true => "; a protocol in Python or Java must call serve",
                false => "",
            };
            Error::invalid(format!(
                "when it was to say what it is, the program {command} {cause}{advice}"
            ))
        })?;
        let pool = Pool::new(words, limit, child, line);
        Ok(Self { hello, command, pool, keys: Mutex::default() })
    }

    /// Puts the request to any copy. This fails only if the program has broken down.
    pub(super) fn ask(&self, request: &Request<'_>, answer: Answer<'_>) -> Result<Reply, String> {
        self.pool.with(|child| {
            converse(child, request, answer).map_err(|cause| self.blame(request.occasion, &cause))
        })
    }

    /// For a request that no verdict can blame, so that an `error` in reply is a breakdown too.
    pub(super) fn demand(&self, request: &Request<'_>) -> Result<Line, String> {
        self.ask(request, &mut no_questions)?.line.unless_failed().map_err(|error| {
            self.break_down(request.occasion, &format!("failed: {}", error.replace('`', "'")))
        })
    }

    /// What tells a state from others: the program's key for it, or else its own text.
    pub(super) fn key(&self, state: &str) -> Result<String, String> {
        if state == "null" || !self.hello.handles(Extra::Key) {
            return Ok(state.into());
        } else if let Some(key) = self.keys.lock().0.get(state) {
            return Ok(key.clone());
        }
        let request = Request {
            line: &format!("{{\"event\":\"key\",\"state\":{state}}}\n"),
            occasion: &"it was asked for the key of a state",
            wanted: ("key", |reply| reply.key.is_some()),
        };
        let key = self.demand(&request)?.key.unwrap_or_default();
        let (keys, bytes) = &mut *self.keys.lock();
        if *bytes > MOST_BYTES_OF_KEYS {
            (*keys, *bytes) = Default::default();
        }
        *bytes += state.len() + key.len();
        keys.insert(state.into(), key.clone());
        Ok(key)
    }

    /// Ends the program's use, and returns why. The cause completes "the program ...".
    pub(super) fn break_down(&self, occasion: &dyn Display, cause: &str) -> String {
        self.pool.break_down(self.blame(occasion, cause))
    }

    fn blame(&self, occasion: &dyn Display, cause: &str) -> String {
        format!("when {occasion}, the program {} {cause}", self.command)
    }
}

/// Puts the request to one copy. The error completes "the program ...".
pub(super) fn converse(
    child: &mut Child,
    request: &Request<'_>,
    answer: Answer<'_>,
) -> Result<Reply, String> {
    let began = Instant::now();
    child.write(request.line)?;
    loop {
        let text = child.read(began)?;
        let line: Line = parse(&text)?;
        if line.ask.is_none() {
            let (field, has_field) = request.wanted;
            if line.error.is_none() && !has_field(&line) {
                return Err(format!("replied {}, with no \"{field}\"", excerpt(text.as_bytes())));
            }
            return child.require_nothing_unread().map(|()| Reply { line, text });
        }
        child.require_time_left(began)?;
        child.write(&format!("{{\"answer\":{}}}\n", answer(&line)?))?;
    }
}
