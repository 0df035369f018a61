//! Choosing a token's scopes, folders and lifetime: on the profile and on the consent screen.

use askama::Template;
use wikicell_wiki::{AREAS, NewToken, Scope, Scopes};

use crate::failure::Result;
use crate::fields::Fields;
use crate::visit::Visitor;

#[derive(Template)]
#[template(path = "account/token_form.html")]
pub(crate) struct TokenForm {
    chosen: Scopes,
    is_administrator: bool,
}

impl TokenForm {
    pub fn new(visit: &Visitor, chosen: impl IntoIterator<Item = Scope>) -> Self {
        Self {
            chosen: chosen.into_iter().collect(),
            is_administrator: visit.door.is_administrator(),
        }
    }

    /// The `mcp` scope follows from the others, so nobody has to know of it.
    pub fn read(visit: &Visitor, fields: &Fields) -> Result<NewToken> {
        let mut scopes: Vec<Scope> = Vec::new();
        for (area, ..) in Self::areas() {
            scopes.extend(fields.choices::<Scope>(&area)?);
        }
        let writes = fields.has("publish") || AREAS.iter().any(|(_, write)| scopes.contains(write));
        scopes.insert(0, if writes { Scope::McpWrite } else { Scope::McpRead });
        scopes.extend(fields.has("publish").then_some(Scope::McpPublish));
        let (user, name) = (visit.door.actor_name().to_owned(), fields.get("name").to_owned());
        Ok(NewToken {
            user,
            name,
            scopes,
            paths: fields.list("paths"),
            write_paths: fields.list("writePaths"),
            days: fields.number("days")?,
        })
    }

    fn areas() -> impl Iterator<Item = (String, Scope, Scope)> {
        AREAS[1..]
            .iter()
            .map(|(read, write)| (read.to_string().replace(":read", ""), *read, *write))
    }

    /// 0 for none, 1 for reading and 2 for writing.
    fn level(&self, read: &Scope, write: &Scope) -> u8 {
        if self.chosen.contains(*write) { 2 } else { self.chosen.contains(*read).into() }
    }
}
