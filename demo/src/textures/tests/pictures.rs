use png::{BitDepth, ColorType};

use super::{Picture, png};

fn decode(png: &[u8]) -> anyhow::Result<Picture> {
    Picture::decode(png, &mut 0)
}

#[test]
fn every_kind_of_png_gives_its_pixel() {
    for (colour, depth, data, expected) in [
        (ColorType::Indexed, BitDepth::Two, &[0x40][..], [4, 5, 6, 7]),
        (ColorType::Grayscale, BitDepth::One, &[0x80], [255; 4]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[9, 9], [9, 9, 9, 255]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[9, 70], [9, 9, 9, 70]),
        (ColorType::Rgb, BitDepth::Sixteen, &[1, 1, 2, 2, 3, 3], [1, 2, 3, 255]),
    ] {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
            encoder.set_trns(&[255, 7][..]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        assert_eq!(decode(&bytes).unwrap().at(0.0, 0.0), expected, "{colour:?} {depth:?}");
    }
}

#[test]
fn first_frame_is_taken_and_scaled_to_a_power_of_two() {
    for (width, height, side) in [(16, 512, 16), (64, 16, 16), (48, 96, 64), (300, 300, 256)] {
        let frame = width.min(height);
        let quarters =
            png(width, height, |x, y| [(2 * x / frame) as u8, (2 * y / frame) as u8, 0, 255]);
        let picture = decode(&quarters).unwrap();
        assert_eq!(picture.side(), side);
        assert_eq!(
            [picture.at(7.9, 7.9), picture.at(15.9, 15.9)],
            [[0, 0, 0, 255], [1, 1, 0, 255]]
        );
    }
}

#[test]
fn holes_lend_no_colour_when_a_picture_is_reduced() {
    let stripes = png(512, 512, |x, _| if x % 2 == 0 { [200, 0, 0, 255] } else { [0, 200, 0, 0] });
    assert_eq!(decode(&stripes).unwrap().at(3.0, 3.0), [200, 0, 0, 127]);
}

#[test]
fn picture_that_is_too_wide_is_refused_with_its_size() {
    let error = decode(&png(5000, 1, |_, _| [0; 4])).err().unwrap();
    assert!(error.to_string().contains("5000x1"), "{error}");
}

#[test]
fn spoilt_pngs_are_refused_or_make_a_texture() {
    let (whole, mut rng) =
        (png(5, 9, |x, y| [x as u8, y as u8, 0, 255]), fastrand::Rng::with_seed(1));
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        bytes[rng.usize(..whole.len())] = [0, 1, 3, 16, 255, rng.u8(..)][rng.usize(..6)];
        assert!(decode(&bytes).map_or(true, |picture| picture.texture().is_ok()));
    }
}
