mod analysis;
mod front_matter;
mod properties;
