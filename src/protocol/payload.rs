//! Messages and the names of timers, with their types erased.
//!
//! Values of up to two words are stored in place, so most messages need no allocation.

use std::any::Any;
use std::fmt::{self, Debug};

use smallbox::space::S2;
use smallbox::{SmallBox, smallbox};

use super::{Id, Message};

const IS_OURS: &str = "a protocol is given only what it has made itself, and only once";

/// A [`Message`] of any type.
pub(crate) struct Payload(SmallBox<dyn AnyMessage, S2>);

pub(crate) trait AnyMessage: Any + Send {
    fn kind(&self) -> &'static str;
    fn phase(&self) -> Option<u32>;
    fn origin(&self) -> Option<Id>;
    fn text(&self) -> String;
    fn copy(&self) -> Payload;
    /// Moves the message to a new payload. Unlike `copy`, it runs none of the protocol's code.
    fn take_out(&mut self) -> Payload;
}

/// An option, so that the receiver can take the message out.
impl<M: Message> AnyMessage for Option<M> {
    fn kind(&self) -> &'static str {
        self.as_ref().expect(IS_OURS).kind()
    }

    fn phase(&self) -> Option<u32> {
        self.as_ref()?.phase()
    }

    fn origin(&self) -> Option<Id> {
        self.as_ref()?.origin()
    }

    fn text(&self) -> String {
        format!("{:?}", self.as_ref().expect(IS_OURS))
    }

    fn copy(&self) -> Payload {
        Payload(smallbox!(self.clone()))
    }

    fn take_out(&mut self) -> Payload {
        Payload(smallbox!(self.take()))
    }
}

impl Payload {
    #[inline]
    pub(crate) fn new<M: Message>(message: M) -> Self {
        Self(smallbox!(Some(message)))
    }

    pub(crate) fn take_out(&mut self) -> Self {
        self.0.take_out()
    }

    pub(crate) fn get<M: Message>(&self) -> &M {
        (&*self.0 as &dyn Any).downcast_ref().and_then(Option::as_ref).expect(IS_OURS)
    }

    #[inline]
    pub(crate) fn open<M: Message>(&mut self) -> Opened<'_, M> {
        Opened((&mut *self.0 as &mut dyn Any).downcast_mut().expect(IS_OURS))
    }
}

/// A message that has its type back, and is still in its packet.
pub(crate) struct Opened<'p, M>(&'p mut Option<M>);

impl<M> Opened<'_, M> {
    #[inline]
    pub(crate) fn get(&self) -> &M {
        self.0.as_ref().expect(IS_OURS)
    }

    #[inline]
    pub(crate) fn take(self) -> M {
        self.0.take().expect(IS_OURS)
    }
}

impl std::ops::Deref for Payload {
    type Target = dyn AnyMessage;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Clone for Payload {
    fn clone(&self) -> Self {
        self.0.copy()
    }
}

/// A [`Timer`](super::Protocol::Timer) of any type.
pub(crate) struct TimerName(SmallBox<dyn AnyTimer, S2>);

trait AnyTimer: Any + Debug + Send {
    fn equals(&self, other: &dyn Any) -> bool;
    fn copy(&self) -> TimerName;
}

impl<T: Clone + Debug + Eq + Send + 'static> AnyTimer for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn copy(&self) -> TimerName {
        TimerName::new(self.clone())
    }
}

impl TimerName {
    #[inline]
    pub(crate) fn new<T: Clone + Debug + Eq + Send + 'static>(timer: T) -> Self {
        Self(smallbox!(timer))
    }

    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        (&*self.0 as &dyn Any).downcast_ref().expect(IS_OURS)
    }
}

impl Clone for TimerName {
    fn clone(&self) -> Self {
        (*self.0).copy()
    }
}

impl PartialEq for TimerName {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Debug for TimerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (*self.0).fmt(f)
    }
}
