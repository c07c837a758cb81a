//! The hash table in which shaders find light by its place. It uses open addressing, as `voxel_light.glsl` and `light.wgsl` expect.

use bytemuck::{Pod, Zeroable};
use farvox::{LightChange, NodePos};
use farvox_shaders::constants::{KEY_NODE, KEY_SKY};
use glam::IVec3;

/// What a change is for, and the bytes and the base that it brings. One that frees has no bytes.
pub fn light_parts(change: &LightChange) -> Option<(LightKey, &[u8], i32)> {
    let key = |kind: u32, node: &NodePos| LightKey {
        coords: node.coords(),
        kind: kind + u32::from(node.level().index()),
    };
    Some(match change {
        LightChange::Node(node, light) => {
            (key(KEY_NODE, node), bytemuck::cast_slice(light.words()), 0)
        }
        LightChange::Sky(node, sky) => {
            (key(KEY_SKY, node), bytemuck::cast_slice(sky.words()), sky.base())
        }
        LightChange::FreeNode(node) => (key(KEY_NODE, node), &[], 0),
        LightChange::FreeSky(node) => (key(KEY_SKY, node), &[], 0),
        _ => return None,
    })
}

/// The place of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct LightKey {
    coords: IVec3,
    /// `KEY_NODE` or `KEY_SKY`, plus the level. An empty slot has 0.
    kind: u32,
}

/// A place, and where its light is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LightSlot {
    key: LightKey,
    address: u64,
    base: i32,
    padding: u32,
}

/// The slots, as a shader gets them.
pub struct LightTable {
    /// A power of two of them, of which at most half are in use.
    pub slots: Vec<LightSlot>,
    used: usize,
    /// The slots that have changed, some more than once.
    pub changed: Vec<usize>,
}

impl Default for LightTable {
    fn default() -> Self {
        Self { slots: vec![LightSlot::zeroed(); 16], used: 0, changed: Vec::new() }
    }
}

impl LightTable {
    fn wrap(&self, index: usize) -> usize {
        index & (self.slots.len() - 1)
    }

    fn home(&self, LightKey { coords, kind }: LightKey) -> usize {
        let parts = coords.as_uvec3().wrapping_mul([0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D].into());
        let hash =
            parts.to_array().into_iter().fold(kind, u32::wrapping_add).wrapping_mul(0x2C1B_3C6D);
        self.wrap((hash ^ hash >> 16) as usize)
    }

    /// The slot that has `key`, or the empty one where it would go.
    fn find(&self, key: LightKey) -> usize {
        let mut index = self.home(key);
        while self.slots[index].key.kind != 0 && self.slots[index].key != key {
            index = self.wrap(index + 1);
        }
        index
    }

    fn write(&mut self, index: usize, slot: LightSlot) {
        self.slots[index] = slot;
        self.changed.push(index);
    }

    /// `base` is that of sky heights.
    pub fn insert(&mut self, key: LightKey, address: u64, base: i32) {
        if 2 * (self.used + 1) > self.slots.len() {
            let larger = vec![LightSlot::zeroed(); 4 * self.slots.len()];
            for slot in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|it| it.key.kind != 0)
            {
                self.write(self.find(slot.key), slot);
            }
        }
        let index = self.find(key);
        self.used += usize::from(self.slots[index].key.kind == 0);
        self.write(index, LightSlot { key, address, base, padding: 0 });
    }

    /// Moves later slots back into the gap, so that no search ends early at it.
    pub fn remove(&mut self, key: LightKey) {
        let mut gap = self.find(key);
        if self.slots[gap].key.kind == 0 {
            return;
        }
        let mut next = self.wrap(gap + 1);
        while self.slots[next].key.kind != 0 {
            let from_home = self.wrap(next.wrapping_sub(self.home(self.slots[next].key)));
            if from_home >= self.wrap(next.wrapping_sub(gap)) {
                self.write(gap, self.slots[next]);
                gap = next;
            }
            next = self.wrap(next + 1);
        }
        self.write(gap, LightSlot::zeroed());
        self.used -= 1;
    }
}

#[test]
fn a_copy_that_takes_only_the_changed_slots_finds_what_a_map_does() {
    let (mut rng, mut model) = (fastrand::Rng::with_seed(1), std::collections::HashMap::new());
    let (mut table, mut copy) = (LightTable::default(), LightTable::default());
    let key = |n: i32| LightKey {
        coords: IVec3::new(n % 7 - 3, n / 7 % 3, n / 42),
        kind: 1 + n as u32 / 21 % 2,
    };
    for round in 1..3000 {
        let chosen = key(rng.i32(0..130));
        if rng.u8(..5) < 3 {
            table.insert(chosen, round, 0);
            model.insert(chosen, round);
        } else {
            table.remove(chosen);
            model.remove(&chosen);
        }
        if copy.slots.len() != table.slots.len() {
            copy.slots.clone_from(&table.slots);
        }
        table.changed.drain(..).for_each(|index| copy.slots[index] = table.slots[index]);
        for key in (0..130).map(key) {
            assert_eq!(copy.slots[copy.find(key)].address, model.get(&key).copied().unwrap_or(0));
        }
    }
}
