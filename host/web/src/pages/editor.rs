//! The editor. Whatever goes wrong in saving, the person gets their text back.

use askama::Template;
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use wikicell_wiki::{
    Change, LEASE_SECONDS, Locator, Markup, Permission, Seen, icons, path, word_diff,
};

use super::destination::{Destination, Start};
use super::difference::Difference;
use super::draft::Draft;
use super::tree::label;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::{self, go_to};
use crate::highlight::painter;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "pages/editor.html")]
struct Editor<'a> {
    visit: &'a Visitor,
    /// `None` for a new one.
    page: Option<&'a Seen>,
    locale: &'a str,
    path: &'a str,
    base: &'a str,
    destination: Destination<'a>,
    /// The version of the proposal that it builds on.
    earlier: String,
    draft: Draft,
    reason: &'a str,
    /// Who else has the page open.
    others: Vec<String>,
    failure: Option<Failure>,
    /// What someone else has saved meanwhile.
    meanwhile: Option<Difference>,
}

impl<'a> Editor<'a> {
    fn new(visit: &'a Visitor, page: Option<&'a Seen>, fields: &'a Fields, draft: Draft) -> Self {
        let locale = page
            .map(Seen::locale)
            .or(fields.given("locale"))
            .unwrap_or(visit.door.settings().primary_locale());
        let (path, base) =
            (page.map_or(fields.get("path"), Seen::path), page.map_or("", Seen::version_id));
        Self {
            visit,
            page,
            locale,
            path,
            base,
            destination: Destination::of(visit, page, fields),
            earlier: fields.get("earlier").to_owned(),
            draft,
            reason: fields.get("reason"),
            others: Vec::new(),
            failure: None,
            meanwhile: None,
        }
    }

    fn show(self) -> Result {
        let status = if self.meanwhile.is_some() {
            StatusCode::CONFLICT
        } else {
            self.failure.as_ref().map_or(StatusCode::OK, |failure| failure.status)
        };
        let title =
            self.page.map_or("New page".to_owned(), |page| format!("Editing {}", page.title()));
        Ok((status, self.visit.screen_beside("", &title, &self)?).into_response())
    }
}

pub(super) async fn new(visit: Visit, fields: Fields) -> Result {
    visit.require_sign_in()?;
    let draft = Draft { title: label(fields.get("path"), None), ..Draft::default() };
    Editor::new(&visit, None, &fields, draft).show()
}

pub(super) async fn create(visit: Visit, fields: Fields) -> Result {
    let (draft, mut path) = (Draft::of_form(&fields), fields.get("path").trim().to_owned());
    if path.is_empty() || path.ends_with('/') {
        path += &Vec::from_iter(
            draft
                .title
                .split(|letter: char| !letter.is_alphanumeric())
                .filter(|word| !word.is_empty()),
        )
        .join("-");
    }
    let change = with_password(draft.change_from(&Draft::default(), ""), &fields);
    let (destination, reason) =
        (Destination::of(&visit, None, &fields), fields.given("reason").unwrap_or("Created"));
    match destination.create(&visit, &path, fields.given("locale"), &change, reason).await {
        Ok(next) => go_to(&next),
        Err(failure) => {
            Editor { failure: Some(failure), ..Editor::new(&visit, None, &fields, draft) }.show()
        }
    }
}

pub(super) async fn open(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    visit.require_sign_in()?;
    let page = visit.page(&id)?;
    let destination = Destination::of(&visit, Some(&page), &fields);
    let others = if destination == Destination::Live {
        visit.door.lease(&page, true).await?
    } else {
        Vec::new()
    };
    let Start { draft, earlier, .. } = destination.start(&visit, &page).await?;
    Editor { others, earlier, ..Editor::new(&visit, Some(&page), &fields, draft) }.show()
}

pub(super) async fn save(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let (draft, page) = (Draft::of_form(&fields), visit.page(&id));
    let saved = async {
        visit.require_sign_in().map_err(|failure| Failure {
            message: "Your session has ended. Sign in in another tab, and save again.".to_owned(),
            ..failure
        })?;
        let page = page.as_ref().map_err(|_| Failure::new(StatusCode::NOT_FOUND, "The page has been deleted, or is no longer yours to see. Copy your text before you leave."))?;
        if page.version_id() != fields.get("base") {
            return conflict(&visit, page, &fields, &draft).await;
        }
        let destination = Destination::of(&visit, Some(page), &fields);
        let start = destination.start(&visit, page).await?;
        if start.earlier != fields.get("earlier") {
            let message = "What is proposed for this page has changed meanwhile. Copy your text, and open the editor again.";
            return Err(Failure::new(StatusCode::CONFLICT, message));
        }
        let change = with_password(draft.change_from(&start.draft, &start.source), &fields);
        let reason = fields.given("reason").unwrap_or("Edited");
        go_to(&destination.save(&visit, page, &change, reason).await?)
    };
    match saved.await {
        Err(failure) => Editor {
            failure: Some(failure),
            base: fields.get("base"),
            ..Editor::new(&visit, page.as_ref().ok(), &fields, draft)
        }
        .show(),
        saved => saved,
    }
}

async fn conflict(visit: &Visitor, page: &Seen, fields: &Fields, draft: &Draft) -> Result {
    let current = Draft::of_page(page, &visit.door.source(page).await?);
    // Without the right to history, all that can be shown is how the two results differ.
    let (base, draft) = match visit.door.reader()?.open_version(page, fields.get("base")).await {
        Ok(base) => {
            let base = Draft::of_page(&base.page, &visit.door.source(&base.page).await?);
            let rebased = draft.rebased(&base, &current);
            (base, rebased)
        }
        Err(_) => (draft.clone(), draft.clone()),
    };
    let meanwhile = Difference::new(&base, &current, word_diff(&base.content, &current.content));
    let earlier = Destination::of(visit, Some(page), fields).start(visit, page).await?.earlier;
    Editor { meanwhile: Some(meanwhile), earlier, ..Editor::new(visit, Some(page), fields, draft) }
        .show()
}

fn with_password(change: Change, fields: &Fields) -> Change {
    Change {
        password: if fields.has("unprotect") {
            Some(String::new())
        } else {
            fields.given("password").map(str::to_owned)
        },
        ..change
    }
}

pub(super) async fn lease(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    visit.door.lease(&visit.page(&id)?, !fields.has("end")).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub(super) async fn preview(visit: Visit, fields: Fields) -> Result {
    visit.require_sign_in()?;
    let (locale, path) =
        (path::fold_locale(fields.get("locale")), path::normalise(fields.get("path")));
    Ok(visit
        .door
        .reader()?
        .preview(&locale, &path, fields.get("title"), fields.get("content"), painter)
        .await?
        .body
        .into_response())
}

/// Answers the Markdown that shows the file, or the refusal as plain text.
pub(super) async fn upload(visit: Visit, form: Multipart) -> impl IntoResponse {
    let upload = async {
        let (fields, name, content) = Fields::with_file(form).await?;
        let asset =
            visit.door.upload_asset(path::split(fields.get("path")).0, &name, content).await?;
        let (label, target) =
            (name.replace(['[', ']', '\\', '<', '`'], ""), path::encode(&asset.path));
        let page = visit
            .door
            .page(&Locator::Path { path: fields.get("path"), locale: fields.given("locale") });
        Result::<_>::Ok(
            match (
                page.map(|page| page.markup()).unwrap_or_default(),
                asset.media_type.starts_with("image/"),
            ) {
                (Markup::Markdown, true) => format!("![{label}](/{target})"),
                (Markup::Markdown, false) => format!("[{label}](/{target})"),
                (Markup::AsciiDoc, true) => format!("image:/{target}[{label}]"),
                (Markup::AsciiDoc, false) => format!("link:/{target}[{label}]"),
            },
        )
    };
    upload.await.map_err(|failure| (failure.status, failure.message))
}
