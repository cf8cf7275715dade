//! Opens a stream to a class's server, either directly or through a proxy's tunnel.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::{ClientConnection, StreamOwned};
use ureq::{Proxy, ProxyProtocol};

use super::{SILENCE_TIMEOUT, trust};
use crate::settings::proxy_for;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REPLY_BYTES_AT_MOST: usize = 16 << 10;

pub(super) trait Route: Read + Write + Send {}

impl<Stream: Read + Write + Send> Route for Stream {}

/// Returns the socket, for setting timeouts, and the stream that reaches the server over it.
pub(super) fn open(link: &str, host: &str, port: u16) -> io::Result<(TcpStream, Box<dyn Route>)> {
    let Some(proxy) = proxy_for(link) else {
        let socket = connect(host, port)?;
        return Ok((socket.try_clone()?, Box::new(socket)));
    };
    tunnel(&proxy, host, port).map_err(|error| {
        let address = format!("{}:{}", proxy.host(), proxy.port());
        io::Error::other(format!(
            "through the proxy {address}: {error}. To go straight there, add {host} to NO_PROXY"
        ))
    })
}

fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    let mut result = Err(io::Error::other("it has no address"));
    for address in (host.trim_matches(['[', ']']), port).to_socket_addrs()? {
        result = result.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    let socket = result?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(CONNECT_TIMEOUT))?;
    socket.set_write_timeout(Some(SILENCE_TIMEOUT))?;
    Ok(socket)
}

fn encrypt(socket: TcpStream, host: &str) -> io::Result<Box<dyn Route>> {
    let config = trust::client_config().map_err(io::Error::other)?;
    let name = host.trim_matches(['[', ']']).to_owned().try_into().map_err(io::Error::other)?;
    let connection = ClientConnection::new(config, name).map_err(io::Error::other)?;
    Ok(Box::new(StreamOwned::new(connection, socket)))
}

fn tunnel(proxy: &Proxy, host: &str, port: u16) -> io::Result<(TcpStream, Box<dyn Route>)> {
    let socket = connect(proxy.host(), proxy.port())?;
    let mut route = match proxy.protocol() {
        ProxyProtocol::Https => encrypt(socket.try_clone()?, proxy.host())?,
        _ => Box::new(socket.try_clone()?),
    };
    let mut request = format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n");
    if let Some(name) = proxy.username() {
        let credentials = STANDARD.encode(format!("{name}:{}", proxy.password().unwrap_or_default()));
        request += &format!("Proxy-Authorization: Basic {credentials}\r\n");
    }
    route.write_all(format!("{request}\r\n").as_bytes())?;
    route.flush()?;
    // One byte at a time, since whatever follows the proxy's reply is the server's.
    let mut reply = Vec::new();
    while !reply.ends_with(b"\r\n\r\n") && reply.len() < REPLY_BYTES_AT_MOST {
        let mut byte = [0];
        route.read_exact(&mut byte)?;
        reply.extend(byte);
    }
    let status =
        String::from_utf8_lossy(&reply).split_whitespace().nth(1).and_then(|code| code.parse::<u16>().ok());
    match status {
        Some(200..300) => Ok((socket, route)),
        Some(status) => Err(io::Error::other(format!("it answered {status}"))),
        None => Err(io::Error::other("it does not answer as a proxy does")),
    }
}
