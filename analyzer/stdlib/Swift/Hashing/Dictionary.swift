@frozen public struct Dictionary<Key: Hashable, Value> {
  var native: _NativeDictionary<Key, Value>

  public init() { native = _NativeDictionary(storage: emptyDictionaryStorage()) }

  public init(minimumCapacity: Int) {
    self.init()
    if minimumCapacity > 0 { reserveCapacity(minimumCapacity) }
  }

  public init<S: Sequence>(uniqueKeysWithValues keysAndValues: __owned S) where S.Element == (Key, Value) {
    self.init(minimumCapacity: keysAndValues.underestimatedCount)
    for (key, value) in keysAndValues where updateValue(value, forKey: key) != nil {
      fail(with: "Duplicate values for key: '" + describe(key) + "'")
    }
  }

  public init<S: Sequence>(_ keysAndValues: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value)
    rethrows
  where S.Element == (Key, Value) {
    self.init(minimumCapacity: keysAndValues.underestimatedCount)
    try merge(keysAndValues, uniquingKeysWith: combine)
  }

  public init<S: Sequence>(grouping values: __owned S, by keyForValue: (S.Element) throws -> Key) rethrows
  where Value == [S.Element] {
    self.init()
    for value in values { self[try keyForValue(value), default: []].append(value) }
  }

  public var capacity: Int { native.storage._capacity }

  public mutating func reserveCapacity(_ minimumCapacity: Int) {
    native.ensure(isUnique: native.isUnique(), capacity: minimumCapacity)
  }

  public subscript(key: Key) -> Value? {
    get { native.bucket(of: key).map { native.valueAt[$0] } }
    set {
      if let newValue { updateValue(newValue, forKey: key) } else { removeValue(forKey: key) }
    }
    // The value is moved out, so that an array in it stays unique.
    _modify {
      let (bucket, found) = native.findForInsertion(key)
      var value: Value? = found ? .some((native.valueAt + bucket).move()) : .none
      defer {
        if let value {
          if found { (native.valueAt + bucket).initialize(to: value) } else { native.insert(key, value, at: bucket) }
        } else if found {
          _ = native.removeKey(at: bucket)
        }
      }
      yield &value
    }
  }

  public subscript(key: Key, default defaultValue: @autoclosure () -> Value) -> Value {
    get { self[key] ?? defaultValue() }
    _modify {
      let (bucket, found) = native.findForInsertion(key)
      if !found { native.insert(key, defaultValue(), at: bucket) }
      yield &native.valueAt[bucket]
    }
  }

  @discardableResult
  public mutating func updateValue(_ value: __owned Value, forKey key: Key) -> Value? {
    let (bucket, found) = native.findForInsertion(key)
    guard found else {
      native.insert(key, value, at: bucket)
      return nil
    }
    defer { native.valueAt[bucket] = value }
    return native.valueAt[bucket]
  }

  @discardableResult
  public mutating func removeValue(forKey key: Key) -> Value? {
    guard let bucket = native.bucket(of: key) else { return nil }
    return native.remove(at: bucket).value
  }

  public mutating func remove(at index: Index) -> Element { native.remove(at: bucket(at: index)) }
  public mutating func popFirst() -> Element? { isEmpty ? nil : remove(at: startIndex) }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool) {
    if keepCapacity { native.removeAll(isUnique: native.isUnique()) } else { self = Self() }
  }

  public mutating func merge<S: Sequence>(_ other: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value)
    rethrows
  where S.Element == (Key, Value) {
    for (key, value) in other { updateValue(try self[key].map { try combine($0, value) } ?? value, forKey: key) }
  }

  public mutating func merge(_ other: __owned [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value)
    rethrows
  {
    try merge(other.lazy.map { ($0.key, $0.value) }, uniquingKeysWith: combine)
  }

  public __consuming func merging<S: Sequence>(
    _ other: __owned S, uniquingKeysWith combine: (Value, Value) throws -> Value
  ) rethrows -> [Key: Value] where S.Element == (Key, Value) {
    var result = self
    try result.merge(other, uniquingKeysWith: combine)
    return result
  }

  public __consuming func merging(
    _ other: __owned [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value
  ) rethrows -> [Key: Value] {
    try merging(other.lazy.map { ($0.key, $0.value) }, uniquingKeysWith: combine)
  }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Key: Value] {
    try reduce(into: [:]) { if try isIncluded($1) { $0.updateValue($1.value, forKey: $1.key) } }
  }

  /// Each key keeps its bucket.
  public func mapValues<T>(_ transform: (Value) throws -> T) rethrows -> [Key: T] {
    var result = [Key: T]()
    if !isEmpty { result.native = .allocate(scale: native.storage._scale, like: native.storage) }
    var buckets = _HashTable.Iterator(native.table)
    while let bucket = buckets.next()?.offset {
      result.native.insert(native.keyAt[bucket], try transform(native.valueAt[bucket]), at: bucket)
    }
    return result
  }

  public func compactMapValues<T>(_ transform: (Value) throws -> T?) rethrows -> [Key: T] {
    try reduce(into: [:]) { if let value = try transform($1.value) { $0.updateValue(value, forKey: $1.key) } }
  }
}

extension Dictionary: ExpressibleByDictionaryLiteral {
  public init(dictionaryLiteral elements: (Key, Value)...) {
    self.init(minimumCapacity: elements.count)
    for (key, value) in elements {
      require(updateValue(value, forKey: key) == nil, "Dictionary literal contains duplicate keys")
    }
  }
}

extension Dictionary: Equatable where Value: Equatable {
  public static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.native.storage === rhs.native.storage
      || lhs.count == rhs.count && lhs.allSatisfy { rhs[$0.key] == .some($0.value) }
  }
}

extension Dictionary: Hashable where Value: Hashable {
  /// The entries are mixed so that their order does not matter.
  public func hash(into hasher: inout Hasher) {
    var mixed = 0
    for (key, value) in self {
      var entry = hasher
      entry.combine(key)
      entry.combine(value)
      mixed ^= entry._finalize()
    }
    hasher.combine(mixed)
  }
}

extension Dictionary: CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public var description: String { describe(pairs: self) }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(elementsOf: self, .dictionary) }
}

public func _dictionaryUpCast<Key, Value, BaseKey, BaseValue>(_ source: [Key: Value]) -> [BaseKey: BaseValue] {
  _dictionaryDownCastConditional(source)!
}

public func _dictionaryDownCast<BaseKey, BaseValue, Key, Value>(_ source: [BaseKey: BaseValue]) -> [Key: Value] {
  _dictionaryDownCastConditional(source)!
}

public func _dictionaryDownCastConditional<BaseKey, BaseValue, Key, Value>(_ source: [BaseKey: BaseValue]) -> [Key:
  Value]?
{
  var result = [Key: Value](minimumCapacity: source.count)
  for entry in source {
    guard let key = entry.key as? Key, let value = entry.value as? Value else { return nil }
    result.updateValue(value, forKey: key)
  }
  return result
}
