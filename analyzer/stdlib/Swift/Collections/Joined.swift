@frozen public struct FlattenSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
  var _base: Base

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _base: Base.Iterator
    var _inner: Base.Element.Iterator?

    public mutating func next() -> Base.Element.Element? {
      while true {
        if let element = _inner?.next() { return element }
        guard let segment = _base.next() else { return nil }
        _inner = segment.makeIterator()
      }
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator()) }
}

extension FlattenSequence: Collection where Base: Collection, Base.Element: Collection {
  @frozen public struct Index: Comparable {
    let _outer: Base.Index
    /// Nothing at the end.
    let _inner: Base.Element.Index?

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs._outer == rhs._outer && lhs._inner == rhs._inner }

    public static func < (lhs: Index, rhs: Index) -> Bool {
      guard lhs._outer == rhs._outer, let left = lhs._inner, let right = rhs._inner else {
        return lhs._outer < rhs._outer
      }
      return left < right
    }
  }

  private func firstIndex(from outer: Base.Index) -> Index {
    guard let found = _base[outer..<_base.endIndex].firstIndex(where: { !$0.isEmpty }) else { return endIndex }
    return Index(_outer: found, _inner: _base[found].startIndex)
  }

  public var startIndex: Index { firstIndex(from: _base.startIndex) }
  public var endIndex: Index { Index(_outer: _base.endIndex, _inner: nil) }
  public subscript(position: Index) -> Base.Element.Element { _base[position._outer][position._inner!] }

  public func index(after i: Index) -> Index {
    let segment = _base[i._outer]
    let inner = segment.index(after: i._inner!)
    return inner == segment.endIndex
      ? firstIndex(from: _base.index(after: i._outer)) : Index(_outer: i._outer, _inner: inner)
  }
}

@frozen public struct JoinedSequence<Base: Sequence>: Sequence where Base.Element: Sequence {
  public typealias Element = Base.Element.Element

  var _base: Base
  var _separator: ContiguousArray<Element>

  @frozen public struct Iterator: IteratorProtocol {
    @frozen public enum _JoinIteratorState { case start, generatingElements, generatingSeparator, end }

    var _base: Base.Iterator
    var _inner: Base.Element.Iterator?
    var _separatorData: ContiguousArray<Element>
    var _separator: IndexingIterator<ContiguousArray<Element>>?
    var _state = _JoinIteratorState.start

    public mutating func next() -> Element? {
      while _state != .end {
        if let element = _separator?.next() { return element }
        if let element = _inner?.next() { return element }
        _inner = _base.next()?.makeIterator()
        if _state != .start { _separator = _separatorData.makeIterator() }
        _state = _inner == nil ? .end : .generatingSeparator
      }
      return nil
    }
  }

  public __consuming func makeIterator() -> Iterator {
    Iterator(_base: _base.makeIterator(), _separatorData: _separator)
  }
}

extension Sequence where Element: Sequence {
  public __consuming func joined() -> FlattenSequence<Self> { FlattenSequence(_base: self) }

  public __consuming func joined<Separator: Sequence>(separator: Separator) -> JoinedSequence<Self>
  where Separator.Element == Element.Element {
    JoinedSequence(_base: self, _separator: ContiguousArray(separator))
  }
}
