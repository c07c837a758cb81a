//! The jobs that run a batch's members. A *hand* is a job that holds one post of the crew.

mod sweep;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::pace::Pace;
use super::plan::Plan;
use super::stint::Stint;
use super::strand::{Place, RAN, Verdict};
use crate::observe::is_observed;
use crate::sched::{Id, Origin, Phase, Signal, drop_quietly, message_of};
use crate::store::Queue;
use crate::sync::{AcqRel, Acquire, Relaxed, lock, pause};
use crate::{Context, Group, JobBuilder};

/// The most members between two fences.
const STINT: u32 = 1024;

/// Pauses that let another core's stores arrive: about a microsecond.
const SETTLING: u32 = if cfg!(test) { 0 } else { 12 };

/// The most parkings that share one such wait.
const DOUBTS: usize = 16;

/// Dropped without having run, it cancels the members that it would have run.
pub(super) struct Hand {
    plan: Arc<Plan>,
    group: Group,
    /// The job that it is.
    id: Id,
    post: Option<u32>,
}

impl Hand {
    /// Spawns `job`, which must not fail to, as the holder of `post`.
    pub fn hire(job: JobBuilder<'_, '_>, plan: &Arc<Plan>, group: &Group, post: u32) {
        let id = job.check().expect("the caller has checked");
        plan.ending.add_runner(group.spawner().scheduler(), id);
        let mut hand = Self { plan: plan.clone(), group: group.clone(), id, post: Some(post) };
        _ = job.flagged(Origin::RUNNER).spawn(move |context| hand.work(Some(context)));
    }

    fn work(&mut self, context: Option<&Context<'_>>) {
        let Some(post) = self.post.take() else { return };
        let mut shift = Shift {
            hand: self,
            plan: &self.plan,
            context,
            post,
            queue: &self.plan.crew.queues[post as usize],
            next: None,
            has_pushed: true,
            pace: Pace::default(),
            doubts: SmallVec::new(),
            tally: [0; 8],
            // An empty batch has no member to show that its dependency failed.
            has_failed: context.is_none() && self.plan.tape.len() == 0,
        };
        while let Some(strand) = shift.find() {
            // SAFETY: a strand is dealt once, and is queued again only by its holder.
            if !unsafe { shift.advance(strand) } {
                break;
            }
        }
        shift.report();
        let seat = self.group.spawner().scheduler().seat();
        self.plan.ending.remove_runner(&seat, self.id, shift.has_failed);
    }

    /// Passes `post` to a new hand, after calling `prepare`. If the table is full this does neither.
    #[inline(never)]
    fn pass(&self, post: u32, prepare: impl FnOnce()) -> bool {
        // Whoever waits for this runner waits for the whole batch.
        let job =
            self.group.job(self.plan.name).priority(self.plan.priority).flagged(Origin::JOINED);
        let has_record = job.check().is_ok();
        if has_record {
            prepare();
            Self::hire(job, &self.plan, &self.group, post);
        }
        has_record
    }

    #[cold]
    fn note_panic(&self, member: u32, panic: Box<dyn Any + Send>) -> Phase {
        lock(&self.plan.messages).insert(member, message_of(&*panic));
        drop_quietly(self.group.keep_first(panic));
        Phase::Panicked
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.work(None);
    }
}

/// A hand at work.
struct Shift<'a> {
    hand: &'a Hand,
    plan: &'a Plan,
    context: Option<&'a Context<'a>>,
    post: u32,
    queue: &'a Queue,
    /// A strand that skips the queue.
    next: Option<u32>,
    /// The queue has grown since the crew last had the chance to.
    has_pushed: bool,
    pace: Pace,
    /// Members inside strands that this hand has just parked behind.
    doubts: SmallVec<[u32; DOUBTS]>,
    /// Members that have ended and are not yet reported, by how they ended.
    tally: [u32; 8],
    /// A member that it has reported did not run to its end.
    has_failed: bool,
}

impl Shift<'_> {
    /// Takes hold of a strand, or gives up the post.
    #[inline]
    fn find(&mut self) -> Option<u32> {
        loop {
            let found = self.next.take().or_else(|| self.queue.pop().map(|strand| strand as u32));
            if found.is_some() || !self.refill() {
                return found;
            }
        }
    }

    #[inline(never)]
    fn refill(&mut self) -> bool {
        let (crew, post, may_steal) = (&self.plan.crew, self.post, self.context.is_some());
        self.has_pushed = true;
        if may_steal && self.pace.is_in_the_way(crew, post) {
            self.settle_doubts();
            if self.queue.len() > 0 {
                return true;
            }
            if self.stand_back() {
                return false;
            }
        }
        let may_sweep = may_steal && self.pace.may_sweep();
        // What held up the last strands is likelier to be in another queue than among later ones.
        let is_ahead = self.pace.next_round(post) && may_steal;
        if is_ahead && crew.steal(post) {
            return true;
        }
        let flags = may_sweep.then(|| self.prepare_to_sweep());
        if let Some(mut strands) = crew.deal(self.pace.appetite()) {
            self.pace.was_dealt();
            if let Some(flags) = flags {
                // SAFETY: they have just been dealt to this hand.
                strands.start = unsafe { self.sweep(strands.clone(), flags) };
            }
            self.queue.extend(strands.map(u64::from));
            return true;
        }
        if !self.doubts.is_empty() {
            self.settle_doubts();
            return true;
        }
        self.report();
        if !may_steal {
            crew.vacate(post);
            return false;
        }
        self.stop_sweeps();
        let has_post = crew.linger(post);
        self.pace.start_clock(post);
        has_post
    }

    /// Leaves the work to the leader for a while. If the worker has other jobs of this band to run, it
    /// passes the post on to a hand that is queued behind them, and says so.
    fn stand_back(&mut self) -> bool {
        let (scheduler, band) =
            (self.hand.group.spawner().scheduler(), self.plan.priority as usize);
        let is_free = self.context.is_some_and(|context| context.is_free);
        let mut has_rival = false;
        self.pace.stand_back(&self.plan.crew, self.post, |has_rested| {
            let flags = scheduler.signal.flags();
            has_rival = is_free
                && has_rested
                && flags & 1 << band != 0
                && scheduler.marked(band, 0).any(|lane| lane.backlog(band) > 0);
            has_rival || Signal::outranks(flags, band)
        });
        has_rival && self.hand.pass(self.post, || scheduler.seat().gather(band))
    }

    /// Runs `index` until it ends or is parked. Says whether this hand still has its post.
    ///
    /// # Safety
    /// This hand holds the strand.
    #[inline]
    unsafe fn advance(&mut self, index: u32) -> bool {
        let (plan, group) = (self.plan, &self.hand.group);
        let (strand, last) = (&plan.tape.strands[index as usize], plan.tape.end_of_strand(index));
        // SAFETY: this hand holds it.
        let mut place = unsafe { strand.place(|place| *place) };
        while place.member < last {
            let member = place.member;
            let is_broken =
                member > strand.first && plan.ends[member as usize - 1].load(Relaxed) != RAN;
            let verdict = match is_broken {
                true => Verdict::Doomed,
                // SAFETY: a place that is short of its strand's end is at an entry.
                false => unsafe { plan.judge(&mut place) },
            };
            let is_doomed = match verdict {
                Verdict::Ready => false,
                Verdict::Doomed => true,
                Verdict::Behind(dependency) => {
                    // SAFETY: this hand holds it.
                    unsafe { self.park(index, place, dependency) };
                    return true;
                }
            };
            if !self.doubts.is_empty() {
                self.settle_doubts();
            }
            let flags = group.spawner().scheduler().signal.word().load(Acquire);
            let is_live = self.is_live(flags);
            let context = self.context.filter(|_| is_live && !is_doomed);
            if let Some(context) = context {
                if context.is_free && Signal::outranks(flags, plan.priority as usize)
                    // SAFETY: this hand holds the strand.
                    && unsafe { self.step_aside(index, &place) }
                {
                    return false;
                }
                if std::mem::take(&mut self.has_pushed) {
                    self.recruit();
                }
            }
            // SAFETY: this hand holds the strand, which ends at `last`.
            let end = unsafe { self.perform(&mut place, last, context, flags) };
            let end = if is_doomed { Phase::Skipped } else { end };
            self.publish(member..place.member, end, place.member == last);
        }
        true
    }

    /// Whether members may still start. The pool's `flags` were acquired.
    #[inline]
    fn is_live(&self, flags: u32) -> bool {
        flags & Signal::CLOSED == 0 && self.hand.group.cancellations() == self.plan.cancellations
    }

    /// Ends the `members` of a stint, the last as `end`. This hand `is_idle` if it holds no strand.
    #[inline]
    fn publish(&mut self, members: Range<u32>, end: Phase, is_idle: bool) {
        let (plan, count) = (self.plan, members.end - members.start);
        self.tally[Phase::Ran as usize] += count - 1;
        self.tally[end as usize] += 1;
        self.pace.count(&plan.crew, self.post, count);
        plan.end(members, end, |strand| self.take(strand, is_idle));
    }

    /// Passes the post on, so that the worker can take more urgent work. Says whether it could.
    ///
    /// # Safety
    /// This hand holds `strand`, and on success gives it up.
    #[cold]
    unsafe fn step_aside(&self, strand: u32, place: &Place) -> bool {
        self.hand.pass(self.post, || {
            // SAFETY: this hand holds it until the push.
            unsafe { self.plan.tape.strands[strand as usize].place(|kept| *kept = *place) };
            self.queue.push(&[strand.into()]);
        })
    }

    /// Runs a stint, or without a context drops one closure.
    ///
    /// # Safety
    /// This hand holds every strand from `place` up to the member `last`, which is further on. It has not
    /// begun any but the first.
    #[inline]
    unsafe fn perform(
        &self,
        place: &mut Place,
        last: u32,
        context: Option<&Context<'_>>,
        flags: u32,
    ) -> Phase {
        let (plan, member) = (self.plan, place.member);
        place.kind += u32::from(member == plan.tape.end_of_kind(place.kind));
        let (kind, words) = (&plan.tape.kinds[place.kind as usize], plan.tape.reel.start());
        let Some(context) = context else {
            // SAFETY: the entry is of this kind.
            _ = unsafe { (kind.run)(words, place, None) }.map_err(drop_quietly);
            return Phase::Cancelled;
        };
        let most = if is_observed(flags) { 1 } else { STINT };
        let stint = Stint {
            context,
            limit: last.min(plan.tape.end_of_kind(place.kind)).min(member.saturating_add(most)),
            ends: &plan.ends,
            watchers: &plan.watchers,
            signal: &context.seat.scheduler.signal,
            flags,
        };
        let mut run = || {
            // SAFETY: the limit is within those strands and the kind, and the plan is sealed.
            let end = unsafe { (kind.run)(words, place, Some(&stint)) };
            end.unwrap_or_else(|panic| self.hand.note_panic(place.member - 1, panic))
        };
        if is_observed(flags) { context.seat.observe(flags, kind.name, run) } else { run() }
    }

    /// Takes hold of a strand that was parked. If this hand `is_idle`, it may go straight on to it.
    fn take(&mut self, strand: u32, is_idle: bool) {
        if is_idle && self.next.is_none() && self.queue.len() == 0 {
            self.next = Some(strand);
        } else {
            self.queue.push(&[strand.into()]);
            self.has_pushed = true;
        }
    }

    /// # Safety
    /// This hand holds the strand.
    #[inline(never)]
    unsafe fn park(&mut self, strand: u32, place: Place, member: u32) {
        let plan = self.plan;
        self.pace.parked += 1;
        // SAFETY: the caller's promise is the same.
        let is_first = unsafe { plan.park(strand, place, member) };
        if plan.has_ended(member) {
            plan.release(member, |strand| self.take(strand, true));
        } else if is_first && plan.is_inside_a_strand(member) {
            self.doubts.push(member);
            if self.doubts.len() == DOUBTS {
                self.settle_doubts();
            }
        }
    }

    /// Within a stint an ender and a parker can miss each other. The fence after the stint puts that
    /// right, but the stint may take long; so the parker looks again, once the end must have arrived.
    #[cold]
    fn settle_doubts(&mut self) {
        let plan = self.plan;
        (0..SETTLING).for_each(|_| pause());
        while let Some(member) = self.doubts.pop() {
            if plan.has_ended(member) {
                plan.release(member, |strand| self.take(strand, false));
            }
        }
    }

    /// Hires up to two hands, if there are posts and a strand for each. They hire in turn, so the crew doubles.
    fn recruit(&self) {
        for hands in 1..=2 {
            let Some(post) = self.plan.crew.open_post(hands) else { return };
            if !self.hand.pass(post, || ()) {
                return self.plan.crew.vacate(post);
            }
        }
    }

    fn report(&mut self) {
        let seat = self.hand.group.spawner().scheduler().seat();
        let tally = std::mem::take(&mut self.tally);
        for (phase, count) in (0..).zip(tally).filter(|(_, count)| *count > 0) {
            seat.count(Phase::from_bits(phase), count.into());
            self.has_failed |= Phase::from_bits(phase) != Phase::Ran;
            // AcqRel: the last to report sees that every pin is gone.
            if self.plan.crew.unended.fetch_sub(count, AcqRel) == count {
                lock(&self.plan.maps).clear();
            }
        }
    }
}
