//! `serve --cert --key`, with certificates that OpenSSL makes for each test.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use super::{Class, http, join, text};
use crate::support::{Desk, Run, Stopped, assert_says, skip};

const NAMES: &str = "-addext subjectAltName=IP:127.0.0.1,DNS:localhost";
const ELLIPTIC: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

fn openssl(desk: &Desk, line: &str) {
    Run::of(Command::new("openssl").args(line.split(' ')).current_dir(desk.path(""))).exits(0);
}

/// A desk with the self-signed `a.crt` and its key `a.key`, made as most guides say.
fn desk() -> Option<Desk> {
    if Command::new("openssl").arg("version").output().is_err() {
        skip("there is no openssl");
        return None;
    }
    let desk = Desk::with(&[("a.script", "ana grasp hammer")]);
    openssl(&desk, &format!("req -x509 {ELLIPTIC} -keyout a.key -out a.crt -subj /CN=a {NAMES}"));
    Some(desk)
}

fn read(desk: &Desk, name: &str) -> String {
    std::fs::read_to_string(desk.path(name)).unwrap()
}

fn serve<'a>(desk: &'a Desk, certificate: &str, key: &str) -> Class<'a> {
    Class::serve(desk, &["workshop/nailing", "--cert", certificate, "--key", key])
}

fn join_trusting(desk: &Desk, link: &str, trusted: &str) -> Run {
    Run::of(desk.command(&["join", link, "--script", "a.script", "--json"]).env("SSL_CERT_FILE", trusted))
}

#[test]
fn a_class_is_served_over_https_while_other_clients_stall_or_speak_plain_http() {
    let Some(desk) = desk() else { return };
    let class = serve(&desk, "a.crt", "a.key");
    let link = class.join_url();
    assert!(link.starts_with("https://127.0.0.1:"), "{link}");
    let address = link.split('/').nth(2).unwrap();
    let stall = |start: &[u8]| {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(start).map(|()| stream).unwrap()
    };
    let mut stalled = [&b""[..], b"\x16\x03\x01\x02\x00\x01"].map(stall);
    let _noise = [&b"GET /"[..], b"\x16 not a handshake", &[0xff; 300]].map(stall);

    let plain = link.replace("https:", "http:");
    let (status, advice) = http(&plain, None, &[]);
    assert_eq!(status, 400);
    assert_says(advice, &["https://"]);
    let joined = join_trusting(&desk, &link, "a.crt").exits(0).events("joined");
    assert!(text(&joined[0]["join_url"]).starts_with("https://"));
    assert_says(join(&plain, &[], "").exits(3).stdout, &["starts with https://"]);

    let mut client = Command::new("openssl");
    client.args(["s_client", "-quiet", "-verify_return_error", "-CAfile", "a.crt", "-connect", address]);
    client.current_dir(desk.path("")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut client = Stopped(client.spawn().unwrap());
    let path = class.address("state").replace(&format!("https://{address}"), "");
    let headers = format!("Host: {address}\r\nOrigin: https://{address}\r\nConnection: close");
    write!(client.0.stdin.as_ref().unwrap(), "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    assert_says(std::io::read_to_string(client.0.stdout.take().unwrap()).unwrap(), &["200 OK", &link]);

    for stream in &mut stalled {
        stream.set_read_timeout(Some(super::PATIENCE)).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0, "the server gives up on a stalled handshake");
    }
}

#[test]
fn join_refuses_a_certificate_that_is_not_trusted_or_is_for_another_name() {
    let Some(desk) = desk() else { return };
    let other_name = "-addext subjectAltName=DNS:class.example";
    openssl(&desk, &format!("req -x509 {ELLIPTIC} -keyout b.key -out b.crt -subj /CN=b {other_name}"));
    let arguments =
        ["serve", "workshop/nailing", "--port", "0", "--json", "--cert", "b.crt", "--key", "b.key"];
    let mut server = Stopped(desk.command(&arguments).spawn().unwrap());
    let mut output = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let listening: serde_json::Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
    let link = text(&listening["join_url"]);
    assert_says(join_trusting(&desk, &link, "a.crt").exits(3).stdout, &["does not trust", "SSL_CERT_FILE"]);
    assert_says(join_trusting(&desk, &link, "b.crt").exits(3).stdout, &["not valid for name"]);
    server.0.kill().unwrap();
    let warnings = std::io::read_to_string(server.0.stderr.take().unwrap()).unwrap();
    assert_says(warnings, &["the certificate is not for 127.0.0.1"]);
}

#[test]
fn pem_is_read_as_people_save_it() {
    let Some(desk) = desk() else { return };
    openssl(
        &desk,
        &format!(
            "req -x509 {ELLIPTIC} -keyout middle.key -out middle.crt -subj /CN=middle -CA a.crt -CAkey a.key"
        ),
    );
    let issue = |name: &str, names: &str| {
        let issuer = "-CA middle.crt -CAkey middle.key -addext basicConstraints=CA:FALSE";
        openssl(
            &desk,
            &format!("req -x509 -key {name}.key -out {name}.crt -subj /CN={name} {issuer} {names}"),
        );
        [format!("{name}.crt"), format!("{name}.key")].map(|file| read(&desk, &file))
    };
    openssl(&desk, "genrsa -traditional -out rsa.key 2048");
    openssl(&desk, "ecparam -genkey -name secp384r1 -out sec1.key");
    let [rsa, rsa_key] = issue("rsa", NAMES);
    let [sec1, sec1_key] = issue("sec1", "-addext subjectAltName=DNS:localhost");
    assert!(rsa_key.contains("BEGIN RSA PRIVATE KEY") && sec1_key.contains("BEGIN EC PARAMETERS"));
    let middle = read(&desk, "middle.crt");
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf_16 =
        |text: &str| from_windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    desk.write("chain.pem", from_windows(&format!("{rsa}{middle}")));
    desk.write("wide.key", utf_16(&rsa_key));
    desk.write(
        "both.pem",
        format!("Bag Attributes\n    friendlyName: é\n{sec1_key}{}{}", middle.trim(), sec1.trim()),
    );
    for (certificate, key, host) in
        [("chain.pem", "wide.key", "127.0.0.1"), ("both.pem", "both.pem", "localhost")]
    {
        let class = serve(&desk, certificate, key);
        assert!(class.join_url().starts_with(&format!("https://{host}:")), "{}", class.join_url());
        join_trusting(&desk, &class.join_url(), "a.crt").exits(0);
    }
}

#[test]
fn each_fault_of_a_certificate_or_key_is_named_before_anything_is_written() {
    let Some(desk) = desk() else { return };
    openssl(&desk, "ecparam -genkey -name prime256v1 -out other.key");
    openssl(&desk, "genrsa -out short.key 1024");
    openssl(&desk, "pkey -in a.key -aes128 -passout pass:test -out locked.key");
    openssl(&desk, "pkey -in a.key -traditional -aes128 -passout pass:test -out old.key");
    openssl(&desk, "x509 -in a.crt -outform der -out a.der");
    desk.write("cut.crt", &read(&desk, "a.crt")[..200]);
    desk.write("noise.crt", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    desk.write("folder/empty", "");
    for (flags, words) in [
        ("--cert a.crt", "--key"),
        ("--key a.key", "--cert"),
        ("--cert b.crt --key a.key", "--cert: there is no file `b.crt`"),
        ("--cert a.crt --key folder", "--key: cannot read `folder`"),
        ("--cert a.key --key a.crt", "swapped"),
        ("--cert a.crt --key a.crt", "has no private key"),
        ("--cert folder/empty --key a.key", "has no certificate"),
        ("--cert a.der --key a.key", "-inform der"),
        ("--cert cut.crt --key a.key", "cut short"),
        ("--cert noise.crt --key a.key", "damaged"),
        ("--cert a.crt --key other.key", "does not match the certificate in `a.crt`"),
        ("--cert a.crt --key short.key", "RSA of 2,048"),
        ("--cert a.crt --key locked.key", "encrypted"),
        ("--cert a.crt --key old.key", "encrypted"),
    ] {
        let line = format!("serve workshop/nailing --port 0 {flags}");
        assert_says(desk.storm(&line.split(' ').collect::<Vec<_>>()).exits(2).stderr, &[words]);
    }
    assert!(!desk.path("storm-class").exists());
}
