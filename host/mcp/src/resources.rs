//! Resource templates, which plugins serve.

use serde_json::{Map, Value, json};
use wikicell_wiki::plugins::{Block, Outcome};

use crate::error::{INVALID_PARAMS, RESOURCE_NOT_FOUND, RpcError};
use crate::exchange::Exchange;
use crate::revision::Revision;

impl Exchange<'_> {
    pub fn list_resource_templates(&self) -> Value {
        let templates = self.door.resource_templates().map(|(_, template)| {
            json!({
                "uriTemplate": template.uri_template,
                "name": template.operation.name,
                "title": template.operation.title,
                "description": template.operation.description,
                "mimeType": template.mime_type,
            })
        });
        json!({"resourceTemplates": templates.collect::<Value>()})
    }

    pub async fn read_resource(&self, uri: &str, revision: Revision) -> Result<Value, RpcError> {
        let missing = |message: &str| {
            let code =
                if revision == Revision::July2026 { INVALID_PARAMS } else { RESOURCE_NOT_FOUND };
            RpcError::new(code, message).with(json!({ "uri": uri }))
        };
        let found = self
            .door
            .resource_templates()
            .find_map(|found| Some((found, variables(&found.1.uri_template, uri)?)));
        let Some((found @ (_, template), variables)) = found else {
            return Err(missing(
                "No such resource. resources/templates/list has the forms of URI that you can read.",
            ));
        };
        match self
            .door
            .read_resource(&*self.endpoint.runner, found, variables.into())
            .await?
            .outcome
        {
            Outcome::Refused { message, .. } => Err(missing(&message)),
            Outcome::Answered(blocks) => {
                let texts = blocks.iter().filter_map(|block| {
                    if let Block::Text(text) = block { Some(text) } else { None }
                });
                let contents = texts
                    .map(|text| json!({"uri": uri, "mimeType": template.mime_type, "text": text}));
                Ok(json!({"contents": contents.collect::<Value>()}))
            }
        }
    }
}

/// Matches `uri` against a template of `{variable}`s. The last takes all that is left, slashes too.
fn variables(template: &str, uri: &str) -> Option<Map<String, Value>> {
    let mut pieces = template.split('{').peekable();
    let (mut rest, mut variables) = (uri.strip_prefix(pieces.next()?)?, Map::new());
    while let Some(piece) = pieces.next() {
        let (name, literal) = piece.split_once('}')?;
        let value;
        (value, rest) = if pieces.peek().is_some() {
            rest.split_once(literal)?
        } else {
            (rest.strip_suffix(literal)?, "")
        };
        variables.insert(
            name.to_owned(),
            percent_encoding::percent_decode_str(value).decode_utf8_lossy().into(),
        );
    }
    rest.is_empty().then_some(variables)
}
