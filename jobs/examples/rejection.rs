//! Rejects 1,000 jobs, spread over a map of as many slots as the argument says, so that callgrind can
//! count the instructions in `reject`. `docs/jobs.md` has the command.

use std::error::Error;
use std::sync::mpsc;

use farvox_jobs::{Handle, Outcome, Pool, SlotMap};

const JOBS: usize = 1000;

#[inline(never)]
fn reject(pool: &Pool, map: &SlotMap<usize>, stale: &[Handle<usize>]) -> usize {
    let jobs =
        stale.iter().flat_map(|&handle| pool.job("stale").with(map, handle).spawn(|_, _| ()));
    jobs.filter(|job| job.wait() == Outcome::Rejected).count()
}

fn main() -> Result<(), Box<dyn Error>> {
    let slots =
        std::env::args().nth(1).and_then(|text| text.parse().ok()).filter(|&slots| slots >= JOBS);
    let slots = slots.ok_or("give the number of slots, at least 1000")?;
    let map = SlotMap::new();
    let handles = (0..slots).map(|value| map.insert(value)).collect::<Result<Vec<_>, _>>()?;
    let stale: Vec<_> = handles.into_iter().step_by(slots / JOBS).take(JOBS).collect();
    stale.iter().for_each(|&handle| _ = map.remove(handle));

    // The worker is kept busy, so that this thread does all the work and the count is exact.
    let pool = Pool::builder().workers(1).build()?;
    let (gate, blocked) = mpsc::sync_channel(0);
    pool.job("gate").spawn(move |_| blocked.iter().count())?;
    gate.send(())?;
    println!("{} of {slots} slots rejected a job", reject(&pool, &map, &stale));
    Ok(())
}
