//! What the studio refuses.

use serde_json::json;

use super::{JSON, Studio, snapshot};
use crate::classroom::http;
use crate::support::Desk;

#[test]
fn only_the_studios_own_page_is_answered() {
    let desk = Desk::new();
    let studio = Studio::open(&desk, "pack");
    let before = snapshot(&desk.path(""));
    let (url, edit) =
        (format!("{}edit", studio.url), studio.setting(&[(&["title"], json!("Changed"))]).to_string());
    let (origin, token) = studio.url.trim_end_matches('/').rsplit_once('/').unwrap();
    for header in [
        ("origin", "http://example.com"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("host", "example.com"),
    ] {
        assert_eq!(http(&url, Some(&edit), &[JSON, header]).0, 403, "{header:?}");
        assert_eq!(http(&format!("{}board", studio.url), None, &[header]).0, 403, "{header:?}");
    }
    assert_eq!(http(&url.replace(token, &"0".repeat(token.len())), Some(&edit), &[JSON]).0, 403);
    assert!(snapshot(&desk.path("")) == before);
    assert_eq!(http(&url, Some(&edit), &[JSON, ("origin", origin)]).0, 200);
}

#[test]
fn no_request_reads_or_writes_outside_the_pack() {
    let desk = Desk::with(&[("outside/a.toml", "title = 'secret'")]);
    let mut studio = Studio::open(&desk, "pack");
    let mut files = vec!["../outside/a.toml".to_owned(), desk.path("outside/a.toml").display().to_string()];
    #[cfg(unix)]
    for (target, link) in [("outside/a.toml", "linked.toml"), ("outside", "pictures")] {
        std::os::unix::fs::symlink(desk.path(target), desk.path("pack").join(link)).unwrap();
        files.push(if link == "pictures" { "pictures/a.toml" } else { link }.to_owned());
    }
    let before = snapshot(&desk.path("outside"));
    let mut requests = vec![("attach/a.png".to_owned(), Some("picture".to_owned())); usize::from(cfg!(unix))];
    for file in files {
        let change = json!({ "file": file, "path": ["title"], "was": null, "to": { "value": "changed" } });
        let escaped = format!("..%2F..%2F{}", file.replace('/', "%2F"));
        requests.extend([
            ("edit".to_owned(), Some(json!({ "is": "patch", "label": "", "changes": [change] }).to_string())),
            ("edit".to_owned(), Some(json!({ "is": "open", "scenario": file }).to_string())),
            (
                "job".to_owned(),
                Some(json!({ "is": "import", "model": format!("../../{file}"), "options": [] }).to_string()),
            ),
            (format!("upload/{escaped}"), Some("changed".to_owned())),
            (format!("out/{escaped}"), None),
            (format!("translation/{escaped}"), None),
        ]);
    }
    for (path, body) in requests {
        let (status, answer) = studio.request(&path, body.as_deref());
        assert!(status == 400 && !answer.contains("secret"), "{path} {body:?}: {status} {answer}");
    }
    let model = studio.setting(&[(&["objects", "bench", "look", "model"], json!("../outside/a.toml"))]);
    let board = studio.edit(model, "course");
    assert!(board["course"]["errors"][0].is_object() && !board.to_string().contains("'secret'"));
    assert!(snapshot(&desk.path("outside")) == before);
}
