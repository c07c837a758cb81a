//! The C++ peers, through `peers.cpp`.

use std::ffi::c_void;

// The build script links the C++ into the library.
use farvox_benches as _;

use crate::graphs::Runner;

#[repr(C)]
struct Request {
    jobs: u32,
    starts: *const u32,
    edges: *const u32,
    work: *const c_void,
    has_body: *const bool,
}

unsafe extern "C" {
    fn peer_start(kind: u32, threads: u32) -> *mut c_void;
    fn peer_run(peer: *mut c_void, request: &Request, times: u64);
    fn peer_stop(peer: *mut c_void);
}

struct Peer(*mut c_void);

impl Drop for Peer {
    fn drop(&mut self) {
        // SAFETY: it came from `peer_start`, and is stopped once.
        unsafe { peer_stop(self.0) }
    }
}

/// `KIND` picks a case of the switch in `peer_start`.
pub fn start<const KIND: u32>(threads: usize) -> Runner {
    // SAFETY: it takes plain numbers.
    let peer = Peer(unsafe { peer_start(KIND, threads as u32) });
    Box::new(move |graph, work, times| {
        let has_body = work.has_body.as_ptr();
        let (peer, work) = (&peer, std::ptr::from_ref(work).cast());
        let (starts, edges) = (graph.starts.as_ptr(), graph.edges.as_ptr());
        // SAFETY: the peer is running, and the lists are as long as `jobs` and `starts` say.
        unsafe {
            peer_run(peer.0, &Request { jobs: graph.len(), starts, edges, work, has_body }, times)
        }
    })
}
