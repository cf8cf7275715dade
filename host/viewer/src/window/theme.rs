//! The window's colors, fonts and spacing.
use kiss3d::egui::{self, Color32, Context, FontId, RichText, TextFormat, TextStyle, Ui};
use storm_protocol::Tone;

pub(super) const ACCENT: Color32 = Color32::from_rgb(0xff, 0xc2, 0x3d);
pub(super) const TEXT: Color32 = Color32::from_rgb(0xe8, 0xea, 0xee);
pub(super) const MUTED: Color32 = Color32::from_rgb(0x9d, 0xa5, 0xb2);
pub(super) const DETAIL: Color32 = Color32::from_rgb(0xc0, 0xc7, 0xd2);
pub(super) const CHOSEN: Color32 = Color32::from_rgb(0x4d, 0x40, 0x22);
pub(super) const PANEL: Color32 = Color32::from_rgb(0x22, 0x27, 0x30);
pub(super) const SUNKEN: Color32 = Color32::from_rgb(0x17, 0x1b, 0x22);
pub(super) const RAISED: Color32 = Color32::from_rgb(0x37, 0x3f, 0x4c);
pub(super) const GOOD: Color32 = Color32::from_rgb(0x86, 0xd1, 0x96);
pub(super) const ERROR: Color32 = Color32::from_rgb(0xff, 0x93, 0x84);
pub(super) const LINK: Color32 = Color32::from_rgb(0x7c, 0xd0, 0xff);

pub(super) fn apply(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        use TextStyle::{Body, Button, Heading, Small};
        let sizes = [(Small, 12.0), (Body, 14.0), (Button, 14.0), (Heading, 17.0)];
        style.text_styles.extend(sizes.map(|(style, size)| (style, FontId::proportional(size))));
        style.spacing.item_spacing = egui::vec2(6.0, 4.0);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, SUNKEN);
        visuals.selection.bg_fill = Color32::from_rgb(0x6b, 0x53, 0x1c);
        visuals.selection.stroke.color = ACCENT;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        (visuals.widgets.inactive.weak_bg_fill, visuals.widgets.inactive.bg_fill) = (RAISED, RAISED);
        (visuals.weak_text_color, visuals.hyperlink_color) = (Some(MUTED), LINK);
    });
}

pub(super) fn panel() -> egui::Frame {
    egui::Frame::NONE.fill(PANEL).inner_margin(egui::Margin::symmetric(10, 7))
}

/// A bare panel at the bottom of another, with a gap above it.
pub(super) fn footer(id: &'static str, top: i8) -> egui::Panel {
    let frame = egui::Frame::NONE.inner_margin(egui::Margin { top, ..egui::Margin::ZERO });
    egui::Panel::bottom(id).frame(frame).resizable(false)
}

pub(super) fn format(size: f32, color: Color32) -> TextFormat {
    TextFormat::simple(FontId::proportional(size), color)
}

pub(super) fn tone(tone: Tone) -> Color32 {
    match tone {
        Tone::Heading => ACCENT,
        Tone::Action => TEXT,
        Tone::Notice => LINK,
        Tone::Answer => MUTED,
        Tone::Success => GOOD,
        Tone::Trouble => ERROR,
    }
}

/// The title of a group within a panel.
pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).small().color(ACCENT));
}
