//! Tools for the files in the wiki's tree.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use wikicell_sdk::assets::{self, Asset, Entry};
use wikicell_sdk::{
    Answer, Error, List, Result, Value, Window, arguments, assets_write, context, json, plugin,
    tool,
};

const LARGEST_IMAGE: u64 = 1 << 20;
/// What models can view, each with how its files start. One that lies can fail a whole conversation.
const IMAGES: [(&str, &[u8]); 4] = [
    ("image/png", b"\x89PNG\r\n\x1a\n"),
    ("image/jpeg", b"\xff\xd8\xff"),
    ("image/gif", b"GIF8"),
    ("image/webp", b"RIFF"),
];
/// The most that `content` can take.
const CONTENT_FRAME: usize = 100;

#[arguments]
struct Browse {
    /// A folder.
    path: Option<String>,
    #[argument(default = 100, min = 1, max = 500)]
    limit: u32,
    offset: Option<u32>,
}

/// List the files and folders directly under a path.
#[tool(capabilities(assets))]
fn list_assets(arguments: Browse) -> Result<Answer> {
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = assets::list_assets(&arguments.path.unwrap_or_default(), window)?;
    let items = found.entries.iter().map(|entry| match entry {
        Entry::Folder(path) => json!({"path": path, "isFolder": true}),
        Entry::File(asset) => fields(asset),
    });
    List::new("items", window.offset, found.total).answer(items)
}

#[arguments]
struct Read {
    path: String,
    /// In a text file's characters.
    offset: Option<u32>,
}

/// Get a file: an image to look at, a text file's text, or else only its size, type and url.
#[tool(capabilities(assets))]
fn get_asset(arguments: Read) -> Result<Answer> {
    let asset = assets::find_asset(&arguments.path)?;
    let (mut fields, kind) = (fields(&asset), &*asset.media_type);
    if IMAGES.iter().any(|(image, _)| *image == kind) && asset.size <= LARGEST_IMAGE {
        let bytes = assets::read_asset(&asset.path)?;
        if let Some((kind, _)) = IMAGES.iter().find(|(_, start)| bytes.starts_with(start)) {
            return Ok(Answer::json(&fields)?.image(kind, &STANDARD.encode(bytes)));
        }
    } else if (kind.starts_with("text/")
        || ["json", "xml", "yaml", "toml", "sql"].iter().any(|end| kind.ends_with(end)))
        && let Ok(text) = String::from_utf8(assets::read_asset(&asset.path)?)
    {
        let total = text.chars().count();
        let offset = total.min(arguments.offset.unwrap_or(0) as usize);
        let room = (context::result_budget() as usize)
            .saturating_sub(fields.to_string().len() + CONTENT_FRAME);
        fields["content"] = json!({"offset": offset, "totalChars": total});
        if offset + room < total {
            fields["content"]["nextOffset"] = (offset + room).into();
        }
        return Ok(Answer::json(&fields)?.text(text.chars().skip(offset).take(room).collect()));
    }
    Answer::json(&fields)
}

#[arguments]
struct Upload {
    /// The folder.
    path: Option<String>,
    /// With its extension.
    name: String,
    base64: Option<String>,
    /// Instead of base64.
    text: Option<String>,
}

/// Add a file of up to 3 MB, to link to from pages. It never overwrites.
#[tool(capabilities(assets_write))]
fn upload_asset(arguments: Upload) -> Result<Answer> {
    let given = |argument: Option<String>| argument.filter(|text| !text.is_empty());
    let content = match (given(arguments.base64), given(arguments.text)) {
        (Some(encoded), None) => decode(&encoded)?,
        (None, Some(text)) => text.into_bytes(),
        _ => {
            return Err(Error::new("invalid", "Pass the file's content as either base64 or text."));
        }
    };
    let asset =
        assets_write::upload(&arguments.path.unwrap_or_default(), &arguments.name, &content)?;
    let mut fields = fields(&asset);
    fields["name"] = asset.path.rsplit('/').next().into();
    Answer::json(&fields)
}

/// Also as a `data:` URL, and wrapped into lines.
fn decode(encoded: &str) -> Result<Vec<u8>> {
    let encoded = encoded.split_once(";base64,").map_or(encoded, |(_, data)| data);
    let encoded: String = encoded.split_ascii_whitespace().collect();
    STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|error| {
        Error::new("invalid", format!("base64 is not Base64: {error} Encode the file again."))
    })
}

fn fields(asset: &Asset) -> Value {
    json!({"path": asset.path, "type": asset.media_type, "size": asset.size, "url": asset.url})
}

plugin!("assets", [list_assets, get_asset, upload_asset]);
