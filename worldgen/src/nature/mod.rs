//! What grows where. The terrain and real elevation data share these rules, so saved worlds of both
//! depend on them.

pub(crate) mod plots;
pub(crate) mod site;
pub(crate) mod species;
