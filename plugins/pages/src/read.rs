use wikicell_sdk::{
    Answer, PageArguments, PageFields, Part, PartArguments, Result, Window, answer, arguments, tool,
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
    page: PageFields,
    redirected_from: Option<String>,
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
    let redirected_from = target.is_some().then(|| asked.row().url);
    if page.is_locked() {
        return Answer::json(&Fields {
            page: PageFields::of(page, false)?,
            redirected_from,
            translations: Vec::new(),
        });
    }
    let fragment = asked.fragment().or_else(|| page.fragment());
    let part = Part::new(page.text()?, &arguments.part, fragment)?;
    let translations = match part.is_section() {
        true => Vec::new(),
        false => page.translations(Window { offset: 0, limit: MOST_TRANSLATIONS })?.pages,
    };
    let translations = translations
        .into_iter()
        .map(|row| Translation { locale: row.locale, title: row.title, url: row.url })
        .collect();
    part.answer(&Fields {
        page: PageFields::of(page, !part.is_section())?,
        redirected_from,
        translations,
    })
}
