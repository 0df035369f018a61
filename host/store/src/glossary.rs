use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(#[derive(Default)] TermRow { id: String, locale: String, name: String, definition: String, aliases: String, category: String, related: String, page_id: Option<String>, updated_at: i64 });
row!(NameRow { locale: String, name: String, term_id: String });

impl Db {
    pub async fn terms(&mut self, locale: &str) -> Result<Vec<TermRow>> {
        self.all("SELECT * FROM terms WHERE site_id = $1 AND locale = $2", values![locale]).await
    }

    pub async fn term(&mut self, id: &str) -> Result<Option<TermRow>> {
        self.first("SELECT * FROM terms WHERE site_id = $1 AND id = $2", values![id]).await
    }

    pub async fn term_named(&mut self, locale: &str, folded: &str) -> Result<Option<TermRow>> {
        let sql = "SELECT t.* FROM terms t JOIN term_names n ON n.term_id = t.id \
                   WHERE n.site_id = $1 AND n.locale = $2 AND n.name = $3";
        self.first(sql, values![locale, folded]).await
    }
}

impl Tx {
    pub async fn put_term(&mut self, term: &TermRow, folded_names: Vec<String>) -> Result<()> {
        self.upsert("terms", "id", std::slice::from_ref(term)).await?;
        self.run("DELETE FROM term_names WHERE site_id = $1 AND term_id = $2", values![&term.id])
            .await?;
        let names = Vec::from_iter(folded_names.into_iter().map(|name| NameRow {
            locale: term.locale.clone(),
            name,
            term_id: term.id.clone(),
        }));
        self.insert("term_names", &names).await
    }

    pub async fn remove_term(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM terms WHERE site_id = $1 AND id = $2", values![id]).await
    }
}
