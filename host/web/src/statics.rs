//! The style sheet, the script and the icon, which are in the binary.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::routing::get;

const STYLE: &str = concat!(
    include_str!("../static/base.css"),
    include_str!("../static/frame.css"),
    include_str!("../static/prose.css"),
    include_str!("../static/screens.css")
);
const SCRIPT: &str = concat!(
    include_str!("../static/wiki.js"),
    include_str!("../static/forms.js"),
    include_str!("../static/editor.js"),
    include_str!("../static/review.js")
);
const FILES: [(&str, &str, &str); 3] = [
    ("/_static/wiki.css", "text/css; charset=utf-8", STYLE),
    ("/_static/wiki.js", "text/javascript; charset=utf-8", SCRIPT),
    ("/_static/icon.svg", "image/svg+xml", include_str!("../static/icon.svg")),
];

/// It changes with the files, so that browsers can keep them for good.
pub(crate) fn stamp() -> &'static str {
    static STAMP: LazyLock<String> = LazyLock::new(|| {
        wikicell_wiki::hash_file(FILES.map(|(_, _, text)| text).concat().as_bytes())
    });
    &STAMP[..10]
}

pub(crate) fn routes() -> Router {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(
            path,
            get((
                [
                    (header::CONTENT_TYPE, kind),
                    (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
                ],
                text,
            )),
        )
    })
}
