//! Samples in the one form that all formats are read into.

use rustc_hash::FxHashMap;

/// Past this many, a text's frames are forgotten and read again when they recur.
const MOST_REMEMBERED: usize = 1 << 17;

/// An image, as a profile names it.
#[derive(Default)]
pub struct Module {
    /// Its path, or its name.
    pub path: String,
    /// Its UUID or build ID, in capitals.
    pub uuid: Option<String>,
    /// Where it was loaded, if the profile says. Each process has its own place for it.
    pub loads: Vec<Load>,
}

impl Module {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Where an image was in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// The address of its header.
    Header(u64),
    /// So many bytes at `start` are those of its file from `offset` on.
    #[allow(missing_docs)]
    Mapping { start: u64, len: u64, offset: u64 },
}

/// A place in code, with as much as the profile says of it.
#[derive(Default)]
pub struct Frame {
    /// Its position among the modules.
    pub module: Option<usize>,
    /// An address in memory or in the image, or an offset in the file.
    pub address: Option<u64>,
    /// Its function's name, mangled or not.
    pub name: Option<Box<str>>,
    /// How far into that function it is.
    pub offset: Option<u64>,
}

/// Some samples, with the frames and modules of these and earlier ones.
#[derive(Default)]
pub struct Batch {
    /// The modules that frames refer to.
    pub modules: Vec<Module>,
    /// The frames that stacks refer to.
    pub frames: Vec<Frame>,
    /// How many of the frames an earlier batch had too.
    pub old_frames: usize,
    /// The stacks one after the other, each leaf first, and then the one that is being read.
    stacks: Vec<u32>,
    /// Where each stack ends, and how many samples it stands for.
    ends: Vec<(usize, u64)>,
    frames_by_text: FxHashMap<Box<[u8]>, u32>,
    modules_by_path: FxHashMap<String, usize>,
}

impl Batch {
    /// Each stack, leaf first, and how many samples it stands for.
    pub fn samples(&self) -> impl Iterator<Item = (&[u32], u64)> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&(end, count)| (&self.stacks[std::mem::replace(&mut start, end)..end], count))
    }

    pub(super) fn start_over(&mut self) {
        self.stacks.clear();
        self.ends.clear();
        let has_many_modules = self.modules_by_path.len() > MOST_REMEMBERED;
        if has_many_modules {
            self.modules_by_path.clear();
            self.modules.clear();
        }
        if has_many_modules || self.frames_by_text.len() > MOST_REMEMBERED {
            self.frames_by_text.clear();
            self.frames.clear();
        }
        self.old_frames = self.frames.len();
    }

    /// The frame that was read from that text before.
    pub(super) fn frame_of(&self, text: &[u8]) -> Option<u32> {
        self.frames_by_text.get(text).copied()
    }

    pub(super) fn add_frame(&mut self, frame: Frame) -> u32 {
        self.frames.push(frame);
        self.frames.len() as u32 - 1
    }

    pub(super) fn remember(&mut self, text: &[u8], frame: Frame) -> u32 {
        let id = self.add_frame(frame);
        self.frames_by_text.insert(text.into(), id);
        id
    }

    pub(super) fn module_at(&mut self, path: &str) -> usize {
        self.modules_by_path.get(path).copied().unwrap_or_else(|| {
            self.modules_by_path.insert(path.into(), self.modules.len());
            self.modules.push(Module { path: path.into(), ..Module::default() });
            self.modules.len() - 1
        })
    }

    /// Adds the next caller to the stack that is being read. An inlined function stands at the address of its
    /// host, just before it, and gives way to it.
    pub(super) fn push(&mut self, id: u32) {
        let start = self.ends.last().map_or(0, |(end, _)| *end);
        if let Some(last) = self.stacks[start..].last_mut().filter(|last| **last != id) {
            let [callee, caller] = [*last, id].map(|id| &self.frames[id as usize]);
            let is_one_image = callee.module.is_none() || callee.module == caller.module;
            if callee.address.is_some() && callee.address == caller.address && is_one_image {
                *last = id;
                return;
            }
        }
        self.stacks.push(id);
    }

    pub(super) fn end_stack(&mut self, samples: u64) {
        self.ends.push((self.stacks.len(), samples));
    }

    /// How many frames its stacks have in all.
    pub(super) fn depth(&self) -> usize {
        self.stacks.len()
    }
}
