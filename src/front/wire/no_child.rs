//! Stands in for `child` on a system without process groups and Unix sockets.

use std::ffi::OsString;
use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

pub(super) enum Child {}

impl Child {
    pub(super) fn spawn(_: &[OsString], _: Duration, _: Stdio) -> io::Result<Self> {
        Err(io::Error::other("that needs a Unix system, such as Linux, macOS or WSL"))
    }

    pub(super) fn has_spoken(&mut self) -> bool {
        match *self {}
    }

    pub(super) fn has_ended_well(&self) -> bool {
        match *self {}
    }

    pub(super) fn write(&mut self, _: &str) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn read(&mut self, _: Instant) -> Result<String, String> {
        match *self {}
    }

    pub(super) fn require_time_left(&self, _: Instant) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn require_silence(&mut self) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn require_nothing_unread(&self) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn hear_out(&mut self) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn close_input(&mut self) {}

    pub(super) fn wait_briefly(&mut self) {}
}
