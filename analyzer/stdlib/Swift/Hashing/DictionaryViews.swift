// A dictionary as a collection, and its keys and values as two more.

extension Dictionary: Collection {
  public typealias Element = (key: Key, value: Value)

  @frozen public struct Index: Comparable {
    let position: _HashTable.Index

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.position == rhs.position }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.position < rhs.position }
  }

  @frozen public struct Iterator: IteratorProtocol {
    let native: _NativeDictionary<Key, Value>
    var buckets: _HashTable.Iterator

    public mutating func next() -> (key: Key, value: Value)? {
      guard let bucket = buckets.next()?.offset else { return nil }
      return (native.keyAt[bucket], native.valueAt[bucket])
    }
  }

  public __consuming func makeIterator() -> Iterator {
    Iterator(native: native, buckets: _HashTable.Iterator(native.table))
  }

  public var count: Int { native.storage._count }
  public var isEmpty: Bool { count == 0 }
  public var startIndex: Index { Index(position: native.firstPosition) }
  public var endIndex: Index { Index(position: native.endPosition) }
  public func index(after i: Index) -> Index { Index(position: native.position(after: i.position)) }
  public func formIndex(after i: inout Index) { i = index(after: i) }

  public func index(forKey key: Key) -> Index? {
    native.bucket(of: key).map { Index(position: native.index(at: _HashTable.Bucket(offset: $0))) }
  }

  func bucket(at index: Index) -> Int {
    native.bucket(at: index.position, else: "Attempting to access Dictionary elements using an invalid index")
  }

  public subscript(position: Index) -> Element {
    let bucket = bucket(at: position)
    return (native.keyAt[bucket], native.valueAt[bucket])
  }
}

extension Dictionary {
  public var keys: Keys { Keys(dictionary: self) }

  public var values: Values {
    get { Values(dictionary: self) }
    set { self = newValue.dictionary }
  }

  @frozen public struct Keys: Collection, Equatable, CustomStringConvertible, CustomDebugStringConvertible {
    let dictionary: Dictionary

    @frozen public struct Iterator: IteratorProtocol {
      var _base: Dictionary.Iterator

      public mutating func next() -> Key? { _base.next().map { $0.key } }
    }

    public __consuming func makeIterator() -> Iterator { Iterator(_base: dictionary.makeIterator()) }
    public var count: Int { dictionary.count }
    public var isEmpty: Bool { dictionary.isEmpty }
    public var startIndex: Dictionary.Index { dictionary.startIndex }
    public var endIndex: Dictionary.Index { dictionary.endIndex }
    public func index(after i: Dictionary.Index) -> Dictionary.Index { dictionary.index(after: i) }
    public func formIndex(after i: inout Dictionary.Index) { i = index(after: i) }
    public subscript(position: Dictionary.Index) -> Key { dictionary[position].key }
    public func _customContainsEquatableElement(_ element: Key) -> Bool? { dictionary.index(forKey: element) != nil }
    public static func == (lhs: Keys, rhs: Keys) -> Bool { lhs.count == rhs.count && lhs.allSatisfy(rhs.contains) }
    public var description: String { describe(elements: self) }
    public var debugDescription: String { "Dictionary.Keys(" + description + ")" }
  }

  @frozen public struct Values: MutableCollection, CustomStringConvertible, CustomDebugStringConvertible {
    var dictionary: Dictionary

    @frozen public struct Iterator: IteratorProtocol {
      var _base: Dictionary.Iterator

      public mutating func next() -> Value? { _base.next().map { $0.value } }
    }

    public __consuming func makeIterator() -> Iterator { Iterator(_base: dictionary.makeIterator()) }
    public var count: Int { dictionary.count }
    public var isEmpty: Bool { dictionary.isEmpty }
    public var startIndex: Dictionary.Index { dictionary.startIndex }
    public var endIndex: Dictionary.Index { dictionary.endIndex }
    public func index(after i: Dictionary.Index) -> Dictionary.Index { dictionary.index(after: i) }
    public func formIndex(after i: inout Dictionary.Index) { i = index(after: i) }
    public var description: String { describe(elements: self) }
    public var debugDescription: String { "Dictionary.Values(" + description + ")" }

    public subscript(position: Dictionary.Index) -> Value {
      get { dictionary[position].value }
      set {
        dictionary.native.makeUnique()
        dictionary.native.valueAt[dictionary.bucket(at: position)] = newValue
      }
    }
  }
}
