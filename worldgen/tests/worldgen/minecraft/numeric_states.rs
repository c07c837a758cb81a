//! The states of numeric ids. The values of the data are those of the game's wiki.

use std::collections::BTreeMap;

use farvox::glam::IVec3;
use farvox_worldgen::Void;
use fastnbt::nbt;

use super::{block_at, files::*, import_states_into};
use crate::target::{Folder, Target};

/// Imports blocks with an id and data, and checks that each has the properties that follow.
fn check(blocks: &[([i32; 3], u16, u8, &str)]) {
    let mut regions = BTreeMap::<_, BTreeMap<_, BTreeMap<_, Vec<_>>>>::new();
    for &([x, y, z], id, data, _) in blocks {
        let chunks = regions.entry((x >> 9, z >> 9)).or_default();
        let sections = chunks.entry(((x >> 4 & 31) + 32 * (z >> 4 & 31)) as usize).or_default();
        let cell = (IVec3::new(x, y, z) & 15).dot(IVec3::new(1, 256, 16)) as usize;
        sections.entry((y >> 4) as i8).or_default().push((cell, id, data));
    }
    let (folder, mut target) = (Folder::new(), Target::new(Void));
    for ((x, z), chunks) in regions {
        let chunks = chunks.into_iter().map(|(number, sections)| {
            let sections = Vec::from_iter(sections.iter().map(|(&y, it)| numeric_section(y, it)));
            (number, stored(&nbt!({"Level": {"Sections": sections}})))
        });
        folder.write(&format!("r.{x}.{z}.mca"), region(chunks));
    }
    import_states_into(&mut target, &folder.path(""));
    for &(at, _, _, properties) in blocks {
        let block = block_at(&target, at);
        for (key, value) in properties.split(' ').filter_map(|pair| pair.split_once('=')) {
            assert_eq!(block.property(key), Some(value), "{key} of {} at {at:?}", block.state());
        }
    }
}

#[test]
fn data_gives_the_states_of_the_shaped_families() {
    #[rustfmt::skip]
    let known = [
        (53, 0, "facing=east half=bottom"), (67, 7, "facing=north half=top shape=straight"),
        (44, 3, "type=bottom"), (126, 9, "type=top"), (43, 0, "type=double"), (125, 1, "type=double"),
        (96, 1, "facing=south half=bottom open=false"), (167, 14, "facing=west half=top open=true"),
        (107, 0, "facing=south open=false"), (183, 7, "facing=east open=true in_wall=false"),
        (65, 2, "facing=north"), (65, 5, "facing=east"), (78, 0, "layers=1"), (78, 7, "layers=8"),
        (50, 1, "facing=east"), (50, 4, "facing=north"), (75, 3, "facing=south lit=false"),
        (8, 5, "level=5"), (11, 0, "level=0"), (17, 5, "axis=x"), (162, 8, "axis=z"),
        (26, 11, "facing=east part=head"), (66, 9, "shape=north_east"), (106, 9, "east=true west=false"),
        (61, 2, "lit=false"), (62, 2, "lit=true"), (74, 0, "lit=true"), (123, 0, "lit=false"), (124, 0, "lit=true"),
    ];
    check(&Vec::from_iter(
        (0..).zip(known).map(|(n, (id, data, it))| ([2 * n, 0, 0], id, data, it)),
    ));
}

#[test]
fn halves_of_a_door_share_what_each_knows() {
    check(&[
        ([0, 15, 0], 64, 6, "half=lower facing=west open=true hinge=right powered=false"),
        ([0, 16, 0], 64, 9, "half=upper facing=west open=true hinge=right powered=false"),
        ([2, 3, 0], 71, 0, "facing=east open=false hinge=left powered=true"),
        ([2, 4, 0], 71, 10, "facing=east open=false hinge=left powered=true"),
    ]);
}

#[test]
fn stairs_turn_corners() {
    check(&[
        ([0, 0, 1], 53, 3, "shape=outer_right"),
        ([0, 0, 0], 53, 0, "shape=straight"),
        ([4, 0, 1], 53, 3, "shape=outer_left"),
        ([4, 0, 0], 67, 1, "shape=straight"),
        ([8, 0, 0], 53, 3, "shape=inner_right"),
        ([8, 0, 1], 53, 0, "shape=straight"),
        ([12, 0, 0], 53, 3, "shape=inner_left"),
        ([12, 0, 1], 53, 1, "shape=straight"),
        // Not with the other half, and not in a straight row.
        ([0, 2, 1], 53, 3, "shape=straight"),
        ([0, 2, 0], 53, 4, ""),
        ([5, 2, 1], 53, 3, "shape=straight"),
        ([5, 2, 0], 53, 0, ""),
        ([4, 2, 1], 53, 3, ""),
    ]);
}

#[test]
fn fences_walls_and_panes_join_across_chunks_tiles_and_regions() {
    for x in [8, 16, 32, 256, 0] {
        check(&[
            ([x - 1, 0, 5], 85, 0, "east=true west=true north=false south=false"),
            ([x, 0, 5], 188, 0, "west=true east=false north=true south=false"),
            ([x - 2, 0, 5], 107, 0, ""),
            ([x + 1, 0, 5], 113, 0, "west=false"),
            ([x, 0, 4], 1, 0, ""),
            ([x, 0, 6], 18, 0, ""),
            ([x - 1, 2, 5], 139, 0, "east=low west=none up=true"),
            ([x, 2, 5], 139, 1, "east=low west=low north=none up=false"),
            ([x + 1, 2, 5], 107, 2, "in_wall=true"),
            ([x - 1, 4, 5], 102, 0, "east=true west=true north=false"),
            ([x, 4, 5], 101, 0, "west=true east=false"),
            ([x - 2, 4, 5], 20, 0, ""),
        ]);
    }
}
