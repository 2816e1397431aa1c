//! The viewer: the files in `page/` and a timeline, joined into one page.

use std::io::{self, Write};

use super::timeline::Timeline;

const PAGE: &str = include_str!("page/index.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = concat!(
    include_str!("page/run.js"),
    include_str!("page/canvas.js"),
    include_str!("page/ring.js"),
    include_str!("page/diagram.js"),
    include_str!("page/player.js"),
);

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    // With no `<` in it, no text of a message can close the element that holds it.
    let data = serde_json::to_string(timeline)?.replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let page =
        PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT).replace("/*DATA*/", &data);
    out.write_all(page.as_bytes())
}
