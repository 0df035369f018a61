//! Cuts text into tokens, the same way for pages, queries and snippets.
//!
//! Each word, each part of an identifier and each character of a script without spaces takes one
//! position. An identifier also appears whole, at the position of its first part.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

pub(crate) const SOFT_HYPHEN: char = '\u{ad}';
/// Longer runs are hashes or encoded data, which nobody searches for.
const LONGEST_TOKEN: usize = 128;

/// What joins the parts of an identifier, from the loosest bond to the tightest.
fn bond(byte: u8) -> Option<u8> {
    match byte {
        b'/' | b':' | b'@' => Some(0),
        b'.' => Some(1),
        b'-' => Some(2),
        b'_' => Some(3),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Word,
    /// A word within an identifier.
    Part,
    /// An identifier, or a piece of one that has parts itself.
    Whole,
    /// A word in camel case again, at the position of its last part. A phrase goes on from there.
    End,
    /// A character of a script without spaces, with a neighbour in that script.
    Character,
    /// Two such characters, or one that stands alone.
    Gram,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub range: Range<usize>,
    pub position: u32,
    pub kind: Kind,
}

/// Replaces the contents of `tokens` with those of `text`, in order of position. It stops soon
/// after position `until`.
pub(crate) fn tokenize(text: &str, until: u32, tokens: &mut Vec<Token>) {
    tokens.clear();
    let mut cutter = Cutter { text, tokens, position: 0 };
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next().filter(|_| cutter.position <= until) {
        at = if is_letter(letter) {
            cutter.word(at)
        } else if is_unspaced(letter) {
            cutter.unspaced(at)
        } else {
            // No phrase runs from one paragraph into the next.
            cutter.position += u32::from(text[at..].starts_with("\n\n"));
            at + letter.len_utf8()
        };
    }
}

/// Whether nothing of `text` is lost in making a token of it.
pub(crate) fn is_one_token(text: &str) -> bool {
    let mut tokens = Vec::new();
    tokenize(text, 0, &mut tokens);
    tokens.iter().any(|token| token.range == (0..text.len()))
}

struct Cutter<'a> {
    text: &'a str,
    tokens: &'a mut Vec<Token>,
    position: u32,
}

impl Cutter<'_> {
    fn push(&mut self, range: Range<usize>, kind: Kind) {
        if range.len() <= LONGEST_TOKEN {
            self.tokens.push(Token { range, position: self.position, kind });
        }
    }

    /// Takes the word or identifier at `start`, and says where it ends.
    fn word(&mut self, start: usize) -> usize {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut end = start + 1;
        // Most words are lower-case ASCII with a space after them.
        if bytes[start].is_ascii() {
            end += bytes[end..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        }
        let is_plain = bytes.get(end).is_none_or(|byte| matches!(byte, b' ' | b'\n' | b','));
        if !is_plain {
            end = start;
            loop {
                end += text[end..].find(|letter| !is_letter(letter)).unwrap_or(text.len() - end);
                let joiner = match &bytes[end..] {
                    [b':', b':', ..] | [b'_', b'_', ..] => 2,
                    [b'/' | b':' | b'@' | b'.' | b'-' | b'_', ..] => 1,
                    _ => break,
                };
                if !text[end + joiner..].starts_with(is_letter) {
                    break;
                }
                end += joiner;
            }
        }

        let before = text[..start].trim_end_matches('-');
        let is_flag = (1..=2).contains(&(start - before.len())) && !before.ends_with(is_letter);
        if is_flag {
            self.push(before.len()..end, Kind::Whole);
        }
        let suffix = match &bytes[end..] {
            [b'+', b'+', ..] => 2,
            [b'#', ..] if !text[end + 1..].starts_with(is_letter) => 1,
            _ => 0,
        };
        if suffix > 0 {
            self.push(start..end + suffix, Kind::Whole);
        }
        let kind = if is_flag || suffix > 0 { Kind::Part } else { Kind::Word };
        if is_plain {
            self.push(start..end, kind);
            self.position += 1;
        } else {
            self.identifier(start..end, kind);
        }
        end
    }

    /// `kind` is what `range` is if it has no parts.
    fn identifier(&mut self, range: Range<usize>, kind: Kind) {
        let text = &self.text[range.clone()];
        let Some(loosest) = text.bytes().filter_map(bond).min() else {
            return self.camel_case(range, kind);
        };
        self.push(range.clone(), Kind::Whole);
        let mut start = range.start;
        for piece in text.as_bytes().split(|byte| bond(*byte) == Some(loosest)) {
            if !piece.is_empty() {
                self.identifier(start..start + piece.len(), Kind::Part);
            }
            start += piece.len() + 1;
        }
    }

    fn camel_case(&mut self, range: Range<usize>, mut kind: Kind) {
        let text = &self.text[range.clone()];
        let (mut start, mut previous) = (range.start, ' ');
        for (at, letter) in text.char_indices() {
            // `HTTPServer` parts before the S, while `URLs` stays one word.
            let opens_word =
                || text[at..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count() == 2;
            let parts_here =
                letter.is_uppercase() && (previous.is_lowercase() || (at > 0 && opens_word()));
            if parts_here {
                if start == range.start {
                    self.push(range.clone(), Kind::Whole);
                }
                kind = Kind::Part;
                self.push(start..range.start + at, kind);
                self.position += 1;
                start = range.start + at;
            }
            previous = letter;
        }
        self.push(start..range.end, kind);
        if start > range.start {
            self.push(range, Kind::End);
        }
        self.position += 1;
    }

    /// Takes the run of Chinese, Japanese, Korean or Thai at `start`, and says where it ends.
    fn unspaced(&mut self, start: usize) -> usize {
        let text = self.text;
        let character = |start: usize| {
            let mut letters = text[start..].char_indices();
            letters.next().filter(|(_, letter)| is_unspaced(*letter))?;
            let length = letters.find(|(_, letter)| !is_mark(*letter)).map(|(at, _)| at);
            Some(start..length.map_or(text.len(), |length| start + length))
        };
        let mut current = character(start).expect("the run has a first character");
        loop {
            // Authors wrap these scripts in the middle of words.
            let next = character(current.end + usize::from(text[current.end..].starts_with('\n')));
            if next.is_none() && current.start == start {
                self.push(current.clone(), Kind::Gram);
            } else if !text[current.clone()].starts_with(is_alphabet) {
                self.push(current.clone(), Kind::Character);
            }
            if let Some(next) = &next {
                self.push(current.start..next.end, Kind::Gram);
            }
            self.position += 1;
            match next {
                Some(next) => current = next,
                None => return current.end,
            }
        }
    }
}

fn is_letter(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    !is_unspaced(letter)
        && (letter.is_alphanumeric() || is_combining_mark(letter) || letter == SOFT_HYPHEN)
}

fn is_unspaced(letter: char) -> bool {
    is_alphabet(letter)
        || matches!(letter,
            '\u{1100}'..='\u{11ff}' | '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{30fa}'
            | '\u{30fc}'..='\u{30ff}' | '\u{3130}'..='\u{318f}' | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
            | '\u{20000}'..='\u{323af}')
}

/// Whether the character in `range` is an ideograph with none beside it, as a Japanese noun may be.
pub(crate) fn is_lone_ideograph(text: &str, range: Range<usize>) -> bool {
    let is_ideograph = |letter| matches!(letter, '\u{3400}'..='\u{9fff}');
    text[range.clone()].starts_with(is_ideograph)
        && !text[..range.start].ends_with(is_ideograph)
        && !text[range.end..].starts_with(is_ideograph)
}

/// Thai, Lao, Burmese and Khmer, in which a single character means nothing.
fn is_alphabet(letter: char) -> bool {
    matches!(letter, '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17d3}')
}

/// What belongs to the character before it, half-width voicing marks and Hangul vowels included.
fn is_mark(letter: char) -> bool {
    is_combining_mark(letter) || matches!(letter, '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}')
}
