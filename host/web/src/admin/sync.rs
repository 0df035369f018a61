//! The git repository, and conflicts with any imported folder.

use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use wikicell_wiki::remote::Status;
use wikicell_wiki::{
    Code, Conflict, ConflictSides, DiffLine, Error, Resolution, Right, unify_endings,
    with_endings_of, word_diff,
};

use crate::failure::{Failure, Result};
use crate::fields::{Fields, with_query};
use crate::frame::{self, go_to, saved};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "admin/sync.html")]
struct Overview {
    may_see: bool,
    status: Option<Status>,
    conflicts: Vec<Conflict>,
    is_asked: bool,
}

#[derive(Template)]
#[template(path = "admin/conflict.html")]
struct Sides<'a> {
    sides: ConflictSides,
    /// Each run of lines where they clash: the wiki's, and the file's.
    clashes: Vec<[Vec<&'a DiffLine>; 2]>,
    typed: Option<&'a str>,
    failure: Option<Failure>,
}

fn href(conflict: &Conflict) -> String {
    with_query(
        "/_admin/sync/conflict",
        [("file", &*format!("{}/{}", conflict.folder, conflict.file))],
    )
}

pub(super) async fn show(visit: Visit, fields: Fields) -> Result {
    let admin = visit.viewer()?;
    let mut overview = Overview {
        may_see: admin.has(Right::Site),
        status: None,
        conflicts: Vec::new(),
        is_asked: fields.has("asked"),
    };
    if overview.may_see {
        overview.conflicts = admin.conflicts().await?;
        overview.status = match admin.sync_status().await {
            Err(Error::Refused(refusal)) if refusal.code == Code::NotFound => None,
            status => Some(status?),
        };
    }
    visit.admin_screen("Git", &overview)
}

pub(super) async fn ask(visit: Visit, fields: Fields) -> Result {
    visit.admin()?.ask_for_round(fields.has("rewritten")).await?;
    go_to("/_admin/sync?asked=yes")
}

pub(super) async fn conflict(visit: Visit, fields: Fields) -> Result {
    sides(&visit, fields.get("file"), None, None).await
}

pub(super) async fn resolve(visit: Visit, fields: Fields) -> Result {
    let (admin, file, typed) = (visit.admin()?, fields.get("file"), fields.given("text"));
    let resolution = match fields.get("keep") {
        "wiki" => Resolution::Wiki,
        "file" => Resolution::File,
        // A browser sends its own line endings.
        _ => Resolution::Text(with_endings_of(
            &admin.conflict(file).await?.marked,
            unify_endings(fields.get("text")).into_owned(),
        )),
    };
    match admin.resolve(file, resolution, Some(fields.get("version"))).await {
        Ok(_) => saved("/_admin/sync"),
        Err(error) => sides(&visit, file, typed, Some(error.into())).await,
    }
}

async fn sides(
    visit: &Visitor,
    file: &str,
    typed: Option<&str>,
    failure: Option<Failure>,
) -> Result {
    let sides = visit.admin()?.conflict(file).await?;
    let (hunks, status) = (
        word_diff(&sides.wiki, &sides.file),
        failure.as_ref().map_or(StatusCode::OK, |failure| failure.status),
    );
    let clashes = hunks
        .iter()
        .map(|hunk| ['+', '-'].map(|other| hunk.iter().filter(|line| line.sign != other).collect()))
        .collect();
    Ok((status, visit.admin_screen("A conflict", &Sides { sides, clashes, typed, failure })?)
        .into_response())
}
