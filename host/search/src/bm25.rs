//! BM25.

/// The defaults of the Anserini toolkit. Beside the textbook's 1.2 and 0.75, having more of a
/// question's words counts for more than repeating one, and a long reference page loses less.
const K1: f32 = 0.9;
const B: f32 = 0.4;

/// How much it says that a text holds something which `holders` of `total` texts hold.
pub(crate) fn rarity(holders: f32, total: f32) -> f32 {
    (1.0 + (total - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
}

/// Texts of one kind: pages, passages or titles.
#[derive(Clone, Copy)]
pub(crate) struct Texts {
    per_word: f32,
}

impl Texts {
    pub fn new(total_length: f32, count: f32) -> Self {
        Self { per_word: K1 * B * count / total_length }
    }

    /// How much `count` occurrences in a text of `length` words say about it.
    #[inline]
    pub fn strength(self, count: u32, length: u32) -> f32 {
        count as f32 * (K1 + 1.0) / (count as f32 + K1 * (1.0 - B) + self.per_word * length as f32)
    }
}
