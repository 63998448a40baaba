//! Every call to the MPI library: starting it, gathering values and exchanging halos.

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::backends::HaloExchange;
use crate::common::error::{Error, ErrorKind, Result};

/// This process's connection to the other ranks. Dropping it finalises MPI.
pub struct Ranks {
    pub rank: usize,
    pub size: usize,
    _universe: mpi::environment::Universe,
}

/// The kinds of error that ranks can send each other. A message holds an index into this list.
const KINDS: [ErrorKind; 4] = [
    ErrorKind::Io(std::io::ErrorKind::Other),
    ErrorKind::Invalid,
    ErrorKind::Unsupported,
    ErrorKind::Limit,
];

impl Ranks {
    pub fn init() -> Result<Self> {
        let (universe, granted) = mpi::initialize_with_threading(Threading::Serialized)
            .ok_or_else(|| Error::unsupported("MPI has been started already"))?;
        if granted < Threading::Serialized {
            return Err(Error::unsupported(
                "this MPI library takes calls from one thread only; use one with \
                 MPI_THREAD_SERIALIZED",
            ));
        }
        let world = universe.world();
        Ok(Self { rank: world.rank() as usize, size: world.size() as usize, _universe: universe })
    }

    /// Implements [`Team::gather`](super::Team::gather) by sending each rank's result as JSON.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, own: Result<T>) -> Result<Vec<T>> {
        let own = own.map_err(|error| {
            let kind = KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0);
            (kind, error.to_string(), error.hint())
        });
        let message = serde_json::to_vec(&own).expect("these types are all plain data");
        let read = |(rank, message): (usize, Vec<u8>)| match serde_json::from_slice(&message) {
            Ok(Ok(value)) => Ok(value),
            Ok(Err::<T, (usize, String, Option<crate::Hint>)>((kind, cause, hint))) => {
                let cause = if rank == 0 { cause } else { format!("rank {rank}: {cause}") };
                Err(hint.into_iter().fold(Error::new(KINDS[kind], cause), Error::with_hint))
            }
            Err(_) => Err(Error::invalid(format!("rank {rank} runs another build or command"))),
        };
        self.gather_bytes(&message).into_iter().enumerate().map(read).collect()
    }

    fn gather_bytes(&self, own: &[u8]) -> Vec<Vec<u8>> {
        let (world, mut lengths) = (SimpleCommunicator::world(), vec![0; self.size]);
        world.all_gather_into(&(own.len() as i32), &mut lengths[..]);
        let advance = |end: &mut i32, length: &i32| Some(std::mem::replace(end, *end + length));
        let starts: Vec<i32> = lengths.iter().scan(0, advance).collect();
        let mut all = vec![0; lengths.iter().sum::<i32>() as usize];
        let mut parts = PartitionMut::new(&mut all[..], &lengths[..], &starts[..]);
        world.all_gather_varcount_into(own, &mut parts);
        let part = |(start, length): (i32, i32)| all[start as usize..][..length as usize].to_vec();
        starts.into_iter().zip(lengths).map(part).collect()
    }
}

impl HaloExchange for Ranks {
    fn place(&self) -> (usize, usize) {
        (self.rank, self.size)
    }

    fn exchange(
        &self,
        outgoing: [&[u8]; 2],
        incoming: [&mut [u8]; 2],
        wants_to_stop: bool,
        meanwhile: &mut dyn FnMut() -> bool,
    ) -> bool {
        /// MPI sends a message of up to this size at once. A longer one waits for its receiver,
        /// which is busy stepping, so a halo is split into several messages.
        const EAGER_BYTES: usize = 48 << 10;
        const MAX_MESSAGES: usize = 64;
        let world = SimpleCommunicator::world();
        let neighbours = [self.size - 1, 1].map(|step| ((self.rank + step) % self.size) as i32);
        let length = outgoing[0].len().div_ceil(MAX_MESSAGES).max(EAGER_BYTES);
        let (vote, mut outcome) = ([u8::from(wants_to_stop)], [0]);
        mpi::request::multiple_scope(4 * MAX_MESSAGES + 1, |scope, requests| {
            // The tag is the direction, because with two ranks both neighbours are the same one.
            for (side, (outgoing, incoming)) in (0..).zip(outgoing.into_iter().zip(incoming)) {
                let other = world.process_at_rank(neighbours[side as usize]);
                for (sent, received) in outgoing.chunks(length).zip(incoming.chunks_mut(length)) {
                    requests.add(other.immediate_receive_into_with_tag(scope, received, 1 - side));
                    requests.add(other.immediate_send_with_tag(scope, sent, side));
                }
            }
            let any = SystemOperation::max();
            requests.add(world.immediate_all_reduce_into(scope, &vote[..], &mut outcome[..], any));
            // MPI moves data only while it is being called.
            let mut finished = Vec::new();
            while meanwhile() {
                if requests.incomplete() > 0 {
                    requests.test_some(&mut finished);
                }
            }
            while requests.incomplete() > 0 {
                requests.wait_some(&mut finished);
            }
        });
        outcome != [0]
    }
}

impl Drop for Ranks {
    /// Finalising MPI waits for the other ranks. After a panic they are waiting for this one, so it
    /// aborts them all instead.
    fn drop(&mut self) {
        if std::thread::panicking() {
            SimpleCommunicator::world().abort(101);
        }
    }
}
