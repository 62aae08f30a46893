//! One module for each question that is asked of an image.

pub mod async_functions;
pub mod async_pointers;
pub mod calls;
pub mod casts;
pub mod closures;
pub mod code_order;
pub mod conformances;
pub mod crash;
pub mod dispatch;
pub mod frames;
pub mod functions;
pub mod heap_metadata;
pub mod launch;
pub mod layout;
pub mod linker;
pub mod lookup;
pub mod loops;
pub mod order_file;
pub mod pages;
pub mod profile;
pub mod scenarios;
pub mod shown_types;
pub mod source;
pub mod stack;
pub mod type_names;
pub mod verdict;
