// The defaults of the requirements.
extension BidirectionalCollection {
  public func formIndex(before i: inout Index) { i = index(before: i) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func walk(from i: Index, _ distance: Int, limit: Index?) -> Index? {
    distance < 0
      ? walk(from: i, -distance, limit: limit, by: formIndex(before:))
      : walk(from: i, distance, limit: limit, by: formIndex(after:))
  }

  public func index(_ i: Index, offsetBy distance: Int) -> Index { walk(from: i, distance, limit: nil)! }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    walk(from: i, distance, limit: limit)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func distance(from start: Index, to end: Index) -> Int {
    end < start ? -steps(from: end, to: start) : steps(from: start, to: end)
  }
}

extension BidirectionalCollection {
  public var last: Element? { isEmpty ? nil : self[index(before: endIndex)] }

  public func last(where predicate: (Element) throws -> Bool) rethrows -> Element? {
    try lastIndex(where: predicate).map { self[$0] }
  }

  public func lastIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
    var position = endIndex
    while position != startIndex {
      formIndex(before: &position)
      if try predicate(self[position]) { return position }
    }
    return nil
  }

  func index(fromEnd count: Int) -> Index { index(endIndex, offsetBy: -count, limitedBy: startIndex) ?? startIndex }

  public __consuming func dropLast(_ k: Int) -> SubSequence {
    require(k >= 0, "Can't drop a negative number of elements from a collection")
    return prefix(upTo: index(fromEnd: k))
  }

  public __consuming func suffix(_ maxLength: Int) -> SubSequence {
    require(maxLength >= 0, "Can't take a suffix of negative length from a collection")
    return suffix(from: index(fromEnd: maxLength))
  }
}

extension BidirectionalCollection where Element: Equatable {
  public func lastIndex(of element: Element) -> Index? { lastIndex { $0 == element } }
}

extension BidirectionalCollection where Self == SubSequence {
  public mutating func popLast() -> Element? {
    defer { self = dropLast(1) }
    return last
  }

  public mutating func removeLast() -> Element {
    guard let last = popLast() else { fail("Can't remove last element from an empty collection") }
    return last
  }

  public mutating func removeLast(_ k: Int) {
    require(k <= count, "Can't remove more items from a collection than it contains")
    self = dropLast(k)
  }
}

extension RandomAccessCollection {
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    passes(limit: self.distance(from: i, to: limit), distance) ? nil : index(i, offsetBy: distance)
  }
}

/// Whether a move by `distance` goes past a limit that is that far away.
func passes(limit: Int, _ distance: Int) -> Bool {
  distance > 0 ? limit >= 0 && limit < distance : limit <= 0 && limit > distance
}

extension RandomAccessCollection where Index: Strideable, Index.Stride == Int, Indices == Range<Index> {
  public var indices: Range<Index> { startIndex..<endIndex }

  public func index(after i: Index) -> Index {
    require(i >= startIndex && i < endIndex, "Index out of bounds")
    return i.advanced(by: 1)
  }

  public func index(before i: Index) -> Index {
    require(i > startIndex && i <= endIndex, "Index out of bounds")
    return i.advanced(by: -1)
  }

  public func index(_ i: Index, offsetBy distance: Index.Stride) -> Index {
    let moved = i.advanced(by: distance)
    require(moved >= startIndex && moved <= endIndex, "Index out of bounds")
    return moved
  }

  public func distance(from start: Index, to end: Index) -> Index.Stride { start.distance(to: end) }
}

@frozen public struct ReversedCollection<Base: BidirectionalCollection> {
  public let _base: Base
}

extension BidirectionalCollection {
  public __consuming func reversed() -> ReversedCollection<Self> { ReversedCollection(_base: self) }
}

extension ReversedCollection: BidirectionalCollection {
  public typealias Element = Base.Element

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    let _base: Base
    var _position: Base.Index

    public mutating func next() -> Base.Element? {
      if _position == _base.startIndex { return nil }
      _base.formIndex(before: &_position)
      return _base[_position]
    }
  }

  /// The position after the element, in the base.
  @frozen public struct Index: Comparable {
    public let base: Base.Index

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.base == rhs.base }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.base > rhs.base }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base, _position: _base.endIndex) }
  public var startIndex: Index { Index(base: _base.endIndex) }
  public var endIndex: Index { Index(base: _base.startIndex) }
  public func index(after i: Index) -> Index { Index(base: _base.index(before: i.base)) }
  public func index(before i: Index) -> Index { Index(base: _base.index(after: i.base)) }
  public func index(_ i: Index, offsetBy n: Int) -> Index { Index(base: _base.index(i.base, offsetBy: -n)) }
  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: end.base, to: start.base) }
  public subscript(position: Index) -> Element { _base[_base.index(before: position.base)] }
  public __consuming func reversed() -> Base { _base }

  public func index(_ i: Index, offsetBy n: Int, limitedBy limit: Index) -> Index? {
    _base.index(i.base, offsetBy: -n, limitedBy: limit.base).map(Index.init)
  }
}

extension ReversedCollection: RandomAccessCollection where Base: RandomAccessCollection {}
