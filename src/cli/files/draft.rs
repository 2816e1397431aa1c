//! Writing a file so that its name never stands for half of it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::paths::{Place, require_no_program_names, resolve};
use crate::cli::problem::Problem;

/// A file that is being written. Until `keep`, what was there before is untouched.
pub struct Draft {
    path: PathBuf,
    pub file: File,
    /// On Linux it has no name until it is kept, so not even a signal can leave it behind.
    /// A device, a pipe or a stream that the shell opened is written directly, and has none.
    replacement: Option<AtomicWriteFile>,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self, Problem> {
        // Replacing the file that the result is redirected to would lose the result.
        if path == "-" || redirected_to(path, Handle::stdout()).is_some() {
            return Err(Problem::input("standard output is for the result; name another file"));
        }
        require_no_program_names(path)?;
        let (file, replacement) =
            create(path).map_err(|error| Problem::unwritable(path, &error))?;
        Ok(Self { path: path.into(), file, replacement })
    }

    pub fn problem(&self, error: io::Error) -> Problem {
        Problem::unwritable(&self.path, &error)
    }

    /// Its path, if keeping it would replace a file.
    pub fn old_file(&self) -> Option<&Path> {
        (self.replacement.is_some() && self.path.exists()).then_some(&self.path)
    }

    pub fn keep(mut self) -> Result<(), Problem> {
        let Some(replacement) = self.replacement.take() else { return Ok(()) };
        replacement.commit().map_err(|error| self.problem(error))
    }
}

/// The stream, if it goes to this regular file.
fn redirected_to(path: &Path, stream: io::Result<Handle>) -> Option<Handle> {
    let file = path.is_file().then(|| Handle::from_path(path))?.ok()?;
    stream.ok().filter(|stream| *stream == file)
}

fn create(path: &Path) -> io::Result<(File, Option<AtomicWriteFile>)> {
    // Sharing the stream shares its position, so that notes and the file do not overwrite each other.
    if let Some(stream) = redirected_to(path, Handle::stderr()) {
        return Ok((stream.as_file().try_clone()?, None));
    }
    let open_old = || File::options().append(true).open(path);
    let old = match path.metadata() {
        Ok(old) if !old.is_file() => return Ok((open_old()?, None)),
        Err(error) if error.kind() == ErrorKind::InvalidFilename => return Err(error),
        old => old.ok(),
    };
    let Place::Named(place) = resolve(path)? else { return Ok((open_old()?, None)) };
    if let Some(old) = old {
        // A rename asks only the folder for permission. Root is held to the file's mode too.
        if old.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        open_old()?;
    }
    let replacement = AtomicWriteFile::open(place)?;
    Ok((replacement.as_file().try_clone()?, Some(replacement)))
}
