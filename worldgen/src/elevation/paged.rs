//! Samples that are too many to hold: they stay in the saved world, and are read a page at a time.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use farvox::{AttachmentReader, Save};
use hashlink::LruCache;

use super::Error;
use super::data::{are_heights, damaged, floats};
use super::page::{Page, Paging};
use super::raster::Raster;

pub(super) const MOST_PAGES: usize = 1 << 14;
/// The finest layer of the pyramid that is held. Finer ones are worked out from the pages.
pub(super) const OVERVIEW_LAYER: usize = 3;
/// The memory for the pages that were used last.
const CACHE_BYTES: usize = 96 << 20;
/// The bytes of a [`Summary`].
const SUMMARY: usize = 5 * 4;

/// What is known of the samples without reading them.
pub(super) struct Summary {
    pub range: RangeInclusive<f32>,
    /// The most that the land stands above or below the sea along its edge.
    pub rim: f32,
    /// The column and the row of the first of the highest samples.
    pub summit: [usize; 2],
}

pub(super) struct Paged {
    pub paging: Paging,
    pub summary: Summary,
    pub overview: Raster,
    /// The CRC-32 of each page.
    checksums: Vec<u32>,
    pages: Pages,
}

enum Pages {
    /// They have not been read from a world file.
    Held(Vec<Arc<Page>>),
    Saved(AttachmentReader, Mutex<Cache>),
}

struct Cache {
    pages: LruCache<usize, Arc<Page>>,
    bytes: usize,
    budget: usize,
}

impl Cache {
    fn new(budget: usize) -> Self {
        Self { pages: LruCache::new_unbounded(), bytes: 0, budget }
    }

    fn insert(&mut self, number: usize, page: Arc<Page>) {
        self.bytes += page.memory();
        // Two threads may have read the same page.
        self.bytes -= self.pages.insert(number, page).map_or(0, |twin| twin.memory());
        while self.bytes > self.budget
            && let Some((_, oldest)) = self.pages.remove_lru()
        {
            self.bytes -= oldest.memory();
        }
    }
}

fn attachment_name(page: usize) -> String {
    format!("farvox:elevation:{page}")
}

impl Paged {
    pub fn new(paging: Paging, summary: Summary, overview: Raster, pages: Vec<Page>) -> Self {
        let checksums = pages.iter().map(|page| crc32fast::hash(page.bytes())).collect();
        let pages = Pages::Held(pages.into_iter().map(Arc::new).collect());
        Self { paging, summary, overview, checksums, pages }
    }

    /// The samples of the pyramid's `layer` where these columns and rows of it cross.
    pub fn gather(&self, layer: usize, lines: &[Vec<usize>; 2]) -> Result<Raster, Error> {
        let Some(finer) = layer.checked_sub(1) else {
            return self.paging.gather(lines, |number| self.page(number));
        };
        let pairs = [0, 1].map(|axis| {
            let last = self.paging.0[axis].div_ceil(1 << finer) - 1;
            lines[axis].iter().flat_map(|line| [2 * line, last.min(2 * line + 1)]).collect()
        });
        Ok(self.gather(finer, &pairs)?.halved())
    }

    fn page(&self, number: usize) -> Result<Arc<Page>, Error> {
        let (reader, cache) = match &self.pages {
            Pages::Held(pages) => return Ok(Arc::clone(&pages[number])),
            Pages::Saved(reader, cache) => (reader, cache),
        };
        let cache = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(page) = cache().pages.get(&number) {
            return Ok(Arc::clone(page));
        }
        let page = self.checked(number, reader.get(&attachment_name(number))?)?;
        cache().insert(number, Arc::clone(&page));
        Ok(page)
    }

    fn checked(&self, number: usize, bytes: Option<Vec<u8>>) -> Result<Arc<Page>, Error> {
        let size = self.paging.window(number).map(|lines| lines.len());
        let bytes = bytes.filter(|bytes| crc32fast::hash(bytes) == self.checksums[number]);
        let page = bytes.and_then(|bytes| Page::from_bytes(bytes, size));
        page.map(Arc::new).ok_or_else(|| damaged(&format!("page {number} is missing or wrong")))
    }

    /// Attaches each page that `save` does not hold intact.
    pub fn store_pages(&self, save: &mut Save) -> Result<(), Error> {
        for number in 0..self.paging.count() {
            let name = attachment_name(number);
            if self.checked(number, save.attachment(&name).unwrap_or_default()).is_err() {
                save.set_attachment(&name, self.page(number)?.bytes())?;
            }
        }
        Ok(())
    }

    /// Appends all but the pages.
    pub fn write_index(&self, bytes: &mut Vec<u8>) {
        let Summary { range, rim, summit } = &self.summary;
        bytes.extend([range.start(), range.end(), rim].into_iter().flat_map(|h| h.to_le_bytes()));
        bytes.extend(summit.iter().flat_map(|&line| (line as u32).to_le_bytes()));
        bytes.extend(self.checksums.iter().flat_map(|checksum| checksum.to_le_bytes()));
        bytes.extend(self.overview.values.iter().flat_map(|height| height.to_le_bytes()));
    }

    /// `index` is what [`write_index`](Self::write_index) wrote, and `save` has the pages.
    pub fn open(paging: Paging, index: &[u8], save: &Save) -> Result<Self, Error> {
        if !(1..=MOST_PAGES).contains(&paging.count()) {
            return Err(damaged("the size is wrong"));
        }
        let [columns, rows] = paging.0.map(|len| len.div_ceil(1 << OVERVIEW_LAYER));
        if index.len() != SUMMARY + 4 * (paging.count() + columns * rows) {
            return Err(damaged("the length does not fit the size"));
        }
        let (words, overview) = index.split_at(SUMMARY + 4 * paging.count());
        let mut words = words.as_chunks().0.iter().map(|&four| u32::from_le_bytes(four));
        let [low, high, rim, column, row] = [(); 5].map(|()| words.next().unwrap_or_default());
        let [low, high, rim] = [low, high, rim].map(f32::from_bits);
        let summit = [column as usize, row as usize];
        let overview = Raster { columns, values: floats(overview) };
        if !are_heights([low, high, rim]) || !are_heights(overview.values.iter().copied()) {
            return Err(damaged("a height is out of range"));
        }
        if low > high || rim < 0.0 || (0..2).any(|axis| summit[axis] >= paging.0[axis]) {
            return Err(damaged("the summary contradicts itself"));
        }
        let mut paged = Self {
            paging,
            summary: Summary { range: low..=high, rim, summit },
            overview,
            checksums: words.collect(),
            pages: Pages::Saved(save.attachment_reader(), Mutex::new(Cache::new(CACHE_BYTES))),
        };
        // A new world has written nothing yet for the reader to find.
        if save.identity().is_none() {
            let page = |number| paged.checked(number, save.attachment(&attachment_name(number))?);
            paged.pages = Pages::Held((0..paging.count()).map(page).collect::<Result<_, _>>()?);
        }
        Ok(paged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cache_keeps_the_pages_used_last_within_its_budget() {
        let page = Arc::new(Page::pack(&Raster { columns: 1, values: vec![0.5] }));
        let mut cache = Cache::new(3 * page.memory());
        [0, 1, 1, 2].into_iter().for_each(|number| cache.insert(number, Arc::clone(&page)));
        assert!(cache.pages.get(&0).is_some());
        cache.insert(3, Arc::clone(&page));
        assert_eq!(Vec::from_iter(cache.pages.iter().map(|(&number, _)| number)), [2, 0, 3]);
        assert_eq!(cache.bytes, cache.budget);
    }
}
