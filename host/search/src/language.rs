//! Stemming and stop words, by a page's locale.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use frostem::{Algorithm, Stemmer};
use parking_lot::Mutex;

use crate::fold::fold;

/// Latin words on pages in these languages are nearly always English.
const UNSEGMENTED: [&str; 7] = ["ja", "km", "ko", "lo", "my", "th", "zh"];

pub(crate) struct Language {
    /// Two letters that every term of this language starts with.
    pub code: [u8; 2],
    stemmer: Option<Stemmer>,
    stop_words: HashSet<String>,
}

impl Language {
    /// Languages that have neither a stemmer nor stop words share one code.
    pub fn code_of(locale: &str) -> [u8; 2] {
        let language = match locale.split(['-', '_']).next().unwrap_or_default() {
            "nb" | "nn" => "no",
            language if UNSEGMENTED.contains(&language) => "en",
            language => language,
        };
        let known =
            Algorithm::from_name(language).is_ok() || stop_words::lookup(language).is_some();
        language.as_bytes().try_into().ok().filter(|_| known).unwrap_or(*b"__")
    }

    pub fn get(code: [u8; 2]) -> Arc<Self> {
        static LOADED: LazyLock<Mutex<HashMap<[u8; 2], Arc<Language>>>> =
            LazyLock::new(Mutex::default);
        let load = || {
            let name = String::from_utf8_lossy(&code);
            let stop_words = stop_words::lookup(&name).unwrap_or_default();
            Arc::new(Self {
                code,
                stemmer: Stemmer::try_from_name(&name).ok(),
                stop_words: stop_words.iter().map(|word| fold(word)).collect(),
            })
        };
        LOADED.lock().entry(code).or_insert_with(load).clone()
    }

    pub fn is_stop_word(&self, folded: &str) -> bool {
        self.stop_words.contains(folded)
    }

    /// The term for a folded word as it stands.
    pub fn exact(&self, folded: &str) -> String {
        let mut term = String::with_capacity(folded.len() + 2);
        term.extend(self.code.map(char::from));
        term + folded
    }

    /// The term that a folded word shares with its other forms.
    pub fn stem(&self, folded: &str) -> String {
        match &self.stemmer {
            Some(stemmer) => self.exact(&stemmer.stem(folded)),
            None => self.exact(folded),
        }
    }
}
