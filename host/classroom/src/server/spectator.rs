//! The trainer's routes that show a world: a trainee's as it runs, or an attempt's replay. A browser gets the
//! player, and the player gets a socket.

use std::sync::{Arc, mpsc as std_mpsc};

use axum::extract::ws::WebSocket;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use storm_protocol::Command;
use storm_protocol::wire::{MESSAGE_BYTES_AT_MOST, ToClient, ToServer};
use tokio::time::sleep;

use super::pages;
use super::socket::{HANDSHAKE_TIMEOUT, INTERVAL, SILENCE_TIMEOUT, Stream, close_with, receive, write};
use crate::class::Class;
use crate::refusal::{Refusal, RefusalCode};
use crate::spectating::{self, Showing, Subject};

type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

pub(super) async fn watch(
    State(class): State<Arc<Class>>,
    Path((token, id)): Path<(String, String)>,
    upgrade: Upgrade,
) -> Response {
    let name = class.records.register().trainee(&id).ok().map(|trainee| trainee.name.clone());
    let title = name.map(|name| class.records.language().text("watch-title", &[("name", &name)]));
    respond(class, token, Subject::Trainee(id), title, "../../../", upgrade)
}

pub(super) async fn replay(
    State(class): State<Arc<Class>>,
    Path((token, id)): Path<(String, String)>,
    upgrade: Upgrade,
) -> Response {
    let register = class.records.register();
    let title = register.attempt_record(&id).map(|record| {
        class.records.language().text("replay-title", &[("name", &spectating::names(&register, record))])
    });
    respond(class, token, Subject::Attempt(id), title, "../../../../", upgrade)
}

/// `title` is None if the class has no such subject.
fn respond(
    class: Arc<Class>,
    token: String,
    subject: Subject,
    title: Option<String>,
    root: &str,
    upgrade: Upgrade,
) -> Response {
    match (title, upgrade) {
        (None, Err(_)) => pages::refusal(&class, &Refusal::missing()),
        (None, Ok(_)) => Refusal::missing().in_language(class.records.language()).into_response(),
        (Some(title), Err(_)) => pages::spectator(&class, &title, root),
        (Some(_), Ok(upgrade)) => upgrade
            .max_message_size(MESSAGE_BYTES_AT_MOST)
            .max_frame_size(MESSAGE_BYTES_AT_MOST)
            .on_upgrade(move |socket| serve(socket, class, token, subject)),
    }
}

async fn begin(
    stream: &mut Stream,
    class: Arc<Class>,
    token: String,
    subject: Subject,
) -> Result<Showing, Refusal> {
    let Some(Some(ToServer::Hello(hello))) = receive(stream, HANDSHAKE_TIMEOUT).await? else {
        return Err(Refusal::new(RefusalCode::Malformed, "the first message must be `hello`"));
    };
    Refusal::require_protocol(hello.protocol)?;
    spectating::start(class, token, subject, hello.cached_files)
}

async fn serve(socket: WebSocket, class: Arc<Class>, token: String, subject: Subject) {
    let (mut sink, mut stream) = socket.split();
    let refusal = match begin(&mut stream, class.clone(), token, subject).await {
        Err(refusal) => Some(refusal),
        Ok(Showing { commands, mut batches, refusal }) => tokio::select! {
            refusal = read(&mut stream, commands) => refusal,
            has_ended = write(&mut sink, &mut batches) => if has_ended.is_some() { refusal.await.ok() } else { None },
        },
    };
    if let Some(refusal) = refusal {
        close_with(sink, ToClient::Refused(refusal.in_language(class.records.language()).into())).await;
    }
}

/// Passes on the commands that move a replay's clock. Returns the refusal that ended this, or `None` if the client
/// has gone.
async fn read(stream: &mut Stream, commands: std_mpsc::SyncSender<Command>) -> Option<Refusal> {
    loop {
        match receive(stream, SILENCE_TIMEOUT).await {
            Err(refusal) => return Some(refusal),
            Ok(None | Some(Some(ToServer::Leave))) => return None,
            Ok(Some(None)) => {}
            Ok(Some(Some(ToServer::Command { number: None, command }))) if !command.changes_run() => {
                if matches!(
                    command,
                    Command::Pause(_) | Command::Speed(_) | Command::Seek(_) | Command::Step(_)
                ) {
                    _ = commands.try_send(spectating::limit_speed(command));
                }
            }
            Ok(Some(Some(_))) => return Some(Refusal::request("refused-spectator", &[])),
        }
        sleep(INTERVAL).await;
    }
}
