//! The ring of command buffers and fences.

use std::sync::Arc;

use ash::vk;

use crate::{
    error::{Error, Result},
    gpu::{Commands, Device, Owned},
};

struct Frame {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    finished: Owned<vk::Fence>,
    acquired: Owned<vk::Semaphore>,
}

pub(super) struct Frames {
    frames: Vec<Frame>,
    next: usize,
    /// A failed submission leaves its fence unsignalled for ever.
    failure: Option<Error>,
}

impl Frames {
    pub(super) fn new(device: &Arc<Device>, count: usize) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.info.queue_family);
        let fence = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the descriptions are valid, and the renderer waits for the device before it drops.
        let frame = |_| unsafe {
            let pool = Owned::new(device, device.create_command_pool(&pool, None))?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            Ok(Frame {
                commands: device.allocate_command_buffers(&one)?[0],
                pool,
                finished: Owned::new(device, device.create_fence(&fence, None))?,
                acquired: Owned::semaphore(device)?,
            })
        };
        Ok(Self { frames: (0..count).map(frame).collect::<Result<_>>()?, next: 0, failure: None })
    }

    /// Waits until the next frame can be recorded. Returns a semaphore for it to acquire an image with.
    pub(super) fn wait(&self, device: &Device) -> Result<vk::Semaphore> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let frame = &self.frames[self.next];
        // SAFETY: the fence is signalled, or has been submitted.
        unsafe { device.wait_for_fences(&[*frame.finished], true, u64::MAX) }?;
        Ok(*frame.acquired)
    }

    /// Records and submits a frame. If it has a `drawn` semaphore to signal, it first waits for the
    /// one that [`wait`](Self::wait) gave.
    pub(super) fn run(
        &mut self,
        device: &Device,
        drawn: Option<vk::Semaphore>,
        record: impl FnOnce(Commands) -> Result<()>,
    ) -> Result<()> {
        let acquired = self.wait(device)?;
        let frame = &self.frames[self.next];
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let [waits, signals] = [drawn.and(Some(acquired)), drawn].map(|semaphore| {
            let info = vk::SemaphoreSubmitInfo::default()
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
            semaphore.map(|semaphore| info.semaphore(semaphore))
        });
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(frame.commands)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(waits.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signals.as_slice());
        // SAFETY: the fence says that the device has finished with the pool, and the queue is locked.
        let record_and_submit = || unsafe {
            device.reset_command_pool(*frame.pool, Default::default())?;
            device.begin_command_buffer(frame.commands, &once)?;
            record(Commands::new(device, frame.commands))?;
            device.end_command_buffer(frame.commands)?;
            device.reset_fences(&[*frame.finished])?;
            Ok(device
                .with_queue(|queue| device.queue_submit2(queue, &[submit], *frame.finished))?)
        };
        self.failure = Some(Error::Interrupted);
        let result: Result<()> = record_and_submit();
        self.failure = result.clone().err();
        self.next = (self.next + 1) % self.frames.len();
        result
    }
}

#[test]
fn no_frame_follows_one_that_panicked() {
    let gpu = crate::Gpu::builder().build().unwrap();
    let mut frames = Frames::new(&gpu.device, 2).unwrap();
    let panics = || frames.run(&gpu.device, None, |_| panic!("an overlay with a bug"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).is_err());
    assert_eq!(frames.run(&gpu.device, None, |_| Ok(())), Err(Error::Interrupted));
}
