//! Staying in step with a git repository.
