//! The server and `join` read the proxy variables alike.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use super::serve;
use crate::classroom::learning::delivered;
use crate::classroom::lms::Lms;
use crate::support::Desk;

/// These and no others, whatever the machine has.
pub(super) fn set_variables(command: &mut Command, variables: &[(&str, &str)]) {
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.envs(variables.iter().copied());
}

/// Opens a tunnel to the port that is asked for, always on loopback, and notes the head of the request.
fn tunnel(client: TcpStream, heads: &Mutex<Vec<String>>) -> io::Result<()> {
    let mut reader = BufReader::new(&client);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let port = head.split([' ', ':']).nth(2).unwrap().parse().unwrap();
    let server = TcpStream::connect(("127.0.0.1", port))?;
    heads.lock().unwrap().push(head);
    (&client).write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    std::thread::scope(|scope| {
        scope.spawn(|| (io::copy(&mut &server, &mut &client), client.shutdown(Shutdown::Both)));
        io::copy(&mut reader, &mut &server).and(server.shutdown(Shutdown::Both))
    })
}

/// The address 0.0.0.0 is not loopback by name, and yet reaches only this machine's own sockets.
#[test]
#[cfg_attr(windows, ignore = "Windows does not connect to 0.0.0.0")]
fn a_proxy_is_used_for_its_own_scheme_and_never_for_loopback_or_an_excepted_host() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = &format!("http://user:p%40ss@{}", listener.local_addr().unwrap())[..];
    let heads = Arc::new(Mutex::new(Vec::new()));
    let shared = heads.clone();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let heads = shared.clone();
            std::thread::spawn(move || tunnel(client, &heads));
        }
    });
    for (host, variables, is_proxied) in [
        ("0.0.0.0", &[("http_proxy", proxy)][..], true),
        ("0.0.0.0", &[("ALL_PROXY", proxy)], true),
        ("0.0.0.0", &[("HTTPS_PROXY", proxy)], false),
        ("0.0.0.0", &[("HTTP_PROXY", proxy), ("NO_PROXY", "example.com, 0.0.0.0/8")], false),
        ("0.0.0.0", &[("HTTP_PROXY", proxy), ("no_proxy", "*")], false),
        ("127.0.0.1", &[("HTTP_PROXY", proxy)], false),
    ] {
        let (desk, lms) = (Desk::with(&[("a.script", "ana switch_off pump")]), Lms::start());
        let store = lms.origin.replace("127.0.0.1", host);
        let class = serve(&desk, &["--lrs", &format!("{store}/xapi")], variables);
        let link = class.join_url().replace("127.0.0.1", host);
        let mut join = desk.command(&["join", &link, "--script", "a.script"]);
        set_variables(&mut join, variables);
        let output = join.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        delivered(&class);
        assert_eq!(lms.verbs(), "initialized");
        let heads = std::mem::take(&mut *heads.lock().unwrap());
        for url in [&store, &link] {
            let request = format!("CONNECT {} ", url.split('/').nth(2).unwrap());
            let is_meant = |head: &String| head.starts_with(&request) && head.contains("Basic dXNlcjpwQHNz");
            assert_eq!(heads.iter().any(is_meant), is_proxied, "{url} with {variables:?}: {heads:?}");
        }
    }
}
