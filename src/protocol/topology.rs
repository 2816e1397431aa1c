//! Who can talk to whom.

use std::fmt::{self, Debug};

use serde::{Deserialize, Serialize};

use super::{Id, Seat, World};

/// The shape of the network, which decides how a process addresses the others.
///
/// The trait is sealed: [`Ring`] and [`Complete`] implement it.
pub trait Topology: Wiring<<Self as Topology>::Address> + 'static {
    /// Where a message goes to, and where it came from.
    type Address: Copy + Debug + Eq;
}

/// Each process has a left and a right [`Port`], and knows nothing else of the network.
///
/// Asking for the members, or addressing an id, does not compile:
///
/// ```compile_fail,E0599
/// # use ringleader::{Context, Protocol, Ring};
/// fn size<P: Protocol<Topology = Ring>>(cx: &Context<'_, P>) -> usize {
///     cx.members().len()
/// }
/// ```
///
/// ```compile_fail,E0308
/// # use ringleader::{Context, Protocol, Ring};
/// fn tell_seven<P: Protocol<Topology = Ring>>(cx: &mut Context<'_, P>, message: P::Message) {
///     cx.send(7, message);
/// }
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Ring;

/// Each process knows all the [members](crate::Context::members) and can send to any [`Id`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Complete;

/// One of a ring process's two links. What is sent to the right arrives from the left.
///
/// With two processes both ports reach the same peer, and with one, the process itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Port {
    /// Towards the id listed before this one.
    Left,
    /// Towards the id listed after this one.
    Right,
}

impl Port {
    /// The other port: the one on which to pass a message along.
    #[inline]
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

/// The receiving end of a link. On a complete graph everything arrives on the left port, which
/// stands for the one inbox.
#[derive(Clone, Copy)]
pub struct Route {
    pub(crate) to: Seat,
    pub(crate) port: Port,
}

/// The sealed half of [`Topology`].
pub trait Wiring<Address> {
    /// Whether any process can reach any other.
    #[doc(hidden)]
    const COMPLETE: bool;

    /// Where a message from `from` arrives.
    #[doc(hidden)]
    fn route(world: &World, from: Seat, to: Address) -> Route;

    /// What the receiver is told of the sender.
    #[doc(hidden)]
    fn source(world: &World, from: Seat, port: Port) -> Address;
}

impl Topology for Ring {
    type Address = Port;
}

impl Wiring<Port> for Ring {
    const COMPLETE: bool = false;

    #[inline]
    fn route(world: &World, from: Seat, to: Port) -> Route {
        let neighbour = match to {
            Port::Left => world.left_of(from),
            Port::Right => world.right_of(from),
        };
        Route { to: neighbour, port: to.opposite() }
    }

    #[inline]
    fn source(_: &World, _: Seat, port: Port) -> Port {
        port
    }
}

impl Topology for Complete {
    type Address = Id;
}

impl Wiring<Id> for Complete {
    const COMPLETE: bool = true;

    #[track_caller]
    fn route(world: &World, _: Seat, to: Id) -> Route {
        Route { to: world.seat_of_member(to), port: Port::Left }
    }

    fn source(world: &World, from: Seat, _: Port) -> Id {
        world.id(from)
    }
}
