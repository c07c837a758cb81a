//! The slots that a job needs, and how they are pinned for its run.

use crate::slot_map::Tether;
use crate::{Handle, Pinned, SlotMap};

/// Slots that are pinned together and become one argument of a job.
pub trait Need: Send + 'static {
    type Pins<'a>;
    type Ref<'a>;

    /// `None` if a handle is stale.
    fn pin(&self) -> Option<Self::Pins<'_>>;

    fn lend<'a>(pins: &'a Self::Pins<'_>) -> Self::Ref<'a>;
}

pub struct One<V>(Tether<V>, Handle<V>);

impl<V> One<V> {
    #[inline]
    pub(crate) fn new(map: &SlotMap<V>, handle: Handle<V>) -> Self {
        Self(map.tether(Some(handle)), handle)
    }
}

impl<V: Send + Sync + 'static> Need for One<V> {
    type Pins<'a> = Pinned<'a, V>;
    type Ref<'a> = &'a V;

    #[inline]
    fn pin(&self) -> Option<Pinned<'_, V>> {
        self.0.pin(self.1)
    }

    #[inline]
    fn lend<'a>(pin: &'a Pinned<'_, V>) -> &'a V {
        pin
    }
}

pub struct Many<V, const COUNT: usize>(Tether<V>, [Option<Handle<V>>; COUNT]);

impl<V, const COUNT: usize> Many<V, COUNT> {
    #[inline]
    pub(crate) fn new(map: &SlotMap<V>, handles: [Option<Handle<V>>; COUNT]) -> Self {
        Self(map.tether(handles.iter().find_map(|handle| *handle)), handles)
    }
}

impl<V: Send + Sync + 'static, const COUNT: usize> Need for Many<V, COUNT> {
    type Pins<'a> = [Option<Pinned<'a, V>>; COUNT];
    type Ref<'a> = [Option<&'a V>; COUNT];

    fn pin(&self) -> Option<Self::Pins<'_>> {
        let mut pins = [const { None }; COUNT];
        for (pin, handle) in pins.iter_mut().zip(self.1) {
            if let Some(handle) = handle {
                *pin = Some(self.0.pin(handle)?);
            }
        }
        Some(pins)
    }

    fn lend<'a>(pins: &'a Self::Pins<'_>) -> Self::Ref<'a> {
        pins.each_ref().map(Option::as_deref)
    }
}
