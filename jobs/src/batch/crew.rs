//! The jobs that run a batch's members.
//!
//! A crew has a fixed number of *posts*, each with a queue. A *hand* is a job that holds a post. It
//! alone pushes to that queue, and gives up the post only once the queue is empty, so every ready
//! member has a hand in the group: waiting for the group is waiting for the batch.

use std::any::Any;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::plan::{Graph, Plan};
use crate::observe::is_observed;
use crate::sched::{HAUL, Phase, Signal, drop_quietly, message_of};
use crate::store::Queue;
use crate::sync::{
    AcqRel, Acquire, AtomicU32, AtomicU64, Relaxed, Release, SeqCst, fence, lock, pause,
};
use crate::{Context, Group, JobBuilder};

/// Looks for ready members before giving up a post: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 24 };

#[derive(Default)]
pub(super) struct Crew {
    queues: Vec<Queue>,
    /// A bit for each post that no hand holds.
    vacant: CachePadded<AtomicU64>,
    /// At least the members that have not ended: a hand reports when it runs out of work.
    pub unended: CachePadded<AtomicU32>,
}

impl Crew {
    /// Leaves all posts vacant but the first.
    pub fn reset(&mut self, threads: usize) {
        let posts = threads.min(u64::BITS as usize);
        self.queues.resize_with(posts, Queue::default);
        self.vacant.store(u64::MAX >> (u64::BITS as usize - posts) & !1, Relaxed);
    }

    #[inline]
    pub fn first_queue(&self) -> &Queue {
        &self.queues[0]
    }

    fn has_ready(&self) -> bool {
        self.queues.iter().any(|queue| queue.len() > 0)
    }

    /// Takes `post` if it is vacant.
    fn occupy(&self, post: u32) -> bool {
        // Acquire: pairs with `vacate`, so the queue has one producer at a time.
        self.vacant.fetch_and(!(1 << post), Acquire) >> post & 1 != 0
    }

    fn vacate(&self, post: u32) {
        self.vacant.fetch_or(1 << post, Release);
    }
}

/// Dropped without having run, it cancels the members in its queue.
pub(super) struct Hand {
    plan: Arc<Plan>,
    group: Group,
    post: Option<u32>,
}

/// Members that a hand has ended and not yet reported, by how they ended.
type Tally = [u32; 8];

impl Hand {
    /// Spawns `job`, which must not fail to, as the holder of `post`.
    pub fn hire(job: JobBuilder<'_, '_>, plan: &Arc<Plan>, group: &Group, post: u32) {
        let mut hand = Self { plan: plan.clone(), group: group.clone(), post: Some(post) };
        _ = job.spawn(move |context| hand.work(Some(context)));
    }

    /// Passes `post` to a new hand, with `member` put back in its queue. If the table is full this
    /// does nothing, and the crew stays as it is.
    #[inline(never)]
    fn pass(&self, post: u32, member: Option<u32>) -> bool {
        let job = self.group.job(self.plan.name).priority(self.plan.priority);
        let has_record = job.check().is_ok();
        if has_record {
            self.plan.crew.queues[post as usize].push(member.map(u64::from).as_slice());
            Self::hire(job, &self.plan, &self.group, post);
        }
        has_record
    }

    /// Hires another hand if there is a post and work for it. It follows each push and each steal.
    #[inline]
    fn recruit(&self) {
        let crew = &self.plan.crew;
        // Pairs with the fence in `refill`: this sees the vacancy, or the leaver sees the push.
        fence(SeqCst);
        let vacant = crew.vacant.load(Relaxed);
        let post = vacant.trailing_zeros();
        if vacant != 0 && crew.has_ready() && crew.occupy(post) && !self.pass(post, None) {
            crew.vacate(post);
        }
    }

    fn work(&mut self, context: Option<&Context<'_>>) {
        let Some(post) = self.post.take() else { return };
        let (plan, mut tally) = (&*self.plan, Tally::default());
        let (queue, signal) =
            (&plan.crew.queues[post as usize], &self.group.spawner().scheduler().signal);
        let (graph, mut next, mut pushed) = (plan.graph(), None, true);
        loop {
            let Some(member) = next.take().or_else(|| queue.pop().map(|member| member as u32))
            else {
                self.report(&mut tally);
                if !self.refill(post, context.is_some()) {
                    return;
                }
                pushed = true;
                continue;
            };
            let flags = signal.flags();
            let live =
                flags & Signal::CLOSED == 0 && self.group.cancellations() == plan.cancellations;
            let context = context.filter(|_| live);
            if let Some(context) = context {
                if context.is_free && Signal::outranks(flags, plan.priority as usize) {
                    // Steps aside, so that the worker can take more urgent work.
                    if self.pass(post, Some(member)) {
                        return self.report(&mut tally);
                    }
                } else if std::mem::take(&mut pushed) {
                    self.recruit();
                }
            }
            let end = self.perform(graph, member, context, flags);
            tally[end as usize] += 1;
            // Members run roughly in the order they were added, in which few have to watch twice.
            graph.end(member, end, |ready| {
                let goes_on = ready == member + 1 || next.is_none() && queue.len() == 0;
                if let Some(queued) = if goes_on { next.replace(ready) } else { Some(ready) } {
                    queue.push(&[queued.into()]);
                    pushed = true;
                }
            });
        }
    }

    #[inline]
    fn perform(
        &self,
        graph: Graph<'_>,
        member: u32,
        context: Option<&Context<'_>>,
        flags: u32,
    ) -> Phase {
        // SAFETY: a member becomes ready once, and whoever readies or dequeues it comes here once.
        let consume = move |graph: Graph<'_>, context| unsafe { graph.consume(member, context) };
        let run = move |graph, context| {
            consume(graph, context).unwrap_or_else(|panic| self.note_panic(member, panic))
        };
        let doomed = graph.is_doomed(member);
        match context {
            Some(_) if !doomed && !is_observed(flags) => run(graph, context),
            Some(Context { seat, .. }) if !doomed => {
                seat.observe(flags, graph.name_of(member), move || run(self.plan.graph(), context))
            }
            _ => {
                _ = consume(graph, None).map_err(drop_quietly);
                if doomed { Phase::Skipped } else { Phase::Cancelled }
            }
        }
    }

    #[cold]
    fn note_panic(&self, member: u32, panic: Box<dyn Any + Send>) -> Phase {
        self.plan.keep_message(member, message_of(&*panic));
        drop_quietly(self.group.keep_first(panic));
        Phase::Panicked
    }

    fn report(&self, tally: &mut Tally) {
        let seat = self.group.spawner().scheduler().seat();
        for (phase, count) in (0..).zip(std::mem::take(tally)).filter(|(_, count)| *count > 0) {
            seat.count(Phase::from_bits(phase), count.into());
            // AcqRel: the last to report sees that every pin is gone.
            if self.plan.crew.unended.fetch_sub(count, AcqRel) == count {
                lock(&self.plan.maps).clear();
            }
        }
    }

    /// Steals members into the empty queue of `post`, or else gives up the post.
    #[inline(never)]
    fn refill(&self, post: u32, may_steal: bool) -> bool {
        let crew = &self.plan.crew;
        let (before, after) = crew.queues.split_at(post as usize);
        let mut haul = [0; 4 * HAUL];
        for spin in 0..=if may_steal { SPINS } else { 0 } {
            for queue in after[1..].iter().chain(before).filter(|_| may_steal) {
                let taken = queue.take(2, &mut haul);
                if !taken.is_empty() {
                    after[0].push(taken);
                    return true;
                }
            }
            if crew.unended.load(Relaxed) == 0 {
                return false;
            }
            (0..spin).for_each(|_| pause());
        }
        crew.vacate(post);
        fence(SeqCst);
        may_steal && crew.has_ready() && crew.occupy(post)
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.work(None);
    }
}
