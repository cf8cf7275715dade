//! The cards and the large controls that the technician's screen is made of.

use std::sync::Arc;

use kiss3d::egui::{
    self, Align, Align2, Color32, Context, FocusDirection, FontId, Galley, Id, InnerResponse, Layout, Order,
    Pos2, Rect, Response, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, vec2,
};
use storm_scene::Player;

use crate::window::theme;
use crate::window::widgets::{trace_widget, wrapped};

/// The space inside a card's edge.
pub(super) const PADDING: f32 = 10.0;
/// The least height of a control, which suits a finger.
pub(super) const CONTROL: f32 = 40.0;
pub(super) const GAP: f32 = 6.0;
const RADIUS: f32 = 8.0;

/// A card that floats over the scene, with its `pivot` corner `at` a point.
pub(super) struct Card {
    pub(super) id: Id,
    pub(super) order: Order,
    pub(super) pivot: Align2,
    pub(super) at: Pos2,
    pub(super) width: f32,
    /// Whatever is higher than this scrolls.
    pub(super) height: f32,
    pub(super) is_right_to_left: bool,
}

impl Card {
    /// Returns the height that the card needs, and its response.
    pub(super) fn show(self, context: &Context, contents: impl FnOnce(&mut Ui)) -> InnerResponse<f32> {
        let shadow =
            egui::Shadow { offset: [0, 3], blur: 14, spread: 0, color: Color32::from_black_alpha(80) };
        // The side margins scroll with the contents, which leaves the scroll bar beside them.
        let margin = PADDING as i8;
        let frame = egui::Frame::NONE.fill(theme::PANEL).corner_radius(12.0).shadow(shadow);
        let frame = frame.inner_margin(egui::Margin::symmetric(0, margin));
        let sides = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(margin, 0));
        let layout = Layout::top_down(if self.is_right_to_left { Align::Max } else { Align::Min });
        let inside = vec2(self.width, self.height - 2.0 * PADDING).max(vec2(40.0, 20.0));
        let scrolled = |ui: &mut Ui| {
            ui.set_width(inside.x);
            ui.spacing_mut().item_spacing = vec2(GAP, GAP);
            ui.spacing_mut().interact_size.y = 16.0;
            ui.spacing_mut().scroll.dormant_handle_opacity = 0.5;
            let list = ScrollArea::vertical().max_height(inside.y).min_scrolled_height(inside.y);
            let shown = list
                .auto_shrink([false, true])
                .animated(false)
                .show(ui, |ui| sides.show(ui, |ui| ui.with_layout(layout, contents)));
            shown.content_size.y + 2.0 * PADDING
        };
        let area = egui::Area::new(self.id).order(self.order).pivot(self.pivot).fixed_pos(self.at);
        area.sense(Sense::CLICK | Sense::DRAG)
            .fade_in(false)
            .show(context, |ui| frame.show(ui, scrolled).inner)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Look {
    #[default]
    Raised,
    Flat,
    Primary,
    Chosen,
    /// It can be read, but not used.
    Disabled,
}

impl Look {
    pub(super) fn chosen_if(self, is_chosen: bool) -> Self {
        if is_chosen { Self::Chosen } else { self }
    }

    pub(super) fn enabled_if(self, is_enabled: bool) -> Self {
        if is_enabled { self } else { Self::Disabled }
    }

    /// The colors of the main text and of the smaller text.
    pub(super) fn text(self) -> [Color32; 2] {
        match self {
            Self::Raised | Self::Flat => [Color32::WHITE, theme::DETAIL],
            Self::Primary => [theme::SUNKEN; 2],
            Self::Chosen => [theme::ACCENT, theme::TEXT],
            Self::Disabled => [theme::MUTED; 2],
        }
    }

    pub(super) fn sense(self) -> Sense {
        if self == Self::Disabled { Sense::hover() } else { Sense::click() }
    }

    /// Paints a control's background and its ring of focus, and logs where it is.
    pub(super) fn paint(self, ui: &Ui, response: &Response, kind: &str, name: &str) {
        let is_hovered = response.hovered() && self != Self::Disabled;
        let fill = match self {
            Self::Flat if is_hovered => theme::RAISED,
            Self::Flat | Self::Disabled => Color32::TRANSPARENT,
            Self::Raised => theme::RAISED,
            Self::Primary => theme::ACCENT,
            Self::Chosen => theme::CHOSEN,
        };
        let fill = if is_hovered { fill.lerp_to_gamma(Color32::WHITE, 0.08) } else { fill };
        ui.painter().rect_filled(response.rect, RADIUS, fill);
        if is_hovered {
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        if response.has_focus() {
            ui.painter().rect_stroke(
                response.rect,
                RADIUS,
                Stroke::new(2.0, theme::LINK),
                StrokeKind::Inside,
            );
            trace_widget(ui, "focus", name, response.rect.center());
            // The arrow keys move the focus after a pass, so `gained_focus` would miss them.
            let earlier = ui.data_mut(|data| data.get_temp::<Id>(Id::new("focus")));
            if earlier != Some(response.id) {
                ui.data_mut(|data| data.insert_temp(Id::new("focus"), response.id));
                response.scroll_to_me(None);
            }
        }
        trace_widget(ui, kind, name, response.rect.center());
    }
}

/// Gives a control the focus, unless another has it.
pub(super) fn offer_focus(ui: &Ui, response: &Response) {
    if ui.is_enabled() && ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
    }
}

pub(super) fn drop_focus(context: &Context) {
    context.memory_mut(|memory| memory.stop_text_input());
}

/// Lays out a text on one line, and cuts it short if it is too long.
pub(super) fn line(ui: &Ui, text: &str, size: f32, color: Color32, width: f32) -> Arc<Galley> {
    let mut job = egui::text::LayoutJob::single_section(text.to_owned(), theme::format(size, color));
    job.wrap = egui::text::TextWrapping::truncate_at_width(width);
    ui.painter().layout_job(job)
}

/// Paints texts one under another, in the middle of a box's height.
pub(super) fn stack(ui: &Ui, rect: Rect, align: Align, texts: impl IntoIterator<Item = Arc<Galley>>) {
    let texts: Vec<_> = texts.into_iter().collect();
    let mut top = rect.center().y - texts.iter().map(|text| text.size().y).sum::<f32>() / 2.0;
    for text in texts {
        let corner = egui::pos2(rect.left() + align.to_factor() * (rect.width() - text.size().x), top);
        top += text.size().y;
        ui.painter().galley(corner, text, theme::TEXT);
    }
}

/// The side at which the reader's lines begin.
pub(super) fn start(ui: &Ui) -> Align {
    if ui.layout().prefer_right_to_left() { Align::Max } else { Align::Min }
}

/// A control as wide as its card, with a title, smaller words under that, and a sign at its end.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub(super) kind: &'a str,
    pub(super) title: &'a str,
    pub(super) detail: &'a str,
    pub(super) sign: &'a str,
    pub(super) look: Look,
    pub(super) indent: f32,
    pub(super) takes_focus: bool,
}

impl<'a> Row<'a> {
    pub(super) fn button(title: &'a str, takes_focus: bool) -> Self {
        Self { kind: "button", title, takes_focus, ..Self::default() }
    }

    pub(super) fn show(self, ui: &mut Ui) -> Response {
        let [color, faint] = self.look.text();
        let sign = line(ui, self.sign, 13.0, faint, f32::INFINITY);
        let width = ui.available_width() - 2.0 * PADDING - self.indent - sign.size().x - GAP;
        let layout = |text: &str, size, color| {
            ui.painter().layout(text.to_owned(), FontId::proportional(size), color, width)
        };
        let mut texts = vec![layout(self.title, 16.0, color)];
        texts.extend((!self.detail.is_empty()).then(|| layout(self.detail, 12.5, faint)));
        let height = texts.iter().map(|text| text.size().y).sum::<f32>() + 14.0;
        // The keyboard must reach a disabled row too, in order to scroll to it.
        let sense = self.look.sense() | Sense::FOCUSABLE;
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height.max(CONTROL)), sense);
        if self.takes_focus {
            offer_focus(ui, &response);
        }
        let name = if self.detail.is_empty() {
            self.title.to_owned()
        } else {
            format!("{}: {}", self.title, self.detail)
        };
        self.look.paint(ui, &response, self.kind, &name);
        let inside = rect.shrink2(vec2(PADDING, 0.0));
        stack(ui, inside.shrink2(vec2(self.indent, 0.0)), start(ui), texts);
        stack(ui, inside, start(ui).flip(), [sign]);
        response
    }
}

/// A row that folds and unfolds others, if there are any. Returns whether they are shown.
pub(super) fn fold(ui: &mut Ui, title: &str, has_rows: bool, is_open: &mut bool, takes_focus: bool) -> bool {
    let sign = if *is_open { "⏶" } else { "⏷" };
    let row = Row { sign, look: Look::Flat, ..Row::button(title, takes_focus) };
    if let Some(response) = has_rows.then(|| row.show(ui)).filter(Response::clicked) {
        *is_open ^= true;
        response.scroll_to_me(Some(Align::Min));
    }
    *is_open
}

/// A control that is as wide as its text.
pub(super) fn chip(ui: &mut Ui, text: &str, name: &str, look: Look) -> Response {
    let text = line(ui, text, 15.0, look.text()[0], ui.max_rect().width() - 2.0 * PADDING);
    let size = vec2(text.size().x + 2.0 * PADDING, 0.0).max(vec2(CONTROL, CONTROL));
    let (rect, response) = ui.allocate_exact_size(size, look.sense());
    look.paint(ui, &response, "button", name);
    stack(ui, rect, Align::Center, [text]);
    response
}

/// Shows what `end` adds at the end of a row, and then what `rest` adds in the room that is left.
pub(super) fn split(ui: &mut Ui, end: impl FnOnce(&mut Ui), rest: impl FnOnce(&mut Ui)) {
    let align = start(ui);
    let backwards = if align == Align::Min {
        Layout::right_to_left(Align::Min)
    } else {
        Layout::left_to_right(Align::Min)
    };
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), backwards, |ui| {
        end(ui);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), Layout::top_down(align), rest);
    });
}

/// A card's title, with a cross and the `others` at its end. Returns whether the cross was clicked.
pub(super) fn heading(ui: &mut Ui, player: &Player, title: &str, others: impl FnOnce(&mut Ui)) -> bool {
    let mut is_closed = false;
    let buttons = |ui: &mut Ui| {
        let name = player.text("window-close");
        is_closed = chip(ui, "🗙", name, Look::Flat).on_hover_text(name).clicked();
        others(ui);
    };
    split(ui, buttons, |ui| {
        ui.add_space(9.0);
        text(ui, title, 18.0, theme::ACCENT);
    });
    is_closed
}

pub(super) fn text(ui: &mut Ui, text: &str, size: f32, color: Color32) -> Response {
    ui.add(wrapped(RichText::new(text).size(size).color(color)))
}

/// A field as wide as its card, which the up and down arrows leave.
pub(super) fn field<'a>(ui: &Ui, typed: &'a mut String, hint: &str) -> TextEdit<'a> {
    let filter = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
    let field = TextEdit::singleline(typed).font(FontId::proportional(18.0)).margin(9.0).event_filter(filter);
    let hint = RichText::new(hint).size(15.0).color(theme::MUTED);
    field
        .hint_text(hint)
        .horizontal_align(start(ui))
        .vertical_align(Align::Center)
        .desired_width(f32::INFINITY)
}
