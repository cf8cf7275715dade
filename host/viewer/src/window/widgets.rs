//! Small widgets that the panels share. Their positions are logged, for programs that drive the window.

use kiss3d::egui::{self, Key, Label, Pos2, Response, ScrollArea, Ui, Widget, WidgetText};

pub(super) fn trace_widget(ui: &Ui, kind: &str, name: &str, at: Pos2) {
    // A card is laid out unseen at first, in order to measure it.
    if !ui.is_visible() {
        return;
    }
    let at = at * ui.pixels_per_point();
    tracing::trace!(target: "storm_viewer::layout", "{kind} {name:?} at {:.0} {:.0}", at.x, at.y);
}

pub(super) fn add_traced(ui: &mut Ui, kind: &str, name: &str, widget: impl Widget) -> Response {
    let response = ui.add(widget);
    trace_widget(ui, kind, name, response.rect.center());
    response
}

pub(super) fn button(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    add_traced(ui, "button", text, egui::Button::new(text).selected(is_on))
}

pub(super) fn wrapped(text: impl Into<WidgetText>) -> Label {
    Label::new(text).wrap()
}

pub(super) fn scroll_area(id: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(id).auto_shrink(false)
}

/// Whether Enter was pressed in a text field.
pub(super) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}
