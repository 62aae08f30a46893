// A set's heap object: the header, the table's bits, then an element for each bucket.

@_fixed_layout public class __RawSetStorage: HashedStorage {
  final var table: _HashTable {
    _HashTable(words: UnsafeMutablePointer(Builtin.projectTailElems(self, UInt.self)), bucketMask: bucketCount &- 1)
  }
}

/// The class of `_swiftEmptySetSingleton`, in Support.s.
@_fixed_layout public class __EmptySetSingleton: __RawSetStorage {}

@_silgen_name("empty_set") func emptySetStorage() -> __RawSetStorage

public final class _SetStorage<Element: Hashable>: __RawSetStorage {
  deinit { table.forEach { (UnsafeMutablePointer<Element>(keys._rawValue) + $0).deinitialize(count: 1) } }

  static func allocate(scale: Int8, like original: __RawSetStorage?) -> _SetStorage {
    let count = 1 &<< Int(truncatingIfNeeded: scale)
    let words = _HashTable.wordCount(buckets: count)._builtinWordValue
    let storage = Builtin.allocWithTailElems_2(
      _SetStorage.self, words, UInt.self, count._builtinWordValue, Element.self)
    storage.start(scale: scale, like: original)
    storage.keys = UnsafeMutableRawPointer(
      Builtin.getTailAddr_Word(storage.table.words._rawValue, words, UInt.self, Element.self))
    storage.table.clear()
    return storage
  }

  // Each of these gives empty storage. The program's inlined code fills it.

  public static func allocate(capacity: Int) -> _SetStorage {
    allocate(scale: _HashTable.scale(capacity: capacity), like: nil)
  }

  public static func copy(original: __RawSetStorage) -> _SetStorage { allocate(scale: original._scale, like: original) }

  public static func resize(original: __RawSetStorage, capacity: Int, move: Bool) -> _SetStorage {
    allocate(capacity: capacity)
  }
}

@frozen public struct _NativeSet<Element: Hashable>: HashedCollection {
  typealias Key = Element

  var storage: __RawSetStorage

  var table: _HashTable { storage.table }

  static func allocate(scale: Int8, like original: __RawSetStorage?) -> Self {
    Self(storage: _SetStorage<Element>.allocate(scale: scale, like: original))
  }

  func transferValue(from source: Self, at: Int, to: Int, moving: Bool) {}
  mutating func isUnique() -> Bool { Bool(Builtin.isUnique(&storage)) }

  mutating func remove(at bucket: Int) -> Element {
    ensure(isUnique: isUnique(), capacity: storage._count)
    return removeKey(at: bucket)
  }

  public mutating func removeAll(isUnique: Bool) {
    if storage._count > 0 { self = .allocate(scale: storage._scale, like: nil) }
  }
}

public func ELEMENT_TYPE_OF_SET_VIOLATES_HASHABLE_REQUIREMENTS(_ elementType: Any.Type) -> Never {
  fail(with: "Duplicate elements of type '" + _typeName(elementType, qualified: false) + "' were found in a Set.")
}
