//! Reads Swift binaries and answers questions about them.
