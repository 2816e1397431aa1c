//! The calls that `--exec` needs and `std` does not wrap. Every Unix system has them.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

/// Has the command start a session of its own, with `file` as its descriptor `number`.
///
/// A session has no terminal, so neither Ctrl-C nor `stty tostop` reaches it. On Linux the command
/// also becomes the parent of each of its descendants whose own parent ends.
pub(crate) fn detach(command: &mut Command, file: OwnedFd, number: RawFd) {
    let prepare = move || {
        // SAFETY: the calls take integers only, and touch no memory of ours.
        unsafe {
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
            succeeded(libc::setsid())?;
            succeeded(libc::dup2(file.as_raw_fd(), number))?;
            // If the file had that number already, it is still set to close at exec.
            succeeded(libc::fcntl(number, libc::F_SETFD, 0))
        }
    };
    // SAFETY: it neither allocates nor takes a lock, so it may run between fork and exec.
    unsafe { command.pre_exec(prepare) };
}

/// Makes a write to a full pipe fail, where it would wait.
pub(crate) fn set_nonblocking(pipe: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: the call takes integers only, and the descriptor is open.
    succeeded(unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) })
}

/// Whether the pipe gets something to read within this time, or is closed.
pub(crate) fn becomes_readable(pipe: BorrowedFd<'_>, patience: Duration) -> bool {
    poll(pipe, libc::POLLIN, patience)
}

/// Whether the pipe gets room within this time, or is closed.
pub(crate) fn becomes_writable(pipe: BorrowedFd<'_>, patience: Duration) -> bool {
    poll(pipe, libc::POLLOUT, patience)
}

fn poll(pipe: BorrowedFd<'_>, events: libc::c_short, patience: Duration) -> bool {
    let (began, mut left) = (Instant::now(), patience);
    let mut entry = libc::pollfd { fd: pipe.as_raw_fd(), events, revents: 0 };
    loop {
        let milliseconds = left.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX);
        // SAFETY: the kernel writes only to the one entry that it is given.
        if unsafe { libc::poll(&mut entry, 1, milliseconds) } > 0 {
            return true;
        }
        // A signal may have cut the wait short.
        left = patience.saturating_sub(began.elapsed());
        if left.is_zero() {
            return false;
        }
    }
}

fn succeeded(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
