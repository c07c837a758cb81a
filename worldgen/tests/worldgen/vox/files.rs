//! Writes `.vox` files.

pub fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn chunk(name: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let content = parts.concat();
    [name.into(), words(&[content.len() as i32, 0]), content].concat()
}

pub fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    let children = chunks.concat();
    let main = [b"MAIN".to_vec(), words(&[0, children.len() as i32]), children].concat();
    [b"VOX ".to_vec(), words(&[200]), main].concat()
}

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub fn dict(pairs: Pairs) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.flat_map(|text| [words(&[text.len() as i32]), text.into()].concat());
    words(&[pairs.len() as i32]).into_iter().chain(texts).collect()
}

pub fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let voxels = chunk("XYZI", &[words(&[voxels.len() as i32]), voxels.concat()]);
    [chunk("SIZE", &[words(&size)]), voxels].concat()
}

/// Colour n is `vox:0000NN`.
pub fn palette() -> Vec<u8> {
    chunk("RGBA", &Vec::from_iter((1..=256).map(|colour| vec![0, 0, colour as u8, 255])))
}

pub fn transform(id: i32, child: i32, layer: i32, own: Pairs, frame: Pairs) -> Vec<u8> {
    chunk("nTRN", &[words(&[id]), dict(own), words(&[child, -1, layer, 1]), dict(frame)])
}

pub fn group(id: i32, children: &[i32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as i32]), words(children)])
}

pub fn shape(id: i32, model: i32) -> Vec<u8> {
    chunk("nSHP", &[words(&[id, 0, 1, model, 0])])
}

pub fn layer(id: i32, hidden: &str) -> Vec<u8> {
    chunk("LAYR", &[words(&[id]), dict(&[("_hidden", hidden)]), words(&[-1])])
}
