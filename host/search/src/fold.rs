//! Folds case, accents and width, so that a word matches however it was typed.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let (mut folded, mut base) = (String::with_capacity(word.len()), ' ');
    for letter in word.nfkd().flat_map(char::to_lowercase) {
        if !is_combining_mark(letter) {
            base = letter;
        } else if has_optional_marks(base) {
            continue;
        }
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            '\n' | crate::words::SOFT_HYPHEN => {}
            letter => folded.push(letter),
        }
    }
    folded.nfc().collect()
}

/// Latin, Greek, Hebrew, Arabic and the Russian ё. Elsewhere a mark makes another letter.
fn has_optional_marks(base: char) -> bool {
    matches!(base, '\0'..='\u{3ff}' | 'е' | '\u{590}'..='\u{6ff}')
}
