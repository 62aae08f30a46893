//! Pieces that every view is built from.

mod controls;
mod focus;
mod notices;
mod scroll;
mod status;
mod text;

pub use controls::{CopyButton, Icon, Menu, Picker, Segmented, close_menus_when_left};
pub use focus::{SkipButton, catch_focus_after};
pub use notices::{NoticeBoard, Notices};
pub use scroll::Scrolls;
pub use status::{ProgressLine, WorkStatus};
pub use text::{FigureText, Name, Prose, RefusalText};
