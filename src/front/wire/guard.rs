//! The shell that starts a program, tells how it ended, and at last kills all that it has started.
//!
//! The guard waits on a socket, which closes however we end, even by SIGKILL. So no signal handler
//! is needed.

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::base::os;

/// The socket's number in the script.
const SOCKET: i32 = 9;

const SCRIPT: &str = r#"
    # A job in the background would get /dev/null as its input, and the shell should print nothing.
    exec 7<&0 8>&2 2>/dev/null
    {
        exec "$@" <&7 2>&8 7<&- 8>&- 9>&- &
        exec >/dev/null <&1 7<&- 8>&-
        wait $!
        echo $? >&9
    } &
    exec >/dev/null <&1 7<&- 8>&-
    # The program may signal its own process group, which is ours.
    trap '' HUP INT TERM
    read -r _ <&9

    # On Linux, the children of each that is killed become ours. A subshell clears the dead away.
    tries=0
    while children=; read -r children </proc/$$/task/$$/children; [ "$children" ]; do
        kill -s KILL $children
        (:)
        [ $((tries += 1)) -lt 1000 ] || break
    done
    kill -s KILL 0
"#;

pub(super) struct Guard {
    shell: process::Child,
    socket: BufReader<UnixStream>,
}

impl Guard {
    /// Also returns the program's standard input and output. `errors` is its standard error.
    pub(super) fn spawn(
        command: &[OsString],
        errors: Stdio,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        require_executable(command.first().ok_or(io::Error::other("it is empty"))?.as_ref())?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "ringleader"]).args(command);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors);
        // Otherwise two copies of a Python program go through the same set in different orders.
        shell.env("PYTHONHASHSEED", "0");
        os::detach(&mut shell, theirs.into(), SOCKET);

        let mut guard = Self { shell: shell.spawn()?, socket: BufReader::new(ours) };
        let pipes = guard.shell.stdin.take().zip(guard.shell.stdout.take());
        let (input, output) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        Ok((guard, input, output))
    }

    /// How the program has ended, if it does so within this time.
    pub(super) fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let mut line = String::new();
        self.socket.get_ref().set_read_timeout(Some(patience)).ok()?;
        self.socket.read_line(&mut line).ok()?;
        // A shell reports a signal as 128 more than its number.
        Some(ExitStatus::from_raw(match line.trim().parse().ok()? {
            status @ 129..=192 => status - 128,
            status => status << 8,
        }))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.shell.wait();
    }
}

/// The shell would find this out too, but would print its complaint where we cannot return it.
fn require_executable(name: &Path) -> io::Result<()> {
    let places = match env::var_os("PATH") {
        _ if name.to_string_lossy().contains('/') => vec![PathBuf::from(name)],
        Some(folders) => env::split_paths(&folders).map(|folder| folder.join(name)).collect(),
        None => return Ok(()),
    };
    let found = Vec::from_iter(places.iter().filter_map(|place| place.metadata().ok()));
    if found.iter().any(|it| it.is_file() && it.permissions().mode() & 0o111 != 0) {
        Ok(())
    } else if found.is_empty() {
        Err(io::Error::new(ErrorKind::NotFound, "there is no such program"))
    } else {
        Err(io::Error::new(ErrorKind::PermissionDenied, "it is not an executable file"))
    }
}
