//! A few copies of a program, each lent to one thread at a time.

use std::ffi::OsString;
use std::mem;
use std::num::NonZero;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::child::Child;

/// There is one for each core up to this many, since a copy may be a whole virtual machine.
const MOST_CHILDREN: usize = 8;

pub(super) struct Pool {
    command: Vec<OsString>,
    limit: Duration,
    /// The first line, which every copy must repeat.
    hello: String,
    children: Mutex<Children>,
    returned: Condvar,
}

struct Children {
    idle: Vec<Child>,
    /// One that has yet to say what it is. Nobody waits for it, as a start can take seconds.
    starting: Option<Child>,
    /// For the first audit. It starts while the others work, for the same reason.
    fresh: Option<Child>,
    /// How many more may be started.
    room: usize,
    /// Why the program is of no more use.
    breakdown: Option<String>,
}

fn room_beside_the_first() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CHILDREN) - 1
}

impl Pool {
    pub(super) fn new(
        command: Vec<OsString>,
        limit: Duration,
        first: Child,
        hello: String,
    ) -> Self {
        let room = room_beside_the_first();
        let fresh = Child::spawn(&command, limit, Stdio::null()).ok();
        let children = Children { idle: vec![first], starting: None, fresh, room, breakdown: None };
        Self { command, limit, hello, children: Mutex::new(children), returned: Condvar::new() }
    }

    /// Lends a child to `work`. If that fails, the program has broken down.
    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&mut Child) -> Result<T, String>,
    ) -> Result<T, String> {
        let mut child = self.borrow()?;
        let value = work(&mut child).map_err(|reason| self.break_down(reason))?;
        self.children.lock().idle.push(child);
        self.returned.notify_one();
        Ok(value)
    }

    /// Fails if a child that is not lent out has begun another reply.
    pub(super) fn require_silence(&self) -> Result<(), String> {
        self.children.lock().idle.iter_mut().try_for_each(Child::require_silence)
    }

    /// Takes the children that are not lent out, for a program that is about to be broken down.
    pub(super) fn take_idle(&self) -> Vec<Child> {
        mem::take(&mut self.children.lock().idle)
    }

    /// A copy that has had no request, and whose printing is discarded. The error completes "the
    /// program ...".
    pub(super) fn fresh(&self) -> Result<Child, String> {
        let kept = self.children.lock().fresh.take();
        let mut child = kept.map_or_else(|| self.spawn(Stdio::null()), Ok)?;
        child.read(Instant::now()).map(|_hello| child)
    }

    /// Makes all later work fail at once, since each of a thousand processes could otherwise wait
    /// out the limit. Returns the first reason that was given.
    pub(super) fn break_down(&self, reason: String) -> String {
        let first = self.children.lock().breakdown.get_or_insert(reason).clone();
        self.returned.notify_all();
        first
    }

    pub(super) fn breakdown(&self) -> Option<String> {
        self.children.lock().breakdown.clone()
    }

    /// Ends a breakdown, with a new copy in place of all the old ones. No copy may be lent out. The
    /// error completes "the program ...".
    #[cfg(feature = "cli")]
    pub(super) fn revive(&self) -> Result<(), String> {
        let mut child = self.spawn(Stdio::inherit())?;
        if child.read(Instant::now())? != self.hello {
            return Err("no longer said what it had said of itself; start 'play' again".into());
        }
        let mut children = self.children.lock();
        (children.idle, children.starting, children.fresh) = (vec![child], None, None);
        (children.room, children.breakdown) = (room_beside_the_first(), None);
        Ok(())
    }

    fn borrow(&self) -> Result<Child, String> {
        let mut children = self.children.lock();
        loop {
            if let Some(reason) = &children.breakdown {
                return Err(reason.clone());
            }
            if let Some(child) = children.idle.pop().or_else(|| self.grow(&mut children)) {
                return Ok(child);
            }
            self.returned.wait(&mut children);
        }
    }

    /// Starts another copy, or returns the one that has become ready. One that does not start as
    /// the first did is left out, which only costs time.
    fn grow(&self, children: &mut Children) -> Option<Child> {
        if children.starting.is_none() && children.room > 0 {
            children.room -= 1;
            children.starting = self.spawn(Stdio::inherit()).ok();
        }
        let mut child = children.starting.take_if(Child::has_spoken)?;
        child.read(Instant::now()).is_ok_and(|line| line == self.hello).then_some(child)
    }

    fn spawn(&self, errors: Stdio) -> Result<Child, String> {
        let child = Child::spawn(&self.command, self.limit, errors);
        child.map_err(|error| format!("could not be started: {error}"))
    }
}

impl Drop for Pool {
    /// Lets the children end by themselves, so that they can write out what they hold.
    fn drop(&mut self) {
        let idle = &mut self.children.get_mut().idle;
        idle.iter_mut().for_each(Child::close_input);
        idle.iter_mut().for_each(Child::wait_briefly);
    }
}
