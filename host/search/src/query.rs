//! Reads a query. No input is a syntax error, and only double quotes have a meaning.

use crate::fold::fold;
use crate::language::Language;
use crate::scope::Scope;
use crate::words::{Kind, is_lone_ideograph, tokenize};

/// More words than any question has; the rest of a pasted text would only cost time.
const MOST_WORDS: u32 = 100;
/// One stop word of a language may be a real word of another: "die", "war".
const TELLING_STOP_WORDS: usize = 2;

/// One character says less than a pair of them.
const CHARACTER_WEIGHT: f32 = 0.5;

#[derive(Clone)]
pub(crate) struct Word {
    pub folded: String,
    pub kind: Kind,
    pub position: u32,
    pub weight: f32,
    /// Whether it is an identifier that no larger one holds.
    pub is_outermost: bool,
    /// Whether it counts even where it is a stop word.
    pub is_kept: bool,
    /// Saying a word twice does not make it count twice.
    pub is_repeated: bool,
}

impl Word {
    /// The term that this word has in a page's text.
    pub fn term(&self, language: &Language) -> String {
        match self.kind {
            Kind::Word | Kind::Part => language.stem(&self.folded),
            _ => language.exact(&self.folded),
        }
    }

    /// Its terms in any spelling: `podselector` finds `podSelector`, and the other way round.
    pub fn terms(&self, language: &Language) -> Vec<String> {
        let mut terms = vec![self.term(language)];
        match self.kind {
            Kind::Word => terms.push(language.exact(&self.folded)),
            Kind::Whole if self.folded.chars().all(char::is_alphanumeric) => {
                terms.push(language.stem(&self.folded));
            }
            _ => {}
        }
        terms.dedup();
        terms
    }

    pub fn is_dropped_in(&self, language: &Language) -> bool {
        !self.is_kept && self.is_in_sequence() && language.is_stop_word(&self.folded)
    }

    fn is_stop_word(&self, scope: &Scope) -> bool {
        scope.languages().any(|(language, _)| self.is_dropped_in(language))
    }

    /// Whether it is the one token that stands for its position.
    pub fn is_in_sequence(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Part | Kind::Gram)
    }
}

pub(crate) struct Query {
    pub words: Vec<Word>,
    /// The words of each quoted phrase.
    pub phrases: Vec<Vec<Word>>,
}

impl Query {
    pub fn parse(text: &str, scope: &Scope) -> Self {
        let pieces: Vec<&str> = text.split('"').collect();
        // The last piece follows a quote that is never closed, or the last one that is.
        let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
        let phrases: Vec<Vec<Word>> = quoted
            .map(|phrase| {
                // In lower case, a word has no parts.
                words(&phrase.to_lowercase())
                    .into_iter()
                    .filter(Word::is_in_sequence)
                    .collect::<Vec<_>>()
            })
            .filter(|phrase| !phrase.is_empty())
            .collect();

        let mut words = words(text);
        let only_stop_words = words.iter().all(|word| word.is_stop_word(scope));
        for word in &mut words {
            let is_quoted = phrases.iter().flatten().any(|quoted| quoted.folded == word.folded);
            word.is_kept |= only_stop_words || is_quoted;
        }
        // Or "what is", from an English question, would favour German pages that quote English.
        let stop_words =
            |language| words.iter().filter(|word| word.is_dropped_in(language)).count();
        let asked_in = scope
            .languages()
            .map(|(language, _)| language)
            .max_by_key(|language| (stop_words(language), language.code));
        if let Some(language) =
            asked_in.filter(|language| stop_words(language) >= TELLING_STOP_WORDS)
        {
            let is_all = words.iter().all(|word| word.is_dropped_in(language));
            words.retain(|word| is_all || !word.is_dropped_in(language));
        }
        Self { words, phrases }
    }

    /// Whether it asks for one identifier and nothing else, stop words aside.
    pub fn is_lone_identifier(&self, scope: &Scope) -> bool {
        let is_piece = |word: &Word| matches!(word.kind, Kind::Whole | Kind::Part);
        self.words.iter().filter(|word| word.is_outermost).count() == 1
            && self.words.iter().all(|word| is_piece(word) || word.is_stop_word(scope))
    }
}

fn words(text: &str) -> Vec<Word> {
    let mut tokens = Vec::new();
    tokenize(text, MOST_WORDS, &mut tokens);
    tokens.retain(|token| token.kind != Kind::End);
    let has_lower_case = text.contains(char::is_lowercase);
    let (mut words, mut identifier) = (Vec::new(), 0..0);
    for token in tokens.iter().take_while(|token| token.position < MOST_WORDS) {
        let is_outermost = token.kind == Kind::Whole && token.range.start >= identifier.end;
        if is_outermost {
            identifier = token.range.clone();
        }
        let weight = match token.kind {
            Kind::Character => CHARACTER_WEIGHT,
            // An identifier's pieces together count as much as the whole.
            Kind::Part | Kind::Whole if !is_outermost => {
                let pieces = tokens.iter().filter(|other| identifier.contains(&other.range.start));
                1.0 / (pieces.count().max(2) - 1) as f32
            }
            _ => 1.0,
        };
        let written = &text[token.range.clone()];
        let (folded, position) = (fold(written), token.position);
        let kind = match token.kind {
            Kind::Character if is_lone_ideograph(text, token.range.clone()) => Kind::Whole,
            kind => kind,
        };
        // "IT" and "US" are names.
        let is_kept = has_lower_case
            && kind == Kind::Word
            && written.len() == 2
            && written.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_repeated =
            words.iter().any(|earlier: &Word| (&earlier.folded, earlier.kind) == (&folded, kind));
        words.push(Word { folded, kind, position, weight, is_outermost, is_kept, is_repeated });
    }
    words
}
