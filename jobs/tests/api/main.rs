//! The crate through its public interface.

use farvox_jobs::{Pool, SlotMap};

#[test]
fn a_job_gets_each_of_its_slots() {
    let pool = Pool::builder().workers(1).build().unwrap();
    let (a, b, c) = (SlotMap::new(), SlotMap::new(), SlotMap::new());
    let mut many = [None; 27];
    many[3] = Some(c.insert(4u64).unwrap());
    let job = pool.job("three").with(&a, a.insert(1u8).unwrap());
    let job = job.with(&b, b.insert("two".to_string()).unwrap()).with_many(&c, many);
    let job = job.spawn(|_, a, b, c| format!("{a} {} {:?}", b.len(), &c[2..4])).unwrap();
    while !job.is_finished() {}
    assert_eq!(job.join().unwrap(), "1 3 [None, Some(4)]");
}
