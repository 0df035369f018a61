use wikicell_sdk::pages::Page;
use wikicell_sdk::{
    Answer, PageArguments, PageRow, Part, PartArguments, RawJson, Result, Window, answer,
    arguments, tool,
};

const MOST_TRANSLATIONS: u32 = 50;

#[arguments]
pub struct Read {
    #[argument(flatten)]
    page: PageArguments,
    #[argument(flatten)]
    part: PartArguments,
}

#[answer]
struct Fields {
    #[answer(flatten)]
    page: PageRow,
    redirected_from: Option<String>,
    version_id: String,
    created_at: String,
    /// The row has it already for a draft.
    publish_state: Option<&'static str>,
    last_edited_by: Option<String>,
    edited_via: Option<String>,
    icon: Option<String>,
    icon_color: Option<String>,
    properties: Option<Box<RawJson>>,
    translations: Vec<Translation>,
}

#[answer]
struct Translation {
    locale: String,
    title: String,
    url: String,
}

/// Read a page, or one section of it: its fields and outline as JSON, then its Markdown.
#[tool(capabilities(pages), guidance = "With get_page, read only the section that you need.")]
pub fn get_page(arguments: Read) -> Result<Answer> {
    let asked = arguments.page.open()?;
    let target = asked.follow_redirect()?;
    let page = target.as_ref().unwrap_or(&asked);
    let mut fields = fields(page, target.is_some().then_some(&asked));
    if page.is_locked() {
        return Answer::json(&fields);
    }
    let fragment = asked.fragment().or_else(|| page.fragment());
    let part = Part::new(page.text()?, &arguments.part, fragment)?;
    if !part.is_section() {
        fields.properties = Some(page.properties())
            .filter(|json| json != "{}")
            .map(RawJson::from_string)
            .transpose()?;
        let translations =
            page.translations(Window { offset: 0, limit: MOST_TRANSLATIONS })?.pages.into_iter();
        fields.translations = translations
            .map(|row| Translation { locale: row.locale, title: row.title, url: row.url })
            .collect();
    }
    part.answer(&fields)
}

fn fields(page: &Page, redirected_from: Option<&Page>) -> Fields {
    Fields {
        page: page.row(),
        redirected_from: redirected_from.map(|from| from.row().url),
        version_id: page.version_id(),
        created_at: page.created_at(),
        publish_state: (!page.is_draft()).then_some("published"),
        last_edited_by: page.last_edited_by(),
        edited_via: page.edited_via(),
        icon: page.icon(),
        icon_color: page.icon_color(),
        properties: None,
        translations: Vec::new(),
    }
}
