//! Who can talk to whom.

use std::fmt::{self, Debug};

use serde::{Deserialize, Serialize};

use super::{Id, Index, LinkKind, World};

/// The shape of the network, which decides how a process addresses the others.
///
/// The trait is sealed: [`Ring`], [`Complete`] and [`Graph`] implement it.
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

/// Each process knows the ids of its [neighbours](crate::Context::neighbours), and sends only to
/// them. The scenario gives a [`shape`](crate::Scenario::shape) or the
/// [`links`](crate::Scenario::links); without either, the ids form a ring.
#[derive(Debug)]
#[non_exhaustive]
pub struct Graph;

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

/// The way that a message takes: the process at the other end, and the receiver's port. Except on
/// a ring, everything arrives on the left port, which stands for the one inbox.
#[derive(Clone, Copy)]
pub struct Route {
    pub(crate) peer: Index,
    pub(crate) port: Port,
}

/// The sealed half of [`Topology`].
pub trait Wiring<Address> {
    #[doc(hidden)]
    const KIND: LinkKind;

    /// Where a message from `from` arrives.
    #[doc(hidden)]
    fn route(world: &World, from: Index, to: Address) -> Route;

    /// What the receiver is told of the sender.
    #[doc(hidden)]
    fn address(world: &World, from: Route) -> Address;
}

impl Topology for Ring {
    type Address = Port;
}

impl Wiring<Port> for Ring {
    const KIND: LinkKind = LinkKind::Ring;

    #[inline]
    fn route(world: &World, from: Index, to: Port) -> Route {
        let neighbour = match to {
            Port::Left => world.left_of(from),
            Port::Right => world.right_of(from),
        };
        Route { peer: neighbour, port: to.opposite() }
    }

    #[inline]
    fn address(_: &World, from: Route) -> Port {
        from.port
    }
}

impl Topology for Complete {
    type Address = Id;
}

impl Wiring<Id> for Complete {
    const KIND: LinkKind = LinkKind::Complete;

    #[inline]
    #[track_caller]
    fn route(world: &World, _: Index, to: Id) -> Route {
        Route { peer: world.index_of_member(to), port: Port::Left }
    }

    #[inline]
    fn address(world: &World, from: Route) -> Id {
        world.id(from.peer)
    }
}

impl Topology for Graph {
    type Address = Id;
}

impl Wiring<Id> for Graph {
    const KIND: LinkKind = LinkKind::Graph;

    #[inline]
    #[track_caller]
    fn route(world: &World, from: Index, to: Id) -> Route {
        match world.graph().neighbour(from, to) {
            Some(to) => Route { peer: to, port: Port::Left },
            None => panic!("{} has no link to {to}", world.id(from)),
        }
    }

    #[inline]
    fn address(world: &World, from: Route) -> Id {
        world.id(from.peer)
    }
}
