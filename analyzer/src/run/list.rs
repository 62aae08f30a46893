//! A stack whose clones share their entries, so that a checkpoint of a deep one costs nothing.

use std::rc::Rc;

pub struct SharedStack<T> {
    top: Option<Rc<Link<T>>>,
    len: usize,
}

struct Link<T> {
    value: T,
    below: Option<Rc<Link<T>>>,
}

impl<T> SharedStack<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn top(&self) -> Option<&T> {
        self.top.as_ref().map(|link| &link.value)
    }

    /// From the top down.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.top.as_deref(), |link| link.below.as_deref()).map(|link| &link.value)
    }

    pub fn push(&mut self, value: T) {
        self.top = Some(Rc::new(Link { value, below: self.top.take() }));
        self.len += 1;
    }

    pub fn pop(&mut self) {
        if let Some(link) = self.top.take() {
            self.top.clone_from(&link.below);
            self.len -= 1;
        }
    }
}

impl<T> Default for SharedStack<T> {
    fn default() -> Self {
        Self { top: None, len: 0 }
    }
}

impl<T> Clone for SharedStack<T> {
    fn clone(&self) -> Self {
        Self { top: self.top.clone(), len: self.len }
    }
}

/// A loop, since the links' own drops would recurse as deep as the stack is.
impl<T> Drop for SharedStack<T> {
    fn drop(&mut self) {
        while let Some(link) = self.top.take().and_then(Rc::into_inner) {
            self.top = link.below;
        }
    }
}
