mod analysis;
mod editing;
mod front_matter;
mod properties;
mod rendering;
