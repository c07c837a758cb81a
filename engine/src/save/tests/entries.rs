//! Entries that are altered, missing, out of date or forged.

use super::*;
use crate::save::format::{self, Catalogue, Head, IndexPos, Page};

/// A world after one commit and after a second, what it then holds, and nodes that it does not.
fn history() -> (Entries, Entries, Model, Vec<NodePos>) {
    let (storage, mut rng, mut model) = (MockStorage::default(), Rng::with_seed(1), Model::new());
    let archive = storage.open();
    save(&archive, change(&mut rng, &mut model, 16));
    let (old, mut changes) = (storage.entries(), change(&mut rng, &mut model, 8));
    let mut nodes: Vec<_> = model.keys().copied().collect();
    nodes.sort_by_key(|node| (node.coords().to_array(), node.level()));
    let mut blank: Vec<_> = nodes.iter().map(|node| node.offset(IVec3::Y * 4)).collect();
    for pair in nodes.chunks_exact(3) {
        model.insert(pair[0], record(&mut rng));
        model.remove(&pair[1]);
        changes.extend([(pair[0], Some(model[&pair[0]].clone())), (pair[1], None)]);
        blank.push(pair[1]);
    }
    save(&archive, changes);
    (old, storage.entries(), model, blank)
}

fn put(entries: &mut Entries, key: &[u8], value: Option<Vec<u8>>) {
    entries.remove(key);
    entries.extend(value.map(|value| (key.to_vec(), value)));
}

#[test]
fn one_bad_entry_is_always_found_and_costs_at_most_its_own_record() {
    let ((old, new, model, blank), mut rng) = (history(), Rng::with_seed(2));
    let records: Vec<_> = model.keys().map(|&node| IndexPos::of(node).key()).collect();
    let mut stale = 0;
    for (key, value) in &new {
        let mut flipped = value.clone();
        flipped[rng.usize(..value.len())] ^= 1 << rng.u8(..8);
        let misplaced = new.values().find(|other| *other != value).cloned();
        let mut faults = vec![None, Some(flipped), Some(Vec::new()), misplaced];
        faults.extend(old.get(key).filter(|old| *old != value).cloned().map(Some));
        stale += faults.len() - 4;
        for fault in faults {
            let mut entries = new.clone();
            put(&mut entries, key, fault);
            let archive = MockStorage::with(entries).open();
            let is_record = records.contains(key);
            assert_eq!(unreadable(&archive, &model, &blank), usize::from(is_record), "{key:?}");
            assert!(blank.iter().all(|&node| archive.read(node).is_ok()));
            assert_eq!(archive.verify().unwrap().len(), 1, "{key:?}");
            archive.repair_index().unwrap();
            assert_eq!(archive.verify().unwrap().len(), usize::from(is_record), "{key:?}");
        }
    }
    assert!(stale > 20);
}

#[test]
fn a_run_of_entries_from_an_earlier_time_never_gives_earlier_blocks() {
    let ((old, new, model, blank), mut rng) = (history(), Rng::with_seed(3));
    let (mut keys, mut refused) = (old.keys().chain(new.keys()).collect::<Vec<_>>(), 0);
    keys.sort();
    keys.dedup();
    for start in 0..keys.len() {
        let mut entries = new.clone();
        for &key in keys.iter().skip(start).take(rng.usize(2..12)) {
            put(&mut entries, key, old.get(key).cloned());
        }
        // An old head with its old root and pages would be a valid older world, so keep the new
        // root.
        let level_0 = IndexPos::root(Level::FULL).key();
        if entries.get(Head::KEYS[1]) != new.get(Head::KEYS[1]) {
            entries.insert(level_0.clone(), new[&level_0].clone());
        }
        refused += unreadable(&MockStorage::with(entries).open(), &model, &blank);
    }
    assert!(refused > 50);
}

#[test]
fn what_the_index_has_lost_stays_an_error_after_later_writes_until_it_is_replaced() {
    for level in [0, 1].map(|n| Level::new(n).unwrap()) {
        let [gone, intact, later] = [0, 1, 2].map(|x| NodePos::new(level, IVec3::X * x));
        let (storage, saved) = (MockStorage::default(), Some(record(&mut Rng::with_seed(4))));
        save(&storage.open(), vec![(gone, saved.clone()), (intact, saved.clone())]);
        let page = IndexPos::of(gone).parent().unwrap().0;
        for pos in [IndexPos::of(gone), page, page.parent().unwrap().0] {
            lock(&storage.inner).entries.0.remove(&pos.key());
        }
        save(&storage.open(), vec![(later, saved.clone())]);

        let archive = storage.open();
        assert!(archive.read(intact).unwrap() == saved && archive.read(later).unwrap() == saved);
        assert_eq!(peek_nodes(&archive, level, IVec3::ZERO, IVec3::ONE), Ok([IVec3::ZERO].into()));
        assert_eq!(kind(peek(&archive, |view| view.record(gone))), SaveErrorKind::Damaged);
        assert_eq!(kind(archive.nodes_in(level, IVec3::ZERO, IVec3::ONE)), SaveErrorKind::Damaged);
        archive.repair_index().unwrap();
        assert_eq!(archive.read(gone).is_err(), level == Level::FULL);
        assert_eq!(archive.verify().unwrap().is_empty(), level != Level::FULL);
        save(&archive, vec![(gone, saved.clone())]);
        assert!(storage.open().read(gone).unwrap() == saved);
    }
}

#[test]
fn a_storage_without_a_head_or_of_a_newer_format_is_not_taken_for_a_new_world() {
    let mut entries = history().1;
    entries.retain(|key, _| key[0] != b'h');
    assert_eq!(kind(Save::with_storage(MemoryStorage(entries.clone()))), SaveErrorKind::Damaged);
    let newer = format::seal(Head::KEYS[0], &(format::VERSION + 1).to_le_bytes(), false).1;
    entries.insert(Head::KEYS[0].into(), newer);
    assert_eq!(kind(Save::with_storage(MemoryStorage(entries))), SaveErrorKind::NewerFormat);
}

#[test]
fn an_entry_that_unpacks_without_end_is_refused() {
    let (_, value) = format::seal(b"k", &vec![0; format::MAX_BODY + 1], true);
    assert_eq!(format::unseal(b"k", &value).err(), Some(format::MALFORMED));
}

#[test]
fn forged_bodies_are_refused_or_can_be_used_without_a_panic() {
    let (entries, mut rng) = (history().1, Rng::with_seed(5));
    let ids: Vec<_> = (0..BLOCKS).map(BlockId::new).collect();
    let mut outcomes = [0; 2];
    for (key, value) in entries.iter().cycle().take(20_000) {
        let mut body = format::unseal(key, value).unwrap().1;
        let at = rng.usize(..[body.len(), body.len().min(24)][usize::from(rng.clone().bool())]);
        match rng.u8(..4) {
            0 => body.truncate(at),
            1 => body[at] = 0xff,
            _ => body[at] ^= 1 << rng.u8(..8),
        }
        _ = (Head::decode(&body), Catalogue::decode(&body));
        _ = Page::decode(&body)
            .map(|page| (0..IndexPos::SLOTS).for_each(|slot| _ = page.link(slot)));
        let Ok(Record { voxels, .. }) = Record::decode(&body, &ids) else {
            outcomes[0] += 1;
            continue;
        };
        outcomes[1] += 1;
        assert!((0..1 << 15).all(|n| voxels.get(n >> 10, n & 31, n >> 5 & 31).index() < BLOCKS));
    }
    assert!(outcomes[0] > 1000 && outcomes[1] > 100, "{outcomes:?}");
}

#[test]
fn forged_states_and_shapes_are_refused_or_can_be_meshed() {
    use crate::mesh::Mesher;
    use crate::model::{Block, BlockKind, Family, Preset, Shape, ShapeBox, Volume};
    let (mut catalogue, mut rng) = (Catalogue::default(), Rng::with_seed(6));
    let water = Block::new("w", [1; 3]).with_kind(BlockKind::Liquid).with_liquid_height(9);
    let shape = Shape::new([ShapeBox::new([1; 3], [9; 3]).with_colour([2; 3])]).unwrap();
    let lanterns = Family::of(Preset::Lantern, Block::new("l", [3; 3])).waterlogged(&water);
    let coloured = Block::new("c", [4; 3]).with_shape(shape).with_tint([5; 3]);
    for family in [water.into(), lanterns, coloured.into()] {
        catalogue.blocks.add_family(&family).unwrap();
    }
    assert_eq!(Catalogue::decode(&catalogue.encode()).as_ref(), Ok(&catalogue));
    let (mut volume, mut mesher) =
        (Volume::padded(NodePos::default()), Mesher::new().with_shapes(true));
    volume.fill_with(|at| BlockId::new(if at.y == 0 && at.z == 0 { at.x as u16 % 7 } else { 0 }));
    let mut outcomes = [0; 2];
    for _ in 0..3_000 {
        let mut body = catalogue.encode();
        let at = rng.usize(..body.len());
        body[at] ^= 1 << rng.u8(..8);
        let meshed = Catalogue::decode(&body).map(|forged| mesher.mesh(&volume, &forged.blocks));
        outcomes[usize::from(meshed.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
