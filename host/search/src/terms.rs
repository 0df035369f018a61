//! Turns a passage into the terms that tantivy indexes.

use std::sync::Arc;

use foldhash::HashMap;
use tantivy::tokenizer::{self, TokenStream, Tokenizer};

use crate::fold::fold;
use crate::language::Language;
use crate::literal;
use crate::words::{Kind, Token, tokenize};

/// Bounds the memory of the stem cache.
const MOST_STEMS: usize = 30_000;

/// The term that says where a word in camel case ends.
pub(crate) fn end_of(term: &str) -> String {
    format!("{term}>")
}

/// A field has one tokenizer, so each text opens with the two letters of its language.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    language: Option<Arc<Language>>,
    /// Stemming is most of the cost of indexing, and words repeat.
    stems: HashMap<String, String>,
    tokens: Vec<Token>,
    current: tokenizer::Token,
}

pub(crate) struct TermStream<'a> {
    terms: &'a mut Terms,
    /// `None` for a text that is one term as it stands.
    language: Option<Arc<Language>>,
    text: &'a str,
    next: usize,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        if text.starts_with(literal::MARK) {
            self.tokens = vec![Token { range: 0..text.len(), position: 0, kind: Kind::Whole }];
            return TermStream { terms: self, language: None, text, next: 0 };
        }
        let (code, text) = text.split_at(2);
        let code = code.as_bytes().try_into().expect("two bytes");
        if self.stems.len() > MOST_STEMS
            || self.language.as_ref().is_some_and(|last| last.code != code)
        {
            self.stems.clear();
            self.language = None;
        }
        let language = self.language.get_or_insert_with(|| Language::get(code)).clone();
        tokenize(text, u32::MAX, &mut self.tokens);
        TermStream { terms: self, language: Some(language), text, next: 0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let Terms { stems, tokens, current, .. } = &mut *self.terms;
        let Some(token) = tokens.get(self.next) else { return false };
        self.next += 1;
        current.position = token.position as usize;
        let written = &self.text[token.range.clone()];
        let Some(language) = &self.language else {
            written.clone_into(&mut current.text);
            return true;
        };
        if token.kind == Kind::End {
            current.text = end_of(&language.exact(&fold(written)));
        } else if !matches!(token.kind, Kind::Word | Kind::Part) {
            current.text = language.exact(&fold(written));
        } else if let Some(stem) = stems.get(written) {
            current.text.clone_from(stem);
        } else {
            current.text = language.stem(&fold(written));
            stems.insert(written.to_owned(), current.text.clone());
        }
        true
    }

    fn token(&self) -> &tokenizer::Token {
        &self.terms.current
    }

    fn token_mut(&mut self) -> &mut tokenizer::Token {
        &mut self.terms.current
    }
}
