//! The messages that show for a while above the dock.

use kiss3d::egui::{Align, Align2, FontId, Rect, Ui, vec2};
use storm_protocol::Tone;

use super::Viewer;
use super::controls::{GAP, PADDING, stack};
use crate::window::theme;
use crate::window::widgets::trace_widget;

const WIDTH: f32 = 620.0;
const MISSING_FONT_SECONDS: f64 = 15.0;

impl Viewer {
    pub(super) fn messages(&mut self, ui: &Ui, area: Rect) {
        let missing_font = self.missing_font(ui.input(|input| input.time));
        let player = &self.player;
        let lesson = player.frame().lesson.as_ref();
        let mut on_card =
            lesson.into_iter().flat_map(|lesson| lesson.hint.iter().chain([&lesson.instruction]));
        let latest = player
            .latest_message()
            .filter(|entry| !on_card.any(|text| !text.is_empty() && entry.text.ends_with(text)));
        let advice = player.bottom_banners().into_iter().filter(|(_, tone)| *tone == Tone::Action);
        let messages = (latest.map(|entry| (entry.text.clone(), entry.tone)).into_iter())
            .chain(player.top_banners().map(|(text, tone)| (text.to_owned(), tone)))
            .chain(missing_font.map(|text| (text, Tone::Trouble)))
            .chain(advice.filter(|_| player.popup.is_none()));
        let width = WIDTH.min(area.width()) - 5.0 * PADDING;
        let mut bottom = area.center_bottom();
        for (text, tone) in messages {
            let color = if tone == Tone::Answer { theme::TEXT } else { theme::tone(tone) };
            let galley =
                ui.painter().layout(text.replace('✓', "✔"), FontId::proportional(15.0), color, width);
            let rect = Align2::CENTER_BOTTOM.anchor_size(bottom, galley.size() + vec2(3.0, 1.6) * PADDING);
            ui.painter().rect_filled(rect, 10.0, theme::SUNKEN.gamma_multiply(0.95));
            stack(ui, rect, Align::Center, [galley]);
            trace_widget(ui, "message", &text, rect.center());
            bottom.y = rect.top() - GAP;
        }
    }

    /// Names the fonts to install, for a while after one is found missing. A trainee may not see the terminal.
    fn missing_font(&mut self, time: f64) -> Option<String> {
        let fonts = self.typesetter.missing_fonts();
        let (count, since) = &mut self.screen.missing_fonts;
        if std::mem::replace(count, fonts.len()) != fonts.len() {
            *since = time;
        }
        let is_news = !fonts.is_empty() && time < *since + MISSING_FONT_SECONDS;
        is_news.then(|| self.player.text_with("window-no-font", &[("thing", &fonts.join(", "))]))
    }
}
