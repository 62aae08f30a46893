// The real Dictionary's and Set's inner steps. Generic code that inlines one of their methods calls these.

extension _NativeDictionary {
  @frozen public struct Iterator {
    let base: _NativeDictionary
    var iterator: _HashTable.Iterator
  }

  public init(_ storage: __owned __RawDictionaryStorage) { self.init(storage: storage) }

  public var _keys: UnsafeMutablePointer<Key> { keyAt }
  public var _values: UnsafeMutablePointer<Value> { valueAt }
  public __consuming func makeIterator() -> Iterator { Iterator(base: self, iterator: _HashTable.Iterator(table)) }

  public mutating func ensureUnique(isUnique: Bool, capacity: Int) -> Bool {
    ensure(isUnique: isUnique, capacity: capacity)
  }

  public mutating func mutatingFind(_ key: Key, isUnique: Bool) -> (bucket: _HashTable.Bucket, found: Bool) {
    let (offset, found) = findForInsertion(key, isUnique: isUnique)
    return (_HashTable.Bucket(offset: offset), found)
  }

  public func _insert(at bucket: _HashTable.Bucket, key: __owned Key, value: __owned Value) {
    insert(key, value, at: bucket.offset)
  }

  public mutating func uncheckedRemove(at bucket: _HashTable.Bucket, isUnique: Bool) -> (key: Key, value: Value) {
    remove(at: bucket.offset)
  }
}

extension Dictionary {
  @frozen public struct _Variant {
    var native: _NativeDictionary<Key, Value>

    public mutating func isUniquelyReferenced() -> Bool { native.isUnique() }
  }
}

extension Dictionary.Iterator {
  public init(_native: __owned _NativeDictionary<Key, Value>.Iterator) {
    self.init(native: _native.base, buckets: _native.iterator)
  }
}

extension _NativeSet {
  @frozen public struct Iterator {
    let base: _NativeSet
    var iterator: _HashTable.Iterator
  }

  public init(capacity: Int) { self = Set<Element>(minimumCapacity: capacity).native }

  public var _elements: UnsafeMutablePointer<Element> { keyAt }
  public __consuming func makeIterator() -> Iterator { Iterator(base: self, iterator: _HashTable.Iterator(table)) }

  public func _unsafeInsertNew(_ element: __owned Element, at bucket: _HashTable.Bucket) {
    insert(element, at: bucket.offset)
  }
}

extension Set {
  public init(_native: __owned _NativeSet<Element>) { native = _native }
}

extension Set.Iterator {
  public init(_native: __owned _NativeSet<Element>.Iterator) { self.init(native: _native.base, buckets: _native.iterator) }
}
