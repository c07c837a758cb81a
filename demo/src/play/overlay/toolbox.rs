//! What is in hand, and the list to choose it from.

use egui::{Button, Color32, Key, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};
use farvox::{Block, BlockId, Blocks, Face, Preset};
use farvox_net::Status;

use super::Subject;
use crate::blocks::to_hold;

const ROW: f32 = 18.0;

fn swatch(ui: &mut Ui, block: &Block) {
    let (square, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
    let [red, green, blue] =
        block.colour(if block.preset() == Some(Preset::Lantern) { Face::PosX } else { Face::PosY });
    ui.painter().rect_filled(square, 2.0, Color32::from_rgb(red, green, blue));
}

/// The block, the brush, the gait, and whether all is saved.
pub fn status(ui: &mut Ui, subject: &Subject) {
    let (world, hands) = (&subject.scene.world, &subject.hands);
    if let Some(block) = world.blocks().get(hands.block) {
        swatch(ui, block);
        ui.strong(block.name());
    }
    if hands.radius() > 0 {
        let shape = if hands.is_round { "ball" } else { "cube" };
        ui.label(format!("{shape} of {}", 2 * hands.radius() + 1));
    }
    ui.separator();
    ui.label(if subject.pilot.body.is_some() { "walking" } else { "flying" });
    ui.separator();
    ui.label(match (&subject.options.world, hands.is_saved(world)) {
        (None, _) if subject.others.is_none() => {
            RichText::new("not saving: no world file").color(Color32::KHAKI)
        }
        (_, true) => RichText::new("saved"),
        (_, false) => RichText::new("not yet saved").color(Color32::KHAKI),
    });
    let Some(others) = subject.others else { return };
    ui.separator();
    let [received, sent] = others.rates.map(|rate| rate / 1000.0);
    ui.label(match others.status {
        Status::Joined(_) => RichText::new(format!(
            "{} playing; {received:.1} kB/s in, {sent:.1} out",
            others.count() + 1
        )),
        Status::Connecting => RichText::new("connecting again").color(Color32::KHAKI),
        _ => RichText::new("disconnected").color(Color32::LIGHT_RED),
    });
}

/// The default state of each family.
fn families(blocks: &Blocks) -> Vec<(BlockId, &Block)> {
    blocks.iter().skip(1).filter(|&(id, block)| to_hold(blocks, block.name()) == Some(id)).collect()
}

/// The blocks whose names have every word of `search`, those that are just that first.
fn matching<'a>(mut found: Vec<(BlockId, &'a Block)>, search: &str) -> Vec<(BlockId, &'a Block)> {
    let search = search.trim().to_lowercase();
    let has_words = |(_, block): &(_, &Block)| {
        let name = block.name().to_lowercase();
        search.split_whitespace().all(|word| name.contains(word))
    };
    found.retain(has_words);
    found.sort_by_key(|(_, block)| block.name().rsplit(':').next() != Some(&search));
    found
}

/// Returns the block that has been chosen. Only the rows in sight are laid out.
pub fn picker(ui: &mut Ui, search: &mut String, blocks: &Blocks, held: BlockId) -> Option<BlockId> {
    ui.set_width(260.0);
    let (families, held) = (families(blocks), blocks.get(held).map(Block::name));
    let hint = format!("Search {} blocks; Enter takes the first", families.len());
    ui.add(TextEdit::singleline(search).hint_text(hint).desired_width(f32::INFINITY))
        .request_focus();
    let found = matching(families, search);
    let mut chosen = found.first().filter(|_| ui.input(|input| input.key_pressed(Key::Enter)));
    let height = (ui.ctx().content_rect().height() - 130.0).clamp(ROW, 420.0);
    let list =
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
    list.show_rows(ui, ROW, found.len(), |ui, rows| {
        for entry @ (_, block) in &found[rows] {
            ui.horizontal(|ui| {
                swatch(ui, block);
                if ui
                    .add(Button::selectable(Some(block.name()) == held, block.name()).truncate())
                    .clicked()
                {
                    chosen = Some(entry);
                }
            });
        }
    });
    chosen.map(|&(id, _)| id)
}

#[cfg(test)]
mod tests {
    use farvox::Family;

    use super::*;

    #[test]
    fn list_has_a_family_in_place_of_the_cube_that_an_earlier_import_made() {
        let (mut blocks, block) = (Blocks::new(), |name| Block::new(name, [9; 3]));
        for plain in [block("ladder"), block("grass"), block("grass").with_tint([1; 3])] {
            blocks.add(plain).unwrap();
        }
        blocks.add_family(&Family::of(Preset::Ladder, block("ladder"))).unwrap();
        let listed = Vec::from_iter(families(&blocks).iter().map(|it| (it.1.state(), it.1.tint())));
        assert_eq!(listed, [("grass".into(), None), ("ladder[facing=north]".into(), None)]);
    }
}
