//! A server's ids of blocks and a client's, matched by name and state.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    edit::EditQueue,
    model::{BlockId, Error, Identity},
    save::{
        mirror::malformed,
        wire::{self, Reader, Writer},
    },
};

pub(super) struct Table {
    pub to_client: Vec<BlockId>,
    pub to_server: FxHashMap<BlockId, BlockId>,
    /// For each length of the server's table, a digest of that much of it and of the generator.
    digests: Vec<u64>,
}

impl Table {
    pub fn new(generator: &Identity) -> Self {
        let digests = vec![wire::digest(
            format!("{} {} {}", generator.name(), generator.version(), generator.seed()).as_bytes(),
        )];
        let to_server = [(BlockId::AIR, BlockId::AIR)].into_iter().collect();
        Self { to_client: vec![BlockId::AIR], to_server, digests }
    }

    /// Appends blocks of the server's. Those that the client lacks are added to its own table.
    pub fn extend(&mut self, packed: &[u8], queue: &EditQueue) -> Result<(), Error> {
        let bad = |problem| malformed("the table of blocks", problem);
        let blocks = wire::decode_blocks(packed).map_err(bad)?;
        let mut state = queue.state();
        for block in blocks {
            let last = self.digests[self.digests.len() - 1].to_le_bytes();
            self.digests.push(wire::digest(&[&last, block.state().as_bytes()].concat()));
            let id = match state.blocks.id_of(&block) {
                Some(id) => id,
                None => Arc::make_mut(&mut state.blocks).append(block)?,
            };
            if self.to_server.insert(id, BlockId::new(self.to_client.len() as u16)).is_some() {
                return Err(bad("has a block twice").into());
            }
            self.to_client.push(id);
        }
        Ok(())
    }

    /// A value for the cache, which says what its ids and its stamp mean.
    pub fn wrap(&self, stamp: u64, bytes: &[u8]) -> Vec<u8> {
        let (last, mut writer) = (self.digests.len() - 1, Writer::default());
        writer.number(last as u64).number(self.digests[last]).number(stamp).bytes(bytes);
        writer.0
    }

    /// The stamp and the bytes of a value from the cache, if its ids still mean the same.
    pub fn unwrap(&self, value: &[u8]) -> Option<(u64, Vec<u8>)> {
        let mut reader = Reader::new(value);
        let digest = *self.digests.get(reader.number::<usize>().ok()?)?;
        (reader.number() == Ok(digest))
            .then(|| Some((reader.number().ok()?, reader.rest().to_vec())))?
    }
}
