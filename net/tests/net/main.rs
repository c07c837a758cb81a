//! Servers and their clients: on a simulated link, and over QUIC on loopback.

mod convergence;
mod edits;
mod fuzz;
mod guards;
mod quic;
mod rig;
mod traffic;
mod view;
