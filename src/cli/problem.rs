//! Why the program gave up, and its exit status.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::base::error::with_flags;
use crate::{Error, TraceError};

#[derive(Debug)]
pub struct Problem {
    pub status: u8,
    pub message: String,
}

impl Problem {
    /// Bad arguments or input.
    pub fn input(message: impl Display) -> Self {
        Self { status: 2, message: message.to_string() }
    }

    /// This machine cannot do it.
    pub fn machine(message: impl Display) -> Self {
        Self { status: 3, message: message.to_string() }
    }

    /// A failure to write, with the advice that fits its cause.
    pub fn unwritable(path: &Path, error: &io::Error) -> Self {
        let advice = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "free some space, or choose another disk"
            }
            ErrorKind::NotFound => "make its folder first, or choose one that exists",
            ErrorKind::NotADirectory => "a part of that path is a file and not a folder",
            ErrorKind::IsADirectory => "name a file and not a folder",
            ErrorKind::PermissionDenied => {
                "you need permission to write both the file and its folder"
            }
            ErrorKind::ReadOnlyFilesystem => "choose a disk that can be written to",
            ErrorKind::InvalidFilename => "choose a shorter or plainer name",
            ErrorKind::FileTooLarge => "raise the limit on a file's size, or record a smaller run",
            ErrorKind::BrokenPipe => "the program that was reading it has stopped",
            _ => "choose another place",
        };
        Self::machine(format!("cannot write {}: {error}; {advice}", path.display()))
    }

    #[cfg(feature = "mpi")]
    pub fn is_of_machine(&self) -> bool {
        self.status == 3
    }

    pub fn in_file(self, path: &Path) -> Self {
        let name = if path == "-" { Path::new("standard input") } else { path };
        Self { message: format!("{}: {}", name.display(), self.message), ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let message = with_flags(&error.to_string());
        if error.is_of_machine() { Self::machine(message) } else { Self::input(message) }
    }
}

impl From<TraceError> for Problem {
    fn from(error: TraceError) -> Self {
        match &error {
            TraceError::Write { .. } | TraceError::TooLarge { .. } => Self::machine(error),
            TraceError::Read { source } if source.kind() == ErrorKind::OutOfMemory => {
                Self::machine(error)
            }
            _ => Self::input(error),
        }
    }
}
