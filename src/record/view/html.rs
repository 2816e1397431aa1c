//! The viewer: the files in `page/` and a timeline, joined into one page.

use std::io::{self, Write};

use serde_json::json;

use super::timeline::Timeline;

const PAGE: &str = include_str!("page/index.html");
const STYLE: &str = include_str!("page/style.css");

macro_rules! modules {
    ($($name:literal)*) => {
        &[$((concat!("page/", $name, ".js"), include_str!(concat!("page/", $name, ".js")))),*]
    };
}

/// Each with the name by which the others import it.
const MODULES: &[(&str, &str)] = modules!(
    "address" "axis" "controls" "diagram" "diagram-arrows" "diagram-faults" "diagram-operations"
    "diagram-rows" "dom" "geometry" "gestures" "labels" "layout" "legend" "main" "map" "map-links"
    "map-traffic" "keys" "panels" "picture" "player" "run" "scale" "scatter" "stage" "symbols" "tip"
    "view" "words"
);
const PLAY_MODULES: &[(&str, &str)] = modules!("game" "move-list" "move-menu" "moves" "play");

pub(super) fn write(timeline: &Timeline, is_playable: bool, out: &mut dyn Write) -> io::Result<()> {
    // An import map of data addresses lets the browser itself join the modules, with no bundler.
    let mut import_map = json!({"imports": {}});
    for &(name, code) in MODULES.iter().chain(if is_playable { PLAY_MODULES } else { &[] }) {
        import_map["imports"][name] = address(code).into();
    }
    // Only the page of `play` may make requests, and only to the program that served it.
    let (sources, play) =
        if is_playable { ("; connect-src 'self'", r#" import "page/play.js";"#) } else { ("", "") };
    let page = PAGE
        .replace("<!--STYLE-->", &format!("<style>\n{STYLE}</style>"))
        .replace("<!--SOURCES-->", sources);
    let (top, bottom) = page.split_once("<!--SCRIPTS-->").unwrap_or((&page, ""));
    write!(out, r#"{top}<script id="data" type="application/json">"#)?;
    timeline.write_json(&mut Embedded(out))?;
    write!(out, "</script>\n<script type=\"importmap\">")?;
    write!(Embedded(out), "{import_map}")?;
    write!(
        out,
        "</script>\n<script type=\"module\">import \"page/main.js\";{play}</script>{bottom}"
    )
}

/// Writes JSON with every `<` escaped, so that no text in it can close the element that holds it.
struct Embedded<'a>(&'a mut dyn Write);

impl Write for Embedded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'<') {
            match part.strip_suffix(b"<") {
                Some(text) => self.0.write_all(text).and_then(|()| self.0.write_all(b"\\u003c"))?,
                None => self.0.write_all(part)?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn address(code: &str) -> String {
    let code = code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A");
    format!("data:text/javascript;charset=utf-8,{code}")
}
