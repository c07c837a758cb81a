//! How far an import has come, kept in its target so that it can go on after an interruption.
//!
//! The attachment has a line for each import that has not finished. A line's four parts are divided
//! by tabs: seven counts and hashes, the focus, the tiles to do again, and the source's path.

use std::{fmt, hash::Hasher, path::Path};

use farvox::{Editor, Error, Save, WORLD_LIMIT, glam::IVec3};
use twox_hash::XxHash32;

use super::{MinecraftReport, source::Source, tree::absolute};

const ATTACHMENT: &str = "farvox:import";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Checkpoint {
    path: String,
    /// The chunks that the source lists.
    pub total: u64,
    /// A hash of which chunks those are.
    area: u64,
    /// A hash that changes when the source does.
    content: u64,
    /// Tiles are numbered in the order of import. Those before this one have been read.
    next: u64,
    /// Those of them that had damage, in order. It may be gone, and if not it has to be named again.
    again: Vec<u64>,
    /// Of all the others.
    pub report: MinecraftReport,
}

/// An import from Minecraft that is still running or was interrupted, so that its target lacks
/// chunks. Its `Display` says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MinecraftUnfinished(Checkpoint);

impl MinecraftUnfinished {
    /// Those that `save` is the target of.
    ///
    /// # Errors
    /// As for [`Save::attachment`].
    pub fn list(save: &Save) -> Result<Vec<Self>, Error> {
        Ok(parse(save.attachment(ATTACHMENT)?).into_iter().map(Self).collect())
    }

    /// The [path](super::MinecraftWorld::path) that was being imported.
    pub fn path(&self) -> &Path {
        self.0.path.as_ref()
    }
}

impl fmt::Display for MinecraftUnfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Checkpoint { path, total, report, .. } = &self.0;
        write!(f, "the import of {path} is unfinished, at {} of {total} chunks", report.read)
    }
}

/// A line that is not a checkpoint is dropped.
fn parse(attachment: Option<Vec<u8>>) -> Vec<Checkpoint> {
    let text = String::from_utf8_lossy(attachment.as_deref().unwrap_or_default());
    text.lines().filter_map(Checkpoint::from_line).collect()
}

fn encode<'a>(checkpoints: impl IntoIterator<Item = &'a Checkpoint>) -> String {
    checkpoints.into_iter().map(Checkpoint::to_line).collect()
}

impl Checkpoint {
    /// That of an import of `source` that has not begun. It reads each file's header.
    pub fn first(source: &Source) -> Self {
        let (mut area, mut content, mut total) = (XxHash32::default(), XxHash32::default(), 0);
        for file in &source.files {
            let places = file.places().unwrap_or_default();
            let listed = Vec::from_iter(places.chunks(4).map(|place| u8::from(place != [0; 4])));
            total += listed.iter().map(|&one| u64::from(one)).sum::<u64>();
            file.position.to_array().iter().for_each(|along| area.write(&along.to_le_bytes()));
            area.write(&listed);
            let stamp = file.tree.stamp(&file.path).unwrap_or_default();
            stamp.iter().for_each(|part| content.write(&part.to_le_bytes()));
            content.write(&places);
        }
        content.write(source.dimension.to_string().as_bytes());
        for (id, name) in source.level.mod_names.iter() {
            content.write(&id.to_le_bytes());
            content.write(name.as_bytes());
        }
        let path = absolute(&source.path).to_string_lossy().replace(char::is_control, "?");
        Self { path, total, area: area.finish(), content: content.finish(), ..Self::default() }
    }

    /// That of the same import with states switched on or off. Neither goes on from the other.
    pub fn with_states_switched(self) -> Self {
        Self { content: self.content ^ 1 << 32, ..self }
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Whether `tile` is still to be imported.
    pub fn lacks(&self, tile: u64) -> bool {
        tile >= self.next || self.again.binary_search(&tile).is_ok()
    }

    /// Notes that `tile` has been read, and gives the report to count it in unless it had damage.
    pub fn pass(&mut self, tile: u64, is_sound: bool) -> Option<&mut MinecraftReport> {
        self.next = self.next.max(tile + 1);
        match self.again.binary_search(&tile) {
            Ok(at) if is_sound => _ = self.again.remove(at),
            Err(at) if !is_sound => self.again.insert(at, tile),
            _ => {}
        }
        is_sound.then_some(&mut self.report)
    }

    /// Whether finishing this import leaves nothing for `earlier` to do.
    fn replaces(&self, earlier: &Self) -> bool {
        self.path == earlier.path || self.area == earlier.area
    }

    /// Whether `earlier` is of the same source, unchanged though perhaps moved.
    fn continues(&self, earlier: &Self) -> bool {
        (self.total, self.area, self.content) == (earlier.total, earlier.area, earlier.content)
    }

    /// Adds this checkpoint to `save`, unless that has one which it would replace.
    pub fn announce(&self, save: &mut Save) -> Result<(), Error> {
        let all = parse(save.attachment(ATTACHMENT)?);
        if all.iter().any(|earlier| self.replaces(earlier)) {
            return Ok(());
        }
        save.set_attachment(ATTACHMENT, encode(all.iter().chain([self])))
    }

    fn to_line(&self) -> String {
        fn words(numbers: impl IntoIterator<Item = impl ToString>) -> String {
            Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(" ")
        }
        let Self { path, total, area, content, next, again, report } = self;
        let counts = [
            *total,
            *area,
            *content,
            *next,
            report.imported,
            report.unfinished,
            report.empty_regions,
        ];
        let focus = report.focus.iter().flat_map(|&(weight, at)| [weight as i32, at.x, at.y, at.z]);
        format!("{}\t{}\t{}\t{path}\n", words(counts), words(focus), words(again))
    }

    fn from_line(line: &str) -> Option<Self> {
        fn numbers<T: std::str::FromStr>(part: &str) -> Option<Vec<T>> {
            part.split_whitespace().map(|word| word.parse().ok()).collect()
        }
        let [counts, focus, again, path] = Vec::from_iter(line.split('\t')).try_into().ok()?;
        let counts: [u64; 7] = numbers(counts)?.try_into().ok()?;
        let [total, area, content, next, imported, unfinished, empty_regions] = counts;
        let read = imported.checked_add(unfinished).filter(|&read| read <= total)?;
        let focus = match numbers::<i32>(focus)?[..] {
            [] => None,
            [weight, x, y, z] => Some((u32::try_from(weight).ok()?, IVec3::new(x, y, z))),
            _ => return None,
        };
        let again: Vec<u64> = numbers(again)?;
        let is_near =
            |at: IVec3| at == at.clamp(IVec3::splat(-WORLD_LIMIT), IVec3::splat(WORLD_LIMIT));
        let is_sane = empty_regions <= next.min(u32::MAX.into())
            && again.is_sorted_by(|a, b| a < b)
            && focus.is_none_or(|(_, at)| is_near(at))
            && !path.contains(char::is_control);
        let report = MinecraftReport {
            read,
            imported,
            unfinished,
            empty_regions,
            focus,
            ..Default::default()
        };
        is_sane.then(|| Self { path: path.into(), total, area, content, next, again, report })
    }
}

/// The attachment of a world that is being imported into.
pub(super) struct Journal {
    /// The unfinished imports of other sources, which stay unfinished.
    others: Vec<Checkpoint>,
}

impl Journal {
    /// With the checkpoint that an import which starts at `first` can go on from, if there is one.
    pub fn open(editor: &Editor, first: &Checkpoint) -> (Self, Option<Checkpoint>) {
        // If the attachment is damaged, importing from the beginning is right, and mends it.
        let all = parse(editor.attachment(ATTACHMENT).unwrap_or_default());
        let (own, others): (Vec<_>, _) = all.into_iter().partition(|it| first.replaces(it));
        let earlier = own.into_iter().find(|it| first.continues(it));
        (Self { others }, earlier.map(|it| Checkpoint { path: first.path.clone(), ..it }))
    }

    /// All that `checkpoint` counts must be durable. `None` says that the import has finished.
    pub fn write(&self, editor: &Editor, checkpoint: Option<&Checkpoint>) -> Result<(), Error> {
        editor.set_attachment(ATTACHMENT, encode(self.others.iter().chain(checkpoint)))
    }
}
