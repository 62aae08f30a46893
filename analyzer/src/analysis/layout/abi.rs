//! The layouts that depend on the platform: pointers of each kind, and the `Builtin` module's types.

use swiftscope_demangle::{Builtin, Ownership};

use super::{Aggregate, Layout, Referent, Shape, SpareBits, WORD};
use crate::swift::sizes::{self, ACTOR_STORAGE, MAX_ALIGNMENT, MAX_EXTRA_INHABITANTS};

/// What layout needs to know of an image's platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Abi {
    /// Apple's platforms, which have Objective-C and leave the lowest 4 GiB unmapped.
    pub apple: bool,
    pub x86_64: bool,
}

/// What is known of the objects that a reference can lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Objects {
    /// Swift counts their references.
    Native,
    /// Written in Swift under an Objective-C class: counted by Objective-C, but never a tagged pointer.
    SwiftSubclass,
    /// They could be anything, tagged pointers included.
    Any,
}

impl Abi {
    /// A pointer that is never in the unmapped low addresses.
    fn pointer(self, spare: u64, shape: Shape) -> Layout {
        Layout {
            extra_inhabitants: sizes::pointer_extra_inhabitants(self.apple),
            spare_bits: SpareBits::from_bytes(0, &spare.to_le_bytes()),
            shape,
            ..Layout::plain(WORD, WORD)
        }
    }

    fn pointer_spare_bits(self) -> u64 {
        sizes::pointer_spare_bits(self.x86_64)
    }

    /// A strong reference.
    pub fn reference(self, objects: Objects, referent: Referent) -> Layout {
        let spare = if objects == Objects::Any { 0 } else { self.pointer_spare_bits() };
        Layout { retains: 1, ..self.pointer(spare, Shape::Reference(referent)) }
    }

    /// A pointer to type metadata.
    pub fn metadata(self) -> Layout {
        self.pointer(self.pointer_spare_bits(), Shape::Metatype)
    }

    /// A function pointer with no context.
    pub fn code(self) -> Layout {
        self.pointer(0, Shape::Code)
    }

    /// A function pointer and its context.
    pub fn closure(self) -> Layout {
        Layout { size: 2 * WORD, retains: 1, shape: Shape::Reference(Referent::Context), ..self.code() }
    }

    /// `first`, followed by the pointers to `count` witness tables.
    pub fn with_tables(self, mut first: Layout, count: u64) -> Layout {
        let table = SpareBits::from_bytes(0, &self.pointer_spare_bits().to_le_bytes());
        for _ in 0..count {
            first.spare_bits.append(first.size, &table);
            first.size += WORD;
        }
        first
    }

    /// A `weak` or `unowned` property, given the layout that it would have if it were strong and not optional.
    pub fn non_owning(
        self,
        ownership: Ownership,
        strong: &Layout,
        objects: Objects,
        optional: bool,
    ) -> Layout {
        let base = Layout { size: strong.size, unknown: strong.unknown.clone(), ..Layout::plain(0, WORD) };
        // The runtime owns such a word, but the spare bits of the witness tables after it are inhabitants.
        let fixed_address = |layout: Layout| Layout {
            bitwise_takable: false,
            loadable: false,
            extra_inhabitants: if layout.size > WORD {
                MAX_EXTRA_INHABITANTS
            } else {
                layout.extra_inhabitants
            },
            ..layout
        };
        match ownership {
            Ownership::Weak => {
                fixed_address(Layout { retains: 1, shape: Shape::Reference(Referent::Weak), ..base })
            }
            Ownership::Unowned => {
                // With Objective-C, every pattern but null may be in use.
                let inhabitants = if self.apple { 1 } else { strong.extra_inhabitants };
                let unowned = Layout {
                    retains: 1,
                    extra_inhabitants: inhabitants.saturating_sub(optional.into()),
                    shape: Shape::Reference(Referent::Unowned),
                    ..base
                };
                if self.apple && objects != Objects::Native {
                    fixed_address(unowned)
                } else if self.apple || optional {
                    unowned
                } else {
                    Layout { spare_bits: strong.spare_bits.clone(), ..unowned }
                }
            }
            Ownership::Unmanaged => Layout {
                extra_inhabitants: strong.extra_inhabitants.saturating_sub(optional.into()),
                spare_bits: if optional { SpareBits::default() } else { strong.spare_bits.clone() },
                ..base
            },
        }
    }

    /// A builtin type that has no operands.
    pub fn builtin(self, builtin: Builtin) -> Option<Layout> {
        let raw_pointer = || Layout { extra_inhabitants: 1, ..Layout::plain(WORD, WORD) };
        Some(match builtin {
            Builtin::Int(bits) => integer(bits.into()),
            Builtin::Float(bits) => Layout::plain(integer(bits.into()).size, integer(bits.into()).alignment),
            Builtin::Word | Builtin::PackIndex => integer(64),
            Builtin::IntLiteral => Layout { size: 2 * WORD, ..self.pointer(0, Shape::Plain) },
            Builtin::RawPointer => raw_pointer(),
            // Tasks and jobs are aligned to 16 bytes, which frees one more bit.
            Builtin::RawUnsafeContinuation | Builtin::Job => {
                self.pointer(self.pointer_spare_bits() | 0xf, Shape::Plain)
            }
            Builtin::Executor => {
                Layout { size: 2 * WORD, ..self.pointer(self.pointer_spare_bits(), Shape::Plain) }
            }
            Builtin::NativeObject => self.reference(Objects::Native, Referent::Object),
            Builtin::UnknownObject | Builtin::BridgeObject => self.reference(Objects::Any, Referent::Object),
            Builtin::ImplicitActor => self.with_tables(self.reference(Objects::Any, Referent::Object), 1),
            Builtin::UnsafeValueBuffer => Layout::plain(3 * WORD, WORD),
            Builtin::DefaultActorStorage | Builtin::NonDefaultDistributedActorStorage => {
                Layout::plain(ACTOR_STORAGE, MAX_ALIGNMENT)
            }
            Builtin::Vector(_) | Builtin::FixedArray | Builtin::SilToken => return None,
        })
    }
}

fn integer(bits: u64) -> Layout {
    let size = bits.div_ceil(8).next_power_of_two();
    let extra_inhabitants = match size * 8 {
        stored if stored == bits => 0,
        stored @ ..32 => (1 << stored) - (1 << bits),
        _ => MAX_EXTRA_INHABITANTS,
    };
    let spare_bits = SpareBits::above(bits, size);
    Layout { extra_inhabitants, spare_bits, ..Layout::plain(size, size.min(MAX_ALIGNMENT)) }
}

/// A SIMD vector of `lanes` scalars.
pub(super) fn vector(lanes: u64, scalar: &Layout) -> Layout {
    let size = scalar.size.saturating_mul(lanes.next_power_of_two());
    let mut vector = Layout::plain(size, size.clamp(1, MAX_ALIGNMENT).next_power_of_two());
    vector.absorb(scalar);
    vector
}

/// `count` elements, each at its stride.
pub(super) fn fixed_array(count: u64, element: &Layout) -> Layout {
    if count == 0 {
        return Aggregate::new().finish();
    }
    let stride = if element.size == 0 { 0 } else { element.stride() };
    let mut array = Layout {
        retains: element.retains.saturating_mul(count),
        extra_inhabitants: element.extra_inhabitants,
        spare_bits: SpareBits::undescribed(),
        ..Layout::plain(stride.saturating_mul(count), 1)
    };
    array.absorb(element);
    array
}
