//! Finding states, and what a table refuses.

use farvox::Error;

use super::*;

#[test]
fn every_state_is_found_by_its_text_in_any_order_and_by_one_changed_property() {
    let (blocks, mut rng) = (table(), Rng::with_seed(1));
    for (id, block) in blocks.iter() {
        let mut pairs =
            Vec::from_iter(block.properties().map(|(key, value)| format!("{key}={value}")));
        assert!(pairs.is_sorted());
        rng.shuffle(&mut pairs);
        let shuffled = format!("{}[{}]", block.name(), pairs.join(","));
        assert_eq!([blocks.find(&block.state()), blocks.find(&shuffled)], [Some(id); 2]);

        let other = blocks.get(random_state(&mut rng, &blocks, &[block.name()])).unwrap();
        let Some((key, value)) = rng.choice(Vec::from_iter(other.properties())) else { continue };
        let changed = blocks.get(blocks.with_property(id, key, value).unwrap()).unwrap();
        let expected =
            block.properties().map(|pair| if pair.0 == key { (key, value) } else { pair });
        assert!(changed.properties().eq(expected) && changed.name() == block.name());
    }
    let state = |text| blocks.get(blocks.parse(text).unwrap()).unwrap().state();
    assert_eq!(state("slab"), "slab[type=bottom,waterlogged=false]");
    assert_eq!(state("slab[ type = top, ]"), "slab[type=top,waterlogged=false]");
}

#[test]
fn unknown_name_property_or_value_is_an_error_that_lists_the_valid_ones() {
    let blocks = table();
    for (text, words) in [
        ("slob[type=top]", "no block named \"slob\""),
        ("slab[type=top", "no block named"),
        ("slab[kind=top]", "no property \"kind\"; it has type, waterlogged"),
        ("slab[type=up]", "cannot be \"up\"; choose one of bottom, top, double"),
        ("slab[type]", "cannot be \"\"; choose one of bottom"),
        ("slab[type=up,type=top]", "cannot be \"up\""),
        ("block_0[a=b]", "it has none"),
        ("slab\0type=top\0waterlogged=false", "no block named"),
    ] {
        let error = blocks.parse(text).unwrap_err().to_string();
        assert!(error.contains(words) && blocks.find(text).is_none(), "{text}: {error}");
    }
    let long = format!("slab[{}]", (0..20_000).map(|n| format!("k{n}=v,")).collect::<String>());
    assert!(blocks.parse(&long).unwrap_err().to_string().len() < 200);
}

#[test]
fn name_with_brackets_stays_a_plain_name_and_a_tint_never_shows() {
    let mut blocks = Blocks::new();
    let log = |axis| Block::new("log", [0; 3]).with_property("axis", axis);
    let [plain, y, x, green_y, green_x, z] = [
        Block::new("log[axis=x]", [0; 3]),
        log("y"),
        log("x"),
        log("y").with_tint([0, 9, 0]),
        log("x").with_tint([0, 9, 0]),
        log("z").with_property("mossy", "true"),
    ]
    .map(|block| blocks.add(block).unwrap());
    assert_eq!(blocks.get(plain).unwrap().properties().len(), 0);
    assert_eq!(
        ["log[axis=x]", "log", "log[axis=z]"].map(|it| blocks.find(it).unwrap()),
        [plain, y, z]
    );
    assert_eq!([y, green_y].map(|id| blocks.with_property(id, "axis", "x").unwrap()), [x, green_x]);
    assert_eq!(blocks.get(green_y).unwrap().state(), "log[axis=y]");
    assert!(matches!(blocks.with_property(z, "axis", "x"), Err(Error::UnknownState { .. })));
}

#[test]
fn bad_family_is_refused_before_anything_changes() {
    let mut blocks = table();
    let (before, base) = (blocks.clone(), Block::new("new", [0; 3]));
    let numbers = |count: u32| (0..count).map(|n| n.to_string());
    let new = || Family::new(base.clone());
    let high = Shape::new([ShapeBox::new([0; 3], [16, 24, 16])]).unwrap();
    let heavy = Shape::new((0..4096).map(|_| ShapeBox::CUBE.with_colour([1; 3]))).unwrap();
    for (family, words) in [
        (new().property("a", numbers(256)).property("b", numbers(256)), "family's states is 65536"),
        (new().property("a", numbers(65_000)), "at most 65,535"),
        (new().property("a", numbers(0)), "family's states is 0"),
        (new().property("a", ["1", "2", "1"]), "already a block named \"new[a=1]\""),
        (new().property("a", ["1", "x,y"]), "\"x,y\" cannot be a key or a value"),
        (new().waterlogged(&base), "no such liquid"),
        (Family::new(base.clone().with_shape(high)), "a box cannot reach"),
        (Family::new(base.clone().with_shape(heavy)).property("a", numbers(200)), "size in bytes"),
        (
            (0..33).fold(new(), |family, n| family.property(n.to_string(), ["a"])),
            "properties is 33",
        ),
    ] {
        let error = blocks.add_family(&family).unwrap_err().to_string();
        assert!(error.contains(words) && blocks == before, "{error}");
    }
    for (min, max) in
        [([0; 3], [17, 1, 1]), ([0; 3], [1, 25, 1]), ([3; 3], [4, 3, 4]), ([9; 3], [1; 3])]
    {
        assert!(matches!(Shape::new([ShapeBox::new(min, max)]), Err(Error::BadBox { .. })));
    }
    assert!(matches!(Shape::new(std::iter::repeat(ShapeBox::CUBE)), Err(Error::OutOfRange { .. })));
}
