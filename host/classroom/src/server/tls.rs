//! Accepts HTTPS connections. Each handshake is a task of its own, so no client waits for another.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use rustls::{ContentType, ServerConfig};
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct TlsListener {
    listener: TcpListener,
    acceptor: TlsAcceptor,
    /// The whole response to any request that is not encrypted.
    plain_response: Arc<str>,
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl TlsListener {
    /// `advice` is shown to somebody who connects with plain HTTP.
    pub(super) fn new(listener: TcpListener, config: Arc<ServerConfig>, advice: String) -> Self {
        let plain_response = format!(
            "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n\
            Connection: close\r\n\r\n{advice}",
            advice.len()
        );
        Self {
            listener,
            acceptor: config.into(),
            plain_response: plain_response.into(),
            handshakes: JoinSet::new(),
        }
    }
}

async fn handshake(
    mut stream: TcpStream,
    acceptor: TlsAcceptor,
    plain_response: Arc<str>,
) -> Option<TlsStream<TcpStream>> {
    let mut first = [0];
    stream.peek(&mut first).await.ok()?;
    if ContentType::from(first[0]) == ContentType::Handshake {
        return acceptor.accept(stream).await.ok();
    }
    stream.write_all(plain_response.as_bytes()).await.ok()?;
    stream.shutdown().await.ok()?;
    // Closing a socket with unread bytes may discard what was just sent.
    _ = copy(&mut stream, &mut sink()).await;
    None
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.listener) => {
                    let secured = handshake(stream, self.acceptor.clone(), self.plain_response.clone());
                    self.handshakes.spawn(async move { Some((timeout(HANDSHAKE_TIMEOUT, secured).await.ok()??, peer)) });
                }
                Some(finished) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = finished {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        self.listener.local_addr()
    }
}
