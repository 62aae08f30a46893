@frozen public struct IndexingIterator<Elements: Collection>: IteratorProtocol, Sequence {
  let _elements: Elements
  var _position: Elements.Index

  // Each turn of `for i in 0..<n` in a debug build comes here.
  @_specialize(where Elements == Range<Int>) @_specialize(where Elements == ClosedRange<Int>)
  public mutating func next() -> Elements.Element? {
    if _position == _elements.endIndex { return nil }
    defer { _elements.formIndex(after: &_position) }
    return _elements[_position]
  }
}

extension Collection where Iterator == IndexingIterator<Self> {
  public __consuming func makeIterator() -> IndexingIterator<Self> {
    IndexingIterator(_elements: self, _position: startIndex)
  }
}

public func _expectEnd<C: Collection>(of s: C, is i: C.Index) {
  require(i == s.endIndex, "invalid Collection: count differed in successive traversals")
}

public func _copyCollectionToContiguousArray<C: Collection>(_ source: C) -> ContiguousArray<C.Element> {
  _copySequenceToContiguousArray(source)
}

// The defaults of the requirements.
extension Collection {
  public var isEmpty: Bool { startIndex == endIndex }
  public var count: Int { distance(from: startIndex, to: endIndex) }
  public var underestimatedCount: Int { count }
  public func formIndex(after i: inout Index) { i = index(after: i) }
  public func _customIndexOfEquatableElement(_: Element) -> Index?? { nil }
  public func _customLastIndexOfEquatableElement(_: Element) -> Index?? { nil }
  public __consuming func _copyToContiguousArray() -> ContiguousArray<Element> { _copySequenceToContiguousArray(self) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func _failEarlyRangeCheck(_ index: Index, bounds: Range<Index>) {
    require(bounds.contains(index), "Index out of bounds")
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func _failEarlyRangeCheck(_ range: Range<Index>, bounds: Range<Index>) {
    require(bounds.lowerBound <= range.lowerBound && range.upperBound <= bounds.upperBound, "Range out of bounds")
  }

  /// `count` steps from `i`, or nothing if one of them would leave `limit`.
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func walk(from i: Index, _ count: Int, limit: Index?, by step: (inout Index) -> Void) -> Index? {
    var position = i
    for _ in 0..<count {
      if position == limit { return nil }
      step(&position)
    }
    return position
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func steps(from start: Index, to end: Index) -> Int {
    var (position, count) = (start, 0)
    while position != end {
      formIndex(after: &position)
      count += 1
    }
    return count
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func walkForward(from i: Index, _ distance: Int, limit: Index?) -> Index? {
    require(distance >= 0, "Only BidirectionalCollections can be advanced by a negative amount")
    return walk(from: i, distance, limit: limit, by: formIndex(after:))
  }

  public func index(_ i: Index, offsetBy distance: Int) -> Index { walkForward(from: i, distance, limit: nil)! }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    walkForward(from: i, distance, limit: limit)
  }

  public func distance(from start: Index, to end: Index) -> Int {
    require(start <= end, "Only BidirectionalCollections can have end come before start")
    return steps(from: start, to: end)
  }
}

extension Collection {
  /// Asks for the start once: in a lazy filter, that runs the program's predicate.
  public var first: Element? {
    let start = startIndex
    return start == endIndex ? nil : self[start]
  }

  public func formIndex(_ i: inout Index, offsetBy distance: Int) { i = index(i, offsetBy: distance) }

  public func formIndex(_ i: inout Index, offsetBy distance: Int, limitedBy limit: Index) -> Bool {
    let reached = index(i, offsetBy: distance, limitedBy: limit)
    i = reached ?? limit
    return reached != nil
  }

  public func map<T>(_ transform: (Element) throws -> T) rethrows -> [T] {
    func mapped<S: Sequence<Element>>(_ sequence: S) throws -> [T] { try sequence.map(transform) }
    return try mapped(self)
  }

  public func firstIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
    var position = startIndex
    while position != endIndex {
      if try predicate(self[position]) { return position }
      formIndex(after: &position)
    }
    return nil
  }
}

extension Collection where Element: Equatable {
  public func firstIndex(of element: Element) -> Index? {
    _customIndexOfEquatableElement(element) ?? firstIndex { $0 == element }
  }

  public __consuming func split(separator: Element, maxSplits: Int, omittingEmptySubsequences: Bool) -> [SubSequence] {
    split(maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences) { $0 == separator }
  }
}

// Taking a part.
extension Collection {
  private func index(clampingOffset offset: Int) -> Index {
    index(startIndex, offsetBy: Swift.max(offset, 0), limitedBy: endIndex) ?? endIndex
  }

  public __consuming func prefix(upTo end: Index) -> SubSequence { self[startIndex..<end] }
  public __consuming func prefix(through position: Index) -> SubSequence { prefix(upTo: index(after: position)) }
  public __consuming func suffix(from start: Index) -> SubSequence { self[start..<endIndex] }

  public __consuming func dropFirst(_ k: Int = 1) -> SubSequence {
    require(k >= 0, "Can't drop a negative number of elements from a collection")
    return suffix(from: index(clampingOffset: k))
  }

  public __consuming func dropLast(_ k: Int) -> SubSequence {
    require(k >= 0, "Can't drop a negative number of elements from a collection")
    return prefix(upTo: index(clampingOffset: count - k))
  }

  public __consuming func prefix(_ maxLength: Int) -> SubSequence {
    require(maxLength >= 0, "Can't take a prefix of negative length from a collection")
    return prefix(upTo: index(clampingOffset: maxLength))
  }

  public __consuming func suffix(_ maxLength: Int) -> SubSequence {
    require(maxLength >= 0, "Can't take a suffix of negative length from a collection")
    return suffix(from: index(clampingOffset: count - maxLength))
  }

  public __consuming func drop(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
    suffix(from: try firstIndex { try !predicate($0) } ?? endIndex)
  }

  public __consuming func prefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
    prefix(upTo: try firstIndex { try !predicate($0) } ?? endIndex)
  }

  public __consuming func split(
    maxSplits: Int, omittingEmptySubsequences: Bool, whereSeparator isSeparator: (Element) throws -> Bool
  ) rethrows -> [SubSequence] { try pieces(maxSplits, omittingEmptySubsequences, isSeparator) }

  func pieces(_ maxSplits: Int, _ omittingEmptySubsequences: Bool, _ isSeparator: (Element) throws -> Bool) rethrows
    -> [SubSequence]
  {
    require(maxSplits >= 0, "Must take zero or more splits")
    var (pieces, start) = ([SubSequence](), startIndex)
    while pieces.count < maxSplits, let end = try suffix(from: start).firstIndex(where: isSeparator) {
      if start != end || !omittingEmptySubsequences { pieces.append(self[start..<end]) }
      start = index(after: end)
    }
    if start != endIndex || !omittingEmptySubsequences { pieces.append(suffix(from: start)) }
    return pieces
  }
}

extension Collection where Self == SubSequence {
  public mutating func popFirst() -> Element? { isEmpty ? nil : removeFirst() }

  public mutating func removeFirst() -> Element {
    guard let first else { fail("Can't remove items from an empty collection") }
    self = dropFirst()
    return first
  }

  public mutating func removeFirst(_ k: Int) {
    require(k <= count, "Can't remove more items from a collection than it contains")
    self = dropFirst(k)
  }
}
