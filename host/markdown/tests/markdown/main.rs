mod analysis;
mod converting;
mod editing;
mod front_matter;
mod properties;
mod rendering;
