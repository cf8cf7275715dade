//! Makes egui's text legible in any script.
//!
//! egui shapes text, but has fonts only for Latin, Greek and Cyrillic, and puts words from left to right. Its
//! widgets offer no way in to their layout, so the text is mended after it has been painted.

mod direction;
mod fonts;

use kiss3d::egui::layers::ShapeIdx;
use kiss3d::egui::{Context, LayerId, Shape};
use storm_protocol::Stage;

use fonts::Fonts;

pub struct Typesetter {
    fonts: Fonts,
}

impl Typesetter {
    /// Starts from the fonts that the context has.
    pub fn new(context: &Context) -> Self {
        Self { fonts: Fonts::new(context.fonts(|fonts| fonts.definitions().clone())) }
    }

    /// Mends all the text that has been painted in this pass. Returns false if fonts had to be loaded, since
    /// those take effect only in the next pass.
    pub fn mend(&mut self, context: &Context, stage: &Stage) -> bool {
        let mut layers: Vec<_> = context.memory(|memory| memory.layer_ids().collect());
        if !layers.contains(&LayerId::background()) {
            layers.push(LayerId::background());
        }
        let mut texts = Vec::new();
        context.graphics(|graphics| {
            for (layer, list) in layers.iter().filter_map(|layer| Some((*layer, graphics.get(*layer)?))) {
                for (position, entry) in list.all_entries().enumerate() {
                    if let Shape::Text(text) = &entry.shape
                        && !text.galley.text().is_ascii()
                    {
                        texts.push((layer, ShapeIdx(position), text.clone()));
                    }
                }
            }
        });
        let characters = texts.iter().flat_map(|(.., text)| text.galley.text().chars());
        let has_loaded = self.fonts.cover(characters, &stage.language);
        if has_loaded {
            context.set_fonts(self.fonts.definitions.clone());
        }
        for (layer, position, text) in texts {
            let Some(shapes) = direction::reorder(context, &text, stage.is_right_to_left) else { continue };
            context.graphics_mut(|graphics| {
                graphics.entry(layer).mutate_shape(position, |entry| entry.shape = Shape::Vec(shapes));
            });
        }
        !has_loaded
    }

    /// The fonts to install for the characters that no installed font has, in the order met.
    pub fn missing_fonts(&self) -> &[String] {
        &self.fonts.missing
    }
}
