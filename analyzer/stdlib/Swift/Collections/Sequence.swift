extension Sequence where Self: IteratorProtocol {
  @_implements(Sequence,Iterator) public typealias _Default_Iterator = Self
}

extension Sequence where Self == Iterator {
  public __consuming func makeIterator() -> Self { self }
}

// The defaults of the requirements.
extension Sequence {
  public var underestimatedCount: Int { 0 }
  public func _customContainsEquatableElement(_ element: Iterator.Element) -> Bool? { nil }

  public func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R? {
    nil
  }

  public __consuming func _copyToContiguousArray() -> ContiguousArray<Element> { _copySequenceToContiguousArray(self) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public __consuming func _copyContents(initializing buffer: UnsafeMutableBufferPointer<Element>) -> (Iterator, Int) {
    var (iterator, copied) = (makeIterator(), 0)
    while copied < buffer.count, let element = iterator.next() {
      (buffer.start + copied).initialize(to: element)
      copied += 1
    }
    return (iterator, copied)
  }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
public func _copySequenceToContiguousArray<S: Sequence>(_ source: S) -> ContiguousArray<S.Element> {
  var result = ContiguousArray<S.Element>()
  result.reserveCapacity(source.underestimatedCount)
  for element in source { result.append(element) }
  return result
}

// Transforming.
extension Sequence {
  public func map<T>(_ transform: (Element) throws -> T) rethrows -> [T] {
    var result: [T] = []
    result.reserveCapacity(underestimatedCount)
    for element in self { result.append(try transform(element)) }
    return result
  }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    var result: [Element] = []
    for element in self where try isIncluded(element) { result.append(element) }
    return result
  }

  public func compactMap<T>(_ transform: (Element) throws -> T?) rethrows -> [T] {
    var result: [T] = []
    for element in self {
      if let transformed = try transform(element) { result.append(transformed) }
    }
    return result
  }

  public func flatMap<Segment: Sequence>(_ transform: (Element) throws -> Segment) rethrows -> [Segment.Element] {
    var result: [Segment.Element] = []
    for element in self { result.append(contentsOf: try transform(element)) }
    return result
  }

  public func forEach(_ body: (Element) throws -> Void) rethrows {
    for element in self { try body(element) }
  }

  public func reduce<Result>(_ initial: Result, _ next: (Result, Element) throws -> Result) rethrows -> Result {
    var result = initial
    for element in self { result = try next(result, element) }
    return result
  }

  public func reduce<Result>(
    into initial: __owned Result, _ update: (inout Result, Element) throws -> Void
  ) rethrows -> Result {
    var result = consume initial
    for element in self { try update(&result, element) }
    return result
  }

  public __consuming func reversed() -> [Element] {
    var result = Array(self)
    result.reverse()
    return result
  }
}

// Searching and comparing.
extension Sequence {
  public func first(where predicate: (Element) throws -> Bool) rethrows -> Element? {
    for element in self where try predicate(element) { return element }
    return nil
  }

  public func contains(where predicate: (Element) throws -> Bool) rethrows -> Bool {
    try first(where: predicate) != nil
  }

  public func allSatisfy(_ predicate: (Element) throws -> Bool) rethrows -> Bool {
    try !contains { try !predicate($0) }
  }

  public func min(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Element? {
    var iterator = makeIterator()
    guard var best = iterator.next() else { return nil }
    while let element = iterator.next() {
      if try areInIncreasingOrder(element, best) { best = element }
    }
    return best
  }

  public func max(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> Element? {
    try self.min { try areInIncreasingOrder($1, $0) }
  }

  /// Walks both sequences until `differ` holds for a pair or one ends, and gives the elements there.
  private func mismatch<Other: Sequence>(
    _ other: Other, _ differ: (Element, Other.Element) throws -> Bool
  ) rethrows -> (Element?, Other.Element?) {
    var (mine, theirs) = (makeIterator(), other.makeIterator())
    while true {
      let pair = (mine.next(), theirs.next())
      guard let left = pair.0, let right = pair.1, try !differ(left, right) else { return pair }
    }
  }

  public func starts<Prefix: Sequence>(
    with possiblePrefix: Prefix, by areEquivalent: (Element, Prefix.Element) throws -> Bool
  ) rethrows -> Bool { try mismatch(possiblePrefix) { try !areEquivalent($0, $1) }.1 == nil }

  public func elementsEqual<Other: Sequence>(
    _ other: Other, by areEquivalent: (Element, Other.Element) throws -> Bool
  ) rethrows -> Bool {
    let (left, right) = try mismatch(other) { try !areEquivalent($0, $1) }
    return left == nil && right == nil
  }

  public func lexicographicallyPrecedes<Other: Sequence>(
    _ other: Other, by areInIncreasingOrder: (Element, Element) throws -> Bool
  ) rethrows -> Bool where Other.Element == Element {
    var precedes = false
    let (left, right) = try mismatch(other) {
      precedes = try areInIncreasingOrder($0, $1)
      return try precedes || areInIncreasingOrder($1, $0)
    }
    return precedes || left == nil && right != nil
  }
}

extension Sequence where Element: Equatable {
  public func contains(_ element: Element) -> Bool {
    _customContainsEquatableElement(element) ?? contains { $0 == element }
  }

  public func starts<Prefix: Sequence>(with possiblePrefix: Prefix) -> Bool where Prefix.Element == Element {
    starts(with: possiblePrefix, by: ==)
  }

  public func elementsEqual<Other: Sequence>(_ other: Other) -> Bool where Other.Element == Element {
    elementsEqual(other, by: ==)
  }
}

extension Sequence where Element: Comparable {
  public func min() -> Element? { self.min(by: <) }
  public func max() -> Element? { self.max(by: <) }

  public func lexicographicallyPrecedes<Other: Sequence>(_ other: Other) -> Bool where Other.Element == Element {
    lexicographicallyPrecedes(other, by: <)
  }
}

// Taking a part.
extension Sequence {
  public __consuming func prefix(while predicate: (Element) throws -> Bool) rethrows -> [Element] {
    var result: [Element] = []
    for element in self {
      guard try predicate(element) else { break }
      result.append(element)
    }
    return result
  }

  public __consuming func suffix(_ maxLength: Int) -> [Element] { Array(Array(self).suffix(maxLength) as ArraySlice) }
  public __consuming func dropLast(_ k: Int) -> [Element] { Array(Array(self).dropLast(k) as ArraySlice) }
}

extension Sequence {
  public __consuming func split(
    maxSplits: Int, omittingEmptySubsequences: Bool, whereSeparator isSeparator: (Element) throws -> Bool
  ) rethrows -> [ArraySlice<Element>] {
    try Array(self).pieces(maxSplits, omittingEmptySubsequences, isSeparator)
  }
}

extension Sequence where Element: Equatable {
  public __consuming func split(separator: Element, maxSplits: Int, omittingEmptySubsequences: Bool) -> [ArraySlice<
    Element
  >] {
    Array(self).pieces(maxSplits, omittingEmptySubsequences) { $0 == separator }
  }
}
