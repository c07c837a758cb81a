//! What a job needs besides its closure, and how slots are pinned for its run.

use crate::slot_map::Reach;
use crate::{Handle, Pinned};

/// Slots or results that become one argument of a job. A builder takes only needs that outlive its `'env`.
pub trait Need: Send {
    type Pins<'a>;
    type Ref<'a>;

    /// `None` rejects the job.
    fn pin(&mut self) -> Option<Self::Pins<'_>>;

    fn lend<'a>(pins: &'a mut Self::Pins<'_>) -> Self::Ref<'a>;
}

/// A tuple of up to five needs, which can take another.
pub trait Append<Next> {
    type Longer;

    fn append(self, next: Next) -> Self::Longer;
}

macro_rules! append {
    ($($Need:ident $need:ident)*) => {
        impl<$($Need,)* Next> Append<Next> for ($($Need,)*) {
            type Longer = ($($Need,)* Next,);

            #[inline]
            fn append(self, next: Next) -> Self::Longer {
                let ($($need,)*) = self;
                ($($need,)* next,)
            }
        }
    };
}

append!();
append!(A a);
append!(A a B b);
append!(A a B b C c);
append!(A a B b C c D d);
append!(A a B b C c D d E e);

#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct One<M: Reach>(pub(crate) M, pub(crate) Handle<M::Value>);

impl<M: Reach> Need for One<M> {
    type Pins<'a> = Pinned<'a, M::Value>;
    type Ref<'a> = &'a M::Value;

    #[inline]
    fn pin(&mut self) -> Option<Self::Pins<'_>> {
        self.0.pin(self.1)
    }

    #[inline]
    fn lend<'a>(pin: &'a mut Self::Pins<'_>) -> Self::Ref<'a> {
        pin
    }
}

#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct Many<M: Reach, const COUNT: usize>(
    pub(crate) M,
    pub(crate) [Option<Handle<M::Value>>; COUNT],
);

impl<M: Reach, const COUNT: usize> Need for Many<M, COUNT> {
    type Pins<'a> = [Option<Pinned<'a, M::Value>>; COUNT];
    type Ref<'a> = [Option<&'a M::Value>; COUNT];

    fn pin(&mut self) -> Option<Self::Pins<'_>> {
        let mut pins = [const { None }; COUNT];
        for (pin, handle) in pins.iter_mut().zip(self.1) {
            if let Some(handle) = handle {
                *pin = Some(self.0.pin(handle)?);
            }
        }
        Some(pins)
    }

    fn lend<'a>(pins: &'a mut Self::Pins<'_>) -> Self::Ref<'a> {
        pins.each_ref().map(Option::as_deref)
    }
}

/// Gives a builder, a `draft` and its `needs`, its `with`, `with_many` and `spawn`. Each number of
/// needs has its own `spawn`, so that a closure's arguments need no types. The builder's module has
/// a function `reach`, which makes a `$Reach`.
macro_rules! needs {
    ($Builder:ident, $Reach:ident, $submit:ident, $(#[$doc:meta])* fn spawn<$($R:ident)?>(..) -> $Spawned:ty) => {
        needs!(@spawn [$(#[$doc])*] [$Builder $Reach $submit ($($R)?) $Spawned]);
        needs!(@with [] [$Builder $Reach $submit ($($R)?) $Spawned] [] A a B b C c D d E e G g);
    };
    (@spawn [$($attribute:tt)*] [$Builder:ident $Reach:ident $submit:ident ($($R:ident)?) $Spawned:ty] $($Need:ident $need:ident)*) => {
        impl<'env, $($Need: Need),*> $Builder<'_, 'env, ($($Need,)*)> {
            $($attribute)*
            #[inline]
            pub fn spawn<$($R: Send + 'static,)? F>(self, work: F) -> Result<$Spawned, SpawnError>
            where
                F: for<'p> FnOnce(&'p Context<'p>, $($Need::Ref<'p>),*) $(-> $R)? + Send + 'env,
            {
                let ($(mut $need,)*) = self.needs;
                let body = move |context: &Context<'_>| {
                    $(let mut $need = $need.pin()?;)*
                    Some(work(context, $($Need::lend(&mut $need)),*))
                };
                // SAFETY: the closure and each need outlive `'env`, and a result borrows nothing.
                unsafe { $submit(self.draft, body) }
            }
        }
    };
    (@with $attributes:tt $builder:tt $done:tt) => {};
    (@with [$($attribute:tt)*] [$Builder:ident $Reach:ident $($rest:tt)*] [$($Need:ident $need:ident)*] $Next:ident $next:ident $($later:ident)*) => {
        impl<'a, 'env, $($Need),*> $Builder<'a, 'env, ($($Need,)*)> {
            /// Pins a slot for the length of the run, and passes the closure a `&V`. If the handle
            /// is stale by then, the job is rejected.
            $($attribute)*
            #[inline]
            pub fn with<V: Send + Sync + 'static>(
                mut self,
                map: &$crate::SlotMap<V>,
                handle: $crate::Handle<V>,
            ) -> $Builder<'a, 'env, ($($Need,)* $crate::needs::One<$Reach<V>>,)> {
                let ($($need,)*) = self.needs;
                let $next = $crate::needs::One(reach(&mut self.draft, map, Some(handle)), handle);
                $Builder { draft: self.draft, needs: ($($need,)* $next,) }
            }

            /// Pins several slots of one map, and passes the closure a `[Option<&V>; COUNT]` that is
            /// `None` where `handles` is. If a handle is stale by then, the job is rejected.
            $($attribute)*
            #[inline]
            pub fn with_many<V: Send + Sync + 'static, const COUNT: usize>(
                mut self,
                map: &$crate::SlotMap<V>,
                handles: [Option<$crate::Handle<V>>; COUNT],
            ) -> $Builder<'a, 'env, ($($Need,)* $crate::needs::Many<$Reach<V>, COUNT>,)> {
                let ($($need,)*) = self.needs;
                let near = handles.iter().find_map(|handle| *handle);
                let $next = $crate::needs::Many(reach(&mut self.draft, map, near), handles);
                $Builder { draft: self.draft, needs: ($($need,)* $next,) }
            }
        }
        needs!(@spawn [
            /// Spawns as with no slots. After the context, the closure takes one argument for each
            /// call of `with` or its like, of which there may be six.
            ///
            /// # Errors
            /// As with no slots.
            $($attribute)*
        ] [$Builder $Reach $($rest)*] $($Need $need)* $Next $next);
        needs!(@with [#[doc(hidden)]] [$Builder $Reach $($rest)*] [$($Need $need)* $Next $next] $($later)*);
    };
}
pub(crate) use needs;
