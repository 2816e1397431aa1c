//! One running copy of a program: lines to it and from it, and why none came.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::AsFd;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use super::guard::Guard;
use super::values::excerpt;
use crate::base::os;

const MOST_MEGABYTES_IN_A_LINE: usize = 16;
/// How long a program has to finish once its input is closed.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Child {
    /// It is dropped first, so that the program is dead before it can complain of a closed pipe.
    guard: Guard,
    /// `None` once it has been closed.
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    limit: Duration,
    has_written_a_line: bool,
    has_ended_well: bool,
}

impl Child {
    /// `errors` becomes its standard error.
    pub(super) fn spawn(command: &[OsString], limit: Duration, errors: Stdio) -> io::Result<Self> {
        let (guard, input, output) = Guard::spawn(command, errors)?;
        os::set_nonblocking(input.as_fd())?;
        let (input, output) = (Some(input), BufReader::new(output));
        Ok(Self { guard, input, output, limit, has_written_a_line: false, has_ended_well: false })
    }

    /// What it has written and we have not read. That is empty if it has closed its output, and
    /// `None` if it stays silent for this long.
    fn peek(&mut self, patience: Duration) -> Option<&[u8]> {
        let is_ready = !self.output.buffer().is_empty()
            || os::becomes_readable(self.output.get_ref().as_fd(), patience);
        is_ready.then(|| self.output.fill_buf().unwrap_or_default())
    }

    /// Whether a read would not have to wait.
    pub(super) fn has_spoken(&mut self) -> bool {
        self.peek(Duration::ZERO).is_some()
    }

    /// Whether a read has found that it has exited with the status 0.
    pub(super) fn has_ended_well(&self) -> bool {
        self.has_ended_well
    }

    /// Writes a line, which has its newline. If the program is gone, the next read says why.
    pub(super) fn write(&mut self, line: &str) -> Result<(), String> {
        let mut rest = line.as_bytes();
        while let (Some(input), [_, ..]) = (&mut self.input, rest) {
            match input.write(rest) {
                Ok(written) => rest = &rest[written..],
                Err(error) if error.kind() != ErrorKind::WouldBlock => break,
                Err(_) if os::becomes_writable(input.as_fd(), self.limit) => {}
                Err(_) => return Err(format!("did not read its input within {}", self.seconds())),
            }
        }
        Ok(())
    }

    /// Reads a line of the step that `began` then. The error completes "the program ...".
    pub(super) fn read(&mut self, began: Instant) -> Result<String, String> {
        let mut line = Vec::new();
        while line.last() != Some(&b'\n') {
            let mut bytes = match self.peek(self.limit) {
                None => return Err(self.why_silent(&line)),
                Some([]) => return Err(self.why_gone(&line)),
                Some(bytes) => bytes,
            };
            let length = bytes.read_until(b'\n', &mut line).unwrap_or_default();
            self.output.consume(length);
            if line.len() > MOST_MEGABYTES_IN_A_LINE * 1_000_000 {
                return Err(format!("wrote a line of more than {MOST_MEGABYTES_IN_A_LINE} MB"));
            }
            if line.last() != Some(&b'\n') {
                self.require_time_left(began)?;
            }
        }
        self.has_written_a_line = true;
        String::from_utf8(line).map_err(|_| "wrote a line that is not in UTF-8".into())
    }

    /// For a program that keeps writing, but never replies.
    pub(super) fn require_time_left(&self, began: Instant) -> Result<(), String> {
        match began.elapsed() > self.limit {
            true => Err(format!("had not finished after {}; {LOOPS}", self.seconds())),
            false => Ok(()),
        }
    }

    /// Fails if it has begun another reply, although each request has had one.
    pub(super) fn require_silence(&mut self) -> Result<(), String> {
        self.peek(Duration::ZERO);
        self.require_nothing_unread()
    }

    /// The same for what came along with its last line, which is quicker to find out.
    pub(super) fn require_nothing_unread(&self) -> Result<(), String> {
        match self.output.buffer() {
            bytes @ [b'{', ..] => Err(format!(
                "wrote one line too many, {}; it must reply to each request exactly once",
                excerpt(bytes.split(|&it| it == b'\n').next().unwrap_or_default())
            )),
            _ => Ok(()),
        }
    }

    /// Ends the conversation, and waits for a reply too many that may still be on its way.
    pub(super) fn hear_out(&mut self) -> Result<(), String> {
        self.close_input();
        self.peek(GRACE);
        self.require_nothing_unread()
    }

    fn why_silent(&mut self, partial: &[u8]) -> String {
        let silence = format!("gave no answer within {}", self.seconds());
        if !partial.is_empty() {
            return format!("{silence}: it wrote {} and no newline", excerpt(partial));
        }
        // A program that is only waiting for input now ends, and that flushes its output.
        self.close_input();
        match self.peek(GRACE).map(<[u8]>::len) {
            Some(1..) => format!(
                "{silence}, but did once its input was closed; flush standard output after each \
                 line, or if it was only slow, raise `step_limit`"
            ),
            Some(0) if self.has_written_a_line => format!(
                "{silence}, and was waiting for input; it must reply to every request with a line, \
                 even if the handler does nothing"
            ),
            Some(0) => format!(
                "{silence}, and was waiting for input; before it reads anything, it must write a \
                 first line that gives its name, goal and topology"
            ),
            None => format!("{silence}; {LOOPS}"),
        }
    }

    fn why_gone(&mut self, partial: &[u8]) -> String {
        let status = self.guard.wait(GRACE);
        self.has_ended_well = status.is_some_and(|status| status.success());
        let how = match status {
            Some(status) => format!("ended ({status})"),
            None => "closed its standard output".into(),
        };
        match partial {
            [] => format!("{how} before it answered"),
            _ => format!("{how} after it wrote {} and no newline", excerpt(partial)),
        }
    }

    fn seconds(&self) -> String {
        format!("{} s", self.limit.as_secs_f64())
    }

    /// Tells the program that there will be no more requests.
    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Gives it a moment to end by itself.
    pub(super) fn wait_briefly(&mut self) {
        self.guard.wait(GRACE);
    }
}

const LOOPS: &str = "look for an endless loop, or if it is only slow, raise `step_limit`";
