//! The index on disk. It is derived, so anything wrong with it is answered by starting afresh.
//!
//! A tantivy document is one passage: a page's title, its description, or the text under a heading.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard, RwLock};
use tantivy::indexer::{IndexWriterOptions, UserOperation};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{IndexReader, IndexSettings, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use crate::directory::{Folder, is_whole};
use crate::fold::fold;
use crate::language::Language;
use crate::literal::{self, label_term};
use crate::merging::Merging;
use crate::snapshot::Role;
use crate::terms::Terms;
use crate::words::is_one_token;
use crate::{Result, Snapshot};

/// Raise this with any change to the schema or to how text becomes terms.
const FORMAT: u32 = 3;
const WRITER_MEMORY: usize = 32 << 20;
/// A writer holds threads and memory, so it is closed after this long without work.
const WRITER_IDLE: Duration = Duration::from_secs(1);

pub(crate) const PAGE: Field = Field::from_field_id(0);
/// The passage's language and role.
pub(crate) const KIND: Field = Field::from_field_id(1);
pub(crate) const TEXT: Field = Field::from_field_id(2);
pub(crate) const ANCHOR: Field = Field::from_field_id(3);

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("terms")
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_u64_field("page", INDEXED | FAST);
    schema.add_u64_field("kind", FAST);
    schema
        .add_text_field("text", TextOptions::default().set_indexing_options(indexing).set_stored());
    schema.add_text_field("anchor", STORED);
    schema.build()
}

/// A page, as plain text.
pub struct Document {
    /// A small number that stands for the page.
    pub page: u32,
    pub locale: String,
    pub title: String,
    /// The last part of its path.
    pub name: String,
    pub description: String,
    pub sections: Vec<Section>,
}

#[derive(Default)]
pub struct Section {
    pub anchor: String,
    pub text: String,
    /// What is marked as code within its lines.
    pub code: Vec<String>,
}

pub struct Index {
    index: tantivy::Index,
    reader: IndexReader,
    identity: String,
    snapshot: RwLock<Arc<Snapshot>>,
    writer: Mutex<Option<(IndexWriter, Instant)>>,
}

impl Index {
    /// Opens the index in `folder`, or an empty one if that is missing, damaged, or was built
    /// under another `identity` or from changes beyond the `newest` that there are.
    pub fn open(folder: &Path, identity: &str, newest: i64) -> Result<Self> {
        let identity = format!("{FORMAT}:{identity}:");
        if let Some(index) =
            Self::existing(folder, &identity).filter(|index| index.snapshot().position() <= newest)
        {
            return Ok(index);
        }
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        std::fs::create_dir_all(folder)?;
        // Small blocks, because a snippet needs one passage and decompresses its whole block.
        let settings = IndexSettings { docstore_blocksize: 4096, ..IndexSettings::default() };
        let index = tantivy::Index::create(Folder::open(folder)?, schema(), settings)?;
        Self::load(index, identity, 0)
    }

    fn existing(folder: &Path, identity: &str) -> Option<Self> {
        let index = tantivy::Index::open_in_dir(folder).ok()?;
        let position = index.load_metas().ok()?.payload?.strip_prefix(identity)?.parse().ok()?;
        is_whole(&index).then_some(())?;
        Self::load(
            tantivy::Index::open(Folder::open(folder).ok()?).ok()?,
            identity.to_owned(),
            position,
        )
        .ok()
    }

    fn load(index: tantivy::Index, identity: String, position: i64) -> Result<Self> {
        index.tokenizers().register("terms", Terms::default());
        let reader: IndexReader = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .doc_store_cache_num_blocks(0)
            .try_into()?;
        let snapshot = RwLock::new(Arc::new(Snapshot::new(reader.searcher(), position)?));
        Ok(Self { index, reader, identity, snapshot, writer: Mutex::default() })
    }

    /// What was committed last.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.read().clone()
    }

    /// Starts a set of changes, which are dropped unless it is committed.
    pub fn batch(&self) -> Result<Batch<'_>> {
        let mut slot = self.writer.lock();
        let writer = match slot.take() {
            Some((writer, _)) => writer,
            None => {
                let options = IndexWriterOptions::builder()
                    .memory_budget_per_thread(WRITER_MEMORY)
                    .num_merge_threads(1);
                let writer = self.index.writer_with_options(options.build())?;
                writer.set_merge_policy(Box::new(Merging));
                writer
            }
        };
        Ok(Batch { index: self, writer, slot })
    }

    pub fn close_idle_writer(&self) -> Result<()> {
        let Some(mut slot) = self.writer.try_lock() else { return Ok(()) };
        if let Some((writer, _)) = slot.take_if(|(_, used)| used.elapsed() > WRITER_IDLE) {
            writer.wait_merging_threads()?;
            self.publish(self.snapshot().position())?;
        }
        Ok(())
    }

    fn publish(&self, position: i64) -> Result<()> {
        self.reader.reload()?;
        let snapshot = Arc::new(Snapshot::new(self.reader.searcher(), position)?);
        *self.snapshot.write() = snapshot;
        Ok(())
    }
}

pub struct Batch<'a> {
    index: &'a Index,
    writer: IndexWriter,
    slot: MutexGuard<'a, Option<(IndexWriter, Instant)>>,
}

impl Batch<'_> {
    pub fn clear(&self) -> Result<()> {
        Ok(self.writer.delete_all_documents().map(drop)?)
    }

    pub fn remove(&self, page: u32) {
        self.writer.delete_term(Term::from_field_u64(PAGE, page.into()));
    }

    /// Adds a page that is not in the index, or has been removed from it.
    pub fn add(&self, page: &Document) -> Result<()> {
        let code = Language::code_of(&page.locale);
        let (name, title) = (page.name.replace(['-', '_'], " "), fold(&page.title));
        let unsaid = name.split(' ').filter(|word| !title.contains(&fold(word)));
        let title = unsaid.fold(format!("{}\n\n", page.title), |text, word| text + word + " ");
        let head = [
            (Role::Title, "", title.trim(), vec![label_term(&page.title), label_term(&name)]),
            (Role::Description, "", &page.description, Vec::new()),
        ];
        let sections = page.sections.iter().map(|Section { anchor, text, code }| {
            let heading = text.split("\n\n").next().filter(|_| !anchor.is_empty());
            let names =
                code.iter().filter(|name| !is_one_token(name)).map(|name| literal::term(name));
            (
                Role::Section,
                &**anchor,
                &**text,
                names.chain([heading.and_then(label_term)]).collect(),
            )
        });
        let passages = head.into_iter().chain(sections).filter(|(_, _, text, _)| !text.is_empty());
        let additions = passages.map(|(role, anchor, text, mut literals)| {
            let mut passage = TantivyDocument::with_capacity(text.len() + anchor.len() + 32);
            passage.add_u64(PAGE, page.page.into());
            passage.add_u64(KIND, u32::from_be_bytes([0, code[0], code[1], role as u8]).into());
            passage.add_text(TEXT, format!("{}{text}", String::from_utf8_lossy(&code)));
            literals.dedup();
            literals.into_iter().flatten().for_each(|term| passage.add_text(TEXT, term));
            passage.add_text(ANCHOR, anchor);
            UserOperation::Add(passage)
        });
        // As one operation, the passages stay together and in order.
        Ok(self.writer.run(additions.collect::<Vec<_>>()).map(drop)?)
    }

    /// Makes the changes searchable, as the state at `position` of the change log.
    pub fn commit(mut self, position: i64) -> Result<()> {
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&format!("{}{position}", self.index.identity));
        commit.commit()?;
        *self.slot = Some((self.writer, Instant::now()));
        self.index.publish(position)
    }
}
