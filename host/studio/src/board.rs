//! What every open page is to show: the latest JSON of each topic. A page is sent only the topics that have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use itertools::Itertools;
use serde::Serialize;
use storm_protocol::wire::encode;
use tokio::sync::watch;

type Topics = BTreeMap<String, Arc<str>>;

#[derive(Default)]
pub(crate) struct Board(watch::Sender<Topics>);

impl Board {
    pub(crate) fn post(&self, topic: &str, value: &impl Serialize) {
        self.post_together([(topic.to_owned(), encode(value))]);
    }

    /// No page sees some of these topics without the others.
    pub(crate) fn post_together(&self, topics: impl IntoIterator<Item = (String, String)>) {
        self.0.send_if_modified(|board| {
            let changed =
                topics.into_iter().filter(|(topic, json)| board.get(topic).is_none_or(|old| **old != *json));
            let changed = changed.map(|(topic, json)| (topic, json.into())).collect_vec();
            let is_changed = !changed.is_empty();
            board.extend(changed);
            is_changed
        });
    }

    /// Keeps a page up to date, until it goes.
    pub(crate) async fn serve(&self, mut socket: WebSocket) {
        let (mut board, mut sent) = (self.0.subscribe(), Topics::new());
        loop {
            let now = board.borrow_and_update().clone();
            let news =
                now.iter().filter(|(topic, json)| sent.get(*topic).is_none_or(|old| !Arc::ptr_eq(old, json)));
            let news = news.map(|(topic, json)| format!("{}:{json}", encode(topic))).join(",");
            if !news.is_empty() && socket.send(Message::text(format!("{{{news}}}"))).await.is_err() {
                return;
            }
            sent = now;
            tokio::select! {
                _ = board.changed() => {}
                received = socket.recv() => if !matches!(received, Some(Ok(_))) { return },
            }
        }
    }
}
