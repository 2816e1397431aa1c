//! What a file's name says, and where it leads.

use std::env;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use crate::cli::problem::Problem;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What follows the last dot, in lower case. It is empty if there is no dot.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

#[derive(PartialEq)]
pub enum Place {
    /// A name in a folder. It is no symbolic link, and the file need not exist.
    Named(PathBuf),
    /// One that the shell opened for us, such as `/dev/fd/3`.
    Descriptor(PathBuf),
}

/// Follows symbolic links as opening the path would, even to a file that is not there yet.
pub fn resolve(path: &Path) -> io::Result<Place> {
    let descriptors = Path::new("/dev/fd").canonicalize().ok();
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        // `Path` overlooks the end of "new/" and of "new/.", which name a folder.
        if let Some("" | "." | "..") = path.to_string_lossy().rsplit(path::is_separator).next() {
            return Err(ErrorKind::IsADirectory.into());
        }
        path = path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
        let folder = folder.canonicalize()?;
        let place = folder.join(name);
        match place.read_link() {
            _ if Some(&folder) == descriptors.as_ref() => return Ok(Place::Descriptor(place)),
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Place::Named(place)),
        }
    }
    Err(io::Error::other("its symbolic links go round in a loop"))
}

/// Refuses to write over an input, or to write two things to one file.
pub fn require_distinct(paths: &[Option<&PathBuf>]) -> Result<(), Problem> {
    let mut seen = Vec::new();
    for &path in paths.iter().flatten() {
        let place = if path == "-" {
            // Standard input may be redirected from a file.
            Path::new("/dev/stdin").canonicalize().ok().filter(|it| it.is_file()).map(Place::Named)
        } else {
            path.canonicalize().map(Place::Named).or_else(|_| resolve(path)).ok()
        };
        if place.is_some() && seen.contains(&place) {
            let cause = "named twice, so one use would overwrite the other";
            return Err(Problem::input(cause).in_file(path));
        }
        seen.push(place);
    }
    Ok(())
}

/// Refuses to write over a file that the command of an `--exec` or a `--spec` names, such as the program's source.
pub fn require_no_program_names(output: &Path) -> Result<(), Problem> {
    let arguments = Vec::from_iter(env::args_os().map(|it| it.to_string_lossy().into_owned()));
    for flag in ["--exec", "--spec"] {
        let apart = arguments.windows(2).filter(|pair| pair[0] == flag).map(|pair| &*pair[1]);
        let joined = arguments.iter().filter_map(|it| it.strip_prefix(flag)?.strip_prefix('='));
        if output.is_file() && apart.chain(joined).any(|command| names(command, output)) {
            let cause = format!("{flag} names this file, so write to another");
            return Err(Problem::input(cause).in_file(output));
        }
    }
    Ok(())
}

/// Whether a word of this command stands for the file.
fn names(command: &str, file: &Path) -> bool {
    let is_it =
        |path: &Path| path.is_file() && same_file::is_same_file(path, file).is_ok_and(|it| it);
    let folders = env::var_os("PATH").unwrap_or_default();
    let words = shell_words::split(command).unwrap_or_default();
    words.iter().any(|word| {
        // `python3 -m my` and `java My` leave the ending out.
        ["", ".py", ".java", ".class"].iter().any(|it| is_it(format!("{word}{it}").as_ref()))
            || env::split_paths(&folders).any(|folder| is_it(&folder.join(word)))
            // A word may hold others, as in `sh -c 'python3 my.py;'` or `--config=my.toml`.
            || word != command && names(word, file)
            || word.contains(SEPARATORS) && word.split(SEPARATORS).any(|part| names(part, file))
    })
}

const SEPARATORS: [char; 9] = ['=', ':', ';', '&', '|', '<', '>', '(', ')'];
