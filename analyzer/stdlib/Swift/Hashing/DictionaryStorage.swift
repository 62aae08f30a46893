// A dictionary's heap object: the header, the table's bits, a key for each bucket, then a value for each.

@_fixed_layout public class __RawDictionaryStorage: HashedStorage {
  final var values = UnsafeMutableRawPointer(Builtin.inttoptr_Word(1._builtinWordValue))

  final var table: _HashTable {
    _HashTable(words: UnsafeMutablePointer(Builtin.projectTailElems(self, UInt.self)), bucketMask: bucketCount &- 1)
  }
}

/// The class of `_swiftEmptyDictionarySingleton`, in Support.s.
@_fixed_layout public class __EmptyDictionarySingleton: __RawDictionaryStorage {}

@_silgen_name("empty_dictionary") func emptyDictionaryStorage() -> __RawDictionaryStorage

public final class _DictionaryStorage<Key: Hashable, Value>: __RawDictionaryStorage {
  deinit { destroyEntries() }

  func destroyEntries() {
    table.forEach { (UnsafeMutablePointer<Key>(keys._rawValue) + $0).deinitialize(count: 1) }
    table.forEach { (UnsafeMutablePointer<Value>(values._rawValue) + $0).deinitialize(count: 1) }
  }

  static func allocate(scale: Int8, like original: __RawDictionaryStorage?) -> _DictionaryStorage {
    let count = 1 &<< Int(truncatingIfNeeded: scale)
    let (words, buckets) = (_HashTable.wordCount(buckets: count)._builtinWordValue, count._builtinWordValue)
    let storage = Builtin.allocWithTailElems_3(
      _DictionaryStorage.self, words, UInt.self, buckets, Key.self, buckets, Value.self)
    storage.start(scale: scale, like: original)
    let keys = Builtin.getTailAddr_Word(storage.table.words._rawValue, words, UInt.self, Key.self)
    storage.keys = UnsafeMutableRawPointer(keys)
    storage.values = UnsafeMutableRawPointer(Builtin.getTailAddr_Word(keys, buckets, Key.self, Value.self))
    storage.table.clear()
    return storage
  }

  // Each of these gives empty storage. The program's inlined code fills it.

  public static func allocate(capacity: Int) -> _DictionaryStorage {
    allocate(scale: _HashTable.scale(capacity: capacity), like: nil)
  }

  public static func copy(original: __RawDictionaryStorage) -> _DictionaryStorage {
    allocate(scale: original._scale, like: original)
  }

  public static func resize(original: __RawDictionaryStorage, capacity: Int, move: Bool) -> _DictionaryStorage {
    allocate(capacity: capacity)
  }
}

@frozen public struct _NativeDictionary<Key: Hashable, Value>: HashedCollection {
  var storage: __RawDictionaryStorage

  var table: _HashTable { storage.table }
  var valueAt: UnsafeMutablePointer<Value> { UnsafeMutablePointer(storage.values._rawValue) }

  static func allocate(scale: Int8, like original: __RawDictionaryStorage?) -> Self {
    Self(storage: _DictionaryStorage<Key, Value>.allocate(scale: scale, like: original))
  }

  func transferValue(from source: Self, at: Int, to: Int, moving: Bool) {
    (valueAt + to).initialize(to: moving ? (source.valueAt + at).move() : source.valueAt[at])
  }

  mutating func isUnique() -> Bool { Bool(Builtin.isUnique(&storage)) }
  mutating func makeUnique() { ensure(isUnique: isUnique(), capacity: storage._count) }

  mutating func findForInsertion(_ key: Key) -> (bucket: Int, found: Bool) {
    findForInsertion(key, isUnique: isUnique())
  }

  func insert(_ key: __owned Key, _ value: __owned Value, at bucket: Int) {
    insert(key, at: bucket)
    (valueAt + bucket).initialize(to: value)
  }

  mutating func remove(at bucket: Int) -> (key: Key, value: Value) {
    makeUnique()
    let value = (valueAt + bucket).move()
    return (removeKey(at: bucket), value)
  }

  public mutating func removeAll(isUnique: Bool) {
    if storage._count == 0 { return }
    guard isUnique else { return self = .allocate(scale: storage._scale, like: nil) }
    unsafeBitCast(storage, to: _DictionaryStorage<Key, Value>.self).destroyEntries()
    forgetEntries()
  }
}

public func KEY_TYPE_OF_DICTIONARY_VIOLATES_HASHABLE_REQUIREMENTS(_ keyType: Any.Type) -> Never {
  fail(with: "Duplicate keys of type '" + _typeName(keyType, qualified: false) + "' were found in a Dictionary.")
}

/// Inlined code throws this to leave a merge at a duplicate key.
@frozen public enum _MergeError: Error {
  case keyCollision
}
