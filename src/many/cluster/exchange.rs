//! The one way in which ranks talk: each sends every rank a few numbers, and bytes if it has any.
//!
//! With only one kind of meeting, a rank that fails anywhere can say so at the next one, whatever
//! the others came there to do. So none of them waits for ever.

use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::Error;

/// How many numbers a rank can tell everyone without a second collective operation.
pub(super) const NUMBERS: usize = 6;
/// The sender's standing, its bytes for this receiver, its bytes for all, and the numbers. Other
/// versions must read the first three, to say that they are other versions.
type Header = [u64; 3 + NUMBERS];

/// Bits of a rank's standing. With `MACHINE` or `INPUT`, its bytes are the text of an error.
const LEAVES: u64 = 1;
const INPUT: u64 = 2;
const MACHINE: u64 = 4;

/// What one rank sent to this one.
pub(super) struct Share {
    pub(super) numbers: [u64; NUMBERS],
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Exchange {
    pub(super) rank: usize,
    pub(super) ranks: usize,
    /// MPI takes calls from any thread, but from one at a time.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Everyone has heard of it, so there is no further meeting in this task.
    failure: Option<SharedError>,
    /// A rank has left, so there is no further meeting at all.
    is_over: bool,
}

/// An error as every rank knows it.
#[derive(Clone)]
pub(crate) struct SharedError {
    pub(crate) rank: usize,
    /// And not the fault of the input.
    pub(crate) is_of_machine: bool,
    pub(crate) text: String,
}

impl Exchange {
    pub(super) fn new() -> Self {
        let world = SimpleCommunicator::world();
        Self { rank: world.rank() as usize, ranks: world.size() as usize, state: Mutex::default() }
    }

    /// Sends `numbers` to all and `payloads[r]` to rank r, and returns what each rank sent.
    pub(super) fn swap(
        &self,
        numbers: [u64; NUMBERS],
        payloads: &[Vec<u8>],
    ) -> Result<Vec<Share>, Error> {
        // MPI counts bytes in an `i32`, and a rank may get this much from each of the others.
        let most = i32::MAX as usize / self.ranks;
        if payloads.iter().any(|payload| payload.len() > most) {
            let reason = format!("it has more than {most} bytes for one rank at once, MPI's limit");
            return Err(Error::Rank { rank: self.rank, reason });
        }
        Ok(self.meet(0, numbers, payloads)?)
    }

    /// Every rank's value, in the order of the ranks.
    pub(super) fn gather<T: Serialize + DeserializeOwned>(&self, own: &T) -> Result<Vec<T>, Error> {
        let shares = self.swap([0; NUMBERS], &vec![encode(own)?; self.ranks])?;
        shares.iter().map(|share| decode(&share.bytes)).collect()
    }

    /// Has every rank do `work`, which may meet the others. If it fails on one, it fails on all.
    pub(super) fn task<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let result = work();
        let met =
            self.report(0, result.as_ref().err().map(|it| (it.is_of_machine(), it.to_string())));
        let mut state = self.state.lock();
        if !state.is_over {
            state.failure = None;
        }
        match met {
            Err(failure) if failure.rank != self.rank || result.is_ok() => Err(failure.into()),
            _ => result,
        }
    }

    /// The last meeting. It gives the failure of the lowest rank that has one.
    pub(super) fn leave(&self, failure: Option<(bool, String)>) -> Result<(), SharedError> {
        self.report(LEAVES, failure)
    }

    fn report(&self, standing: u64, failure: Option<(bool, String)>) -> Result<(), SharedError> {
        let (cause, text) = match failure {
            Some((is_of_machine, text)) => (if is_of_machine { MACHINE } else { INPUT }, text),
            None => (0, String::new()),
        };
        self.meet(standing | cause, [0; NUMBERS], &vec![text.into_bytes(); self.ranks]).map(drop)
    }

    fn meet(
        &self,
        standing: u64,
        numbers: [u64; NUMBERS],
        payloads: &[Vec<u8>],
    ) -> Result<Vec<Share>, SharedError> {
        let mut state = self.state.lock();
        match &state.failure {
            Some(failure) => return Err(failure.clone()),
            None if state.is_over => return Ok(Vec::new()),
            None => {}
        }
        let (standings, shares): (Vec<_>, Vec<_>) = all_to_all(standing, numbers, payloads).unzip();
        let first_with = |bits| standings.iter().position(|standing| standing & bits != 0);
        state.is_over = first_with(LEAVES).is_some();
        let failed = first_with(INPUT | MACHINE).map(|rank| SharedError {
            rank,
            is_of_machine: standings[rank] & MACHINE != 0,
            text: String::from_utf8_lossy(&shares[rank].bytes).into(),
        });
        let is_early = standings.iter().any(|standing| standing & LEAVES == 0);
        let deserted = first_with(LEAVES).filter(|_| is_early).map(|rank| SharedError {
            rank,
            is_of_machine: true,
            text: "it left the job while other ranks still needed it".into(),
        });
        state.failure = failed.or(deserted);
        state.failure.clone().map_or(Ok(shares), Err)
    }
}

/// Most rounds of a ring move no bytes, and then take one collective operation.
fn all_to_all(
    standing: u64,
    numbers: [u64; NUMBERS],
    payloads: &[Vec<u8>],
) -> impl Iterator<Item = (u64, Share)> {
    let world = SimpleCommunicator::world();
    let total = payloads.iter().map(|payload| payload.len() as u64).sum();
    let header = |payload: &Vec<u8>| {
        let mut header: Header = [0; _];
        header[..3].copy_from_slice(&[standing, payload.len() as u64, total]);
        header[3..].copy_from_slice(&numbers);
        header
    };
    let sent: Vec<Header> = payloads.iter().map(header).collect();
    let mut got = sent.clone();
    world.all_to_all_into(sent.as_flattened(), got.as_flattened_mut());

    // An empty vector has the address 1, which to Open MPI means "in place". So each has a spare byte.
    let mut bytes = vec![0_u8; got.iter().map(|header| header[1] as usize).sum::<usize>() + 1];
    if got.iter().any(|header| header[2] > 0) {
        let layout = |headers: &[Header]| -> (Vec<i32>, Vec<i32>) {
            let lengths = headers.iter().map(|header| header[1] as i32);
            lengths
                .scan(0, |at, length| Some((length, std::mem::replace(at, *at + length))))
                .unzip()
        };
        let (all, (lengths, starts), (got_lengths, got_starts)) =
            ([&payloads.concat()[..], &[0]].concat(), layout(&sent), layout(&got));
        world.all_to_all_varcount_into(
            &Partition::new(&all[..], lengths, starts),
            &mut PartitionMut::new(&mut bytes[..], got_lengths, got_starts),
        );
    }
    let mut start = 0;
    got.into_iter().map(move |[standing, length, _, numbers @ ..]| {
        let bytes = bytes[start..][..length as usize].to_vec();
        start += bytes.len();
        (standing, Share { numbers, bytes })
    })
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(cannot_cross)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes).map_err(cannot_cross)? {
        (value, []) => Ok(value),
        _ => Err(cannot_cross("some of its bytes were not read")),
    }
}

pub(super) fn cannot_cross(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "a message cannot cross machines ({cause}); it is encoded with postcard, which takes \
         serde's plain derives, but not tag, untagged, flatten or skip_serializing_if"
    ))
}

impl From<SharedError> for Error {
    fn from(SharedError { rank, is_of_machine, text }: SharedError) -> Self {
        match (is_of_machine, rank) {
            (true, _) => Self::Rank { rank, reason: text },
            (false, 0) => Self::invalid(text),
            (false, _) => Self::invalid(format!("rank {rank}: {text}")),
        }
    }
}
