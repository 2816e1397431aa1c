//! The conversation with a program: a request, any questions and their answers, and the reply.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use super::child::Child;
use super::hello::Hello;
use super::lines::{Line, parse};
use super::pool::Pool;
use super::values::excerpt;
use crate::error::Error;

/// How much of the conversation is remembered, to notice a program that is not deterministic.
const MOST_BYTES_REMEMBERED: usize = 4 << 20;

pub(super) struct Program {
    pub(super) hello: Hello,
    /// As messages quote it.
    command: String,
    pool: Pool,
    replies: Mutex<Replies>,
}

/// The first replies, each under the request and the answers that led to it.
#[derive(Default)]
struct Replies {
    by_request: HashMap<String, String>,
    bytes: usize,
}

/// What is asked of a program.
pub(super) struct Request<'a> {
    /// With its newline.
    pub(super) line: &'a str,
    /// What it is about, such as "process 7 started". It is only formatted for a failure.
    pub(super) occasion: &'a dyn Display,
    /// The field that the reply must have, and the test for it.
    pub(super) wanted: (&'static str, fn(&Line) -> bool),
}

/// Answers a question. The error completes "the program ...".
pub(super) type Answer<'a> = &'a mut dyn FnMut(&Line) -> Result<Value, String>;

impl Program {
    pub(super) fn start(words: Vec<OsString>, limit: Duration) -> Result<Self, Error> {
        let command = excerpt(words.join(" ".as_ref()).as_encoded_bytes());
        let mut child = Child::spawn(&words, limit).map_err(|error| {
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
            Error::invalid(format!("when it was to say what it is, the program {command} {cause}"))
        })?;
        let pool = Pool::new(words, limit, child, line);
        Ok(Self { hello, command, pool, replies: Mutex::default() })
    }

    /// Why the program is of no more use.
    pub(super) fn breakdown(&self) -> Option<String> {
        self.pool.breakdown()
    }

    /// The reply, which has the wanted field or else an `error`. This fails only if the program has
    /// broken down.
    pub(super) fn converse(
        &self,
        request: &Request<'_>,
        answer: Answer<'_>,
    ) -> Result<Line, String> {
        self.pool.with(|child| {
            self.converse_with(child, request, answer).map_err(|cause| self.blame(request, &cause))
        })
    }

    /// Ends the program's use, because of its reply. The cause completes "the program ...".
    pub(super) fn break_down(&self, request: &Request<'_>, cause: &str) {
        let _ = self.pool.with(|_| Err::<(), _>(self.blame(request, cause)));
    }

    fn blame(&self, request: &Request<'_>, cause: &str) -> String {
        format!("when {}, the program {} {cause}", request.occasion, self.command)
    }

    fn converse_with(
        &self,
        child: &mut Child,
        request: &Request<'_>,
        answer: Answer<'_>,
    ) -> Result<Line, String> {
        let (began, mut said) = (Instant::now(), String::from(request.line));
        child.write(request.line)?;
        loop {
            let text = child.read(began)?;
            let line: Line = parse(&text)?;
            if line.ask.is_none() {
                let (field, has_field) = request.wanted;
                if line.error.is_none() && !has_field(&line) {
                    return Err(format!(
                        "replied {}, with no \"{field}\"",
                        excerpt(text.as_bytes())
                    ));
                }
                return self.replies.lock().compare(said, text, &line).map(|()| line);
            }
            child.require_time_left(began)?;
            let answer = format!("{{\"answer\":{}}}\n", answer(&line)?);
            child.write(&answer)?;
            said += &answer;
        }
    }
}

impl Replies {
    /// Fails if the same words have had a different reply before.
    fn compare(&mut self, said: String, text: String, reply: &Line) -> Result<(), String> {
        let Some(earlier) = self.by_request.get(&said) else {
            self.bytes = self.bytes.saturating_add(said.len() + text.len());
            if self.bytes <= MOST_BYTES_REMEMBERED {
                self.by_request.insert(said, text);
            }
            return Ok(());
        };
        let is_alike = |other: Line| {
            let effects = [&other, reply].map(|it| it.effects.as_deref().unwrap_or_default());
            (&other.state, other.holds, effects[0]) == (&reply.state, reply.holds, effects[1])
                && (&other.formula, other.messages) == (&reply.formula, reply.messages)
        };
        if *earlier == text || parse(earlier).is_ok_and(is_alike) {
            return Ok(());
        }
        Err(format!(
            "was not deterministic: to the same request it has replied both {} and {}. Keep all \
             that a process remembers in its state and none of it in a global, make random choices \
             with draw, and read no clock of your own",
            excerpt(earlier.as_bytes()),
            excerpt(text.as_bytes())
        ))
    }
}
