//! Ring files and graph files, as the command line reads them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::base::error::{Error, with_flags};
use crate::cli::problem::Problem;
use crate::cli::terminal;
use crate::front::files::Network;

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Problem> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| Problem::input(error).in_file(path))?))
}

/// Gives the file to `read`, and tells the user what it skipped or assumed.
pub fn read_network(
    path: &Path,
    reads_weights: bool,
    read: impl FnOnce(Box<dyn Read>) -> Result<Network, Error>,
) -> Result<Network, Problem> {
    let network = read(open(path)?).map_err(|error| Problem::from(error).in_file(path))?;
    for note in
        network.notes().iter().filter(|it| !reads_weights || *it != Network::NOTE_ON_WEIGHTS)
    {
        terminal::tell(&format!("note: {}", with_flags(note)));
    }
    Ok(network)
}
