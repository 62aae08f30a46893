@frozen public struct Set<Element: Hashable> {
  var native: _NativeSet<Element>

  public init() { native = _NativeSet(storage: emptySetStorage()) }
  public init(arrayLiteral elements: Element...) { self.init(elements) }

  public init(minimumCapacity: Int) {
    self.init()
    if minimumCapacity > 0 { reserveCapacity(minimumCapacity) }
  }

  public init<Source: Sequence>(_ sequence: __owned Source) where Source.Element == Element {
    if Source.self == Self.self { self = unsafeBitCast(sequence, to: Self.self); return }
    self.init(minimumCapacity: sequence.underestimatedCount)
    formUnion(sequence)
  }

  public var capacity: Int { native.storage._capacity }

  public mutating func reserveCapacity(_ minimumCapacity: Int) {
    native.ensure(isUnique: native.isUnique(), capacity: minimumCapacity)
  }

  public func contains(_ member: Element) -> Bool { native.bucket(of: member) != nil }

  @discardableResult
  public mutating func insert(_ newMember: __owned Element) -> (inserted: Bool, memberAfterInsert: Element) {
    let (bucket, found) = native.find(newMember)
    if found { return (false, native.keyAt[bucket]) }
    let moved = native.ensure(isUnique: native.isUnique(), capacity: count + 1)
    native.insert(newMember, at: moved ? native.find(newMember).bucket : bucket)
    return (true, newMember)
  }

  public mutating func update(with newMember: __owned Element) -> Element? {
    let (bucket, found) = native.findForInsertion(newMember, isUnique: native.isUnique())
    guard found else {
      native.insert(newMember, at: bucket)
      return nil
    }
    defer { native.keyAt[bucket] = newMember }
    return native.keyAt[bucket]
  }

  @discardableResult
  public mutating func remove(_ member: Element) -> Element? {
    guard let bucket = native.bucket(of: member) else { return nil }
    return native.remove(at: bucket)
  }

  public mutating func remove(at position: Index) -> Element { native.remove(at: bucket(at: position)) }
  public mutating func popFirst() -> Element? { isEmpty ? nil : remove(at: startIndex) }

  public mutating func removeFirst() -> Element {
    guard let first = popFirst() else { fail("Can't removeFirst from an empty Set") }
    return first
  }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool) {
    if keepCapacity { native.removeAll(isUnique: false) } else { self = Self() }
  }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Set {
    let kept: [Element] = try filter(isIncluded)
    return kept.count == count ? self : Set(kept)
  }
}

extension Set: Collection {
  @frozen public struct Index: Comparable {
    let position: _HashTable.Index

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.position == rhs.position }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.position < rhs.position }
  }

  @frozen public struct Iterator: IteratorProtocol {
    let native: _NativeSet<Element>
    var buckets: _HashTable.Iterator

    public mutating func next() -> Element? {
      guard let bucket = buckets.next() else { return nil }
      return native.keyAt[bucket.offset]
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
  public subscript(position: Index) -> Element { native.keyAt[bucket(at: position)] }
  public func _customContainsEquatableElement(_ member: Element) -> Bool? { contains(member) }

  public func firstIndex(of member: Element) -> Index? {
    native.bucket(of: member).map { Index(position: native.index(at: _HashTable.Bucket(offset: $0))) }
  }

  private func bucket(at index: Index) -> Int {
    native.bucket(at: index.position, else: "Attempting to access Set elements using an invalid index")
  }
}

// Each operation with any sequence.
extension Set {
  public mutating func formUnion<S: Sequence>(_ other: __owned S) where S.Element == Element {
    for member in other { insert(member) }
  }

  public __consuming func union<S: Sequence>(_ other: __owned S) -> Set where S.Element == Element {
    var result = self
    result.formUnion(other)
    return result
  }

  public __consuming func symmetricDifference<S: Sequence>(_ other: __owned S) -> Set where S.Element == Element {
    var result = self
    result.formSymmetricDifference(Set(other))
    return result
  }

  public __consuming func subtracting<S: Sequence>(_ other: S) -> Set where S.Element == Element {
    subtracting(Set(other))
  }

  public __consuming func intersection<S: Sequence>(_ other: S) -> Set where S.Element == Element {
    intersection(Set(other))
  }

  public mutating func subtract<S: Sequence>(_ other: S) where S.Element == Element { self = subtracting(other) }

  public mutating func formIntersection<S: Sequence>(_ other: S) where S.Element == Element {
    self = intersection(other)
  }

  public mutating func formSymmetricDifference<S: Sequence>(_ other: __owned S) where S.Element == Element {
    self = symmetricDifference(other)
  }

  public func isSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element { isSubset(of: Set(other)) }

  public func isStrictSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
    isStrictSubset(of: Set(other))
  }

  public func isSuperset<S: Sequence>(of other: __owned S) -> Bool where S.Element == Element {
    other.allSatisfy(contains)
  }

  public func isStrictSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
    isStrictSuperset(of: Set(other))
  }

  public func isDisjoint<S: Sequence>(with other: S) -> Bool where S.Element == Element {
    !other.contains(where: contains)
  }
}

// Each operation with another set.
extension Set: SetAlgebra {
  public mutating func formSymmetricDifference(_ other: __owned Set) {
    for member in other where remove(member) == nil { insert(member) }
  }

  public __consuming func subtracting(_ other: Set) -> Set { filter { !other.contains($0) } }
  public __consuming func intersection(_ other: Set) -> Set { filter(other.contains) }
  public mutating func subtract(_ other: Set) { self = subtracting(other) }
  public func isSubset(of other: Set) -> Bool { allSatisfy(other.contains) }
  public func isStrictSubset(of other: Set) -> Bool { count < other.count && isSubset(of: other) }
  public func isSuperset(of other: Set) -> Bool { other.isSubset(of: self) }
  public func isStrictSuperset(of other: Set) -> Bool { other.isStrictSubset(of: self) }
  public func isDisjoint(with other: Set) -> Bool { !contains(where: other.contains) }
}

extension Set: Hashable {
  public static func == (lhs: Set, rhs: Set) -> Bool { lhs.count == rhs.count && lhs.isSubset(of: rhs) }

  /// The members are mixed so that their order does not matter.
  public func hash(into hasher: inout Hasher) {
    let seed = hasher.finalize()
    hasher.combine(reduce(0) { $0 ^ $1._rawHashValue(seed: seed) })
  }
}

extension Set: CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public var description: String { describe(elements: self) }
  public var debugDescription: String { "Set(" + description + ")" }
  public var customMirror: Mirror { Mirror(elementsOf: self, .set) }
}

public func _setUpCast<Derived, Base>(_ source: Set<Derived>) -> Set<Base> { _setDownCastConditional(source)! }

public func _setDownCastConditional<Base, Derived>(_ source: Set<Base>) -> Set<Derived>? {
  (_arrayConditionalCast(Array(source)) as [Derived]?).map { Set($0) }
}
