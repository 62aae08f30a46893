public protocol LazySequenceProtocol: Sequence {
  associatedtype Elements: Sequence = Self where Elements.Element == Element
  var elements: Elements { get }
}

extension LazySequenceProtocol where Elements == Self {
  public var elements: Self { self }
}

extension Sequence {
  public var lazy: LazySequence<Self> { LazySequence(_base: self) }
}

extension LazySequenceProtocol {
  public func map<U>(_ transform: @escaping (Element) -> U) -> LazyMapSequence<Elements, U> {
    LazyMapSequence(_base: elements, _transform: transform)
  }

  public __consuming func filter(_ isIncluded: @escaping (Elements.Element) -> Bool) -> LazyFilterSequence<Elements> {
    LazyFilterSequence(_base: elements, _predicate: isIncluded)
  }

  public func compactMap<Result>(
    _ transform: @escaping (Elements.Element) -> Result?
  ) -> LazyMapSequence<LazyFilterSequence<LazyMapSequence<Elements, Result?>>, Result> {
    let transformed = LazyMapSequence(_base: elements, _transform: transform)
    return LazyMapSequence(_base: LazyFilterSequence(_base: transformed) { $0 != nil }) { $0! }
  }

  public func flatMap<Segment: Sequence>(
    _ transform: @escaping (Elements.Element) -> Segment
  ) -> LazySequence<FlattenSequence<LazyMapSequence<Elements, Segment>>> {
    LazySequence(_base: FlattenSequence(_base: LazyMapSequence(_base: elements, _transform: transform)))
  }

  public __consuming func drop(while predicate: @escaping (Elements.Element) -> Bool) -> LazyDropWhileSequence<Elements>
  {
    LazyDropWhileSequence(_base: elements, _predicate: predicate)
  }

  public __consuming func prefix(while predicate: @escaping (Elements.Element) -> Bool) -> LazyPrefixWhileSequence<
    Elements
  > {
    LazyPrefixWhileSequence(_base: elements, _predicate: predicate)
  }
}

@frozen public struct LazySequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element

  var _base: Base

  public var elements: Base { _base }
  public __consuming func makeIterator() -> Base.Iterator { _base.makeIterator() }
}

extension LazySequence: Collection where Base: Collection {
  public var startIndex: Base.Index { _base.startIndex }
  public var endIndex: Base.Index { _base.endIndex }
  public var indices: Base.Indices { _base.indices }
  public func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
  public subscript(position: Base.Index) -> Element { _base[position] }
  public var count: Int { _base.count }
  public var isEmpty: Bool { _base.isEmpty }
}

extension LazySequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Base.Index) -> Base.Index { _base.index(before: i) }
}

extension LazySequence: RandomAccessCollection where Base: RandomAccessCollection {}
extension ReversedCollection: LazySequenceProtocol where Base: LazySequenceProtocol {}
extension Slice: LazySequenceProtocol where Base: LazySequenceProtocol {}

@frozen public struct LazyMapSequence<Base: Sequence, Element>: LazySequenceProtocol {
  var _base: Base
  let _transform: (Base.Element) -> Element

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _base: Base.Iterator
    let _transform: (Base.Element) -> Element

    public mutating func next() -> Element? { _base.next().map(_transform) }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _transform: _transform) }
  public var underestimatedCount: Int { _base.underestimatedCount }

  public func map<Result>(_ transform: @escaping (Element) -> Result) -> LazyMapSequence<Base, Result> {
    LazyMapSequence<Base, Result>(_base: _base) { [_transform] in transform(_transform($0)) }
  }
}

extension LazyMapSequence: Collection where Base: Collection {
  public typealias SubSequence = LazyMapSequence<Base.SubSequence, Element>

  public var startIndex: Base.Index { _base.startIndex }
  public var endIndex: Base.Index { _base.endIndex }
  public var indices: Base.Indices { _base.indices }
  public var isEmpty: Bool { _base.isEmpty }
  public var count: Int { _base.count }
  public func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
  public func index(_ i: Base.Index, offsetBy n: Int) -> Base.Index { _base.index(i, offsetBy: n) }
  public func distance(from start: Base.Index, to end: Base.Index) -> Int { _base.distance(from: start, to: end) }
  public subscript(position: Base.Index) -> Element { _transform(_base[position]) }

  public subscript(bounds: Range<Base.Index>) -> SubSequence {
    SubSequence(_base: _base[bounds], _transform: _transform)
  }

  public func index(_ i: Base.Index, offsetBy n: Int, limitedBy limit: Base.Index) -> Base.Index? {
    _base.index(i, offsetBy: n, limitedBy: limit)
  }

  public func map<Result>(_ transform: @escaping (Element) -> Result) -> LazyMapSequence<Base, Result> {
    LazyMapSequence<Base, Result>(_base: _base) { [_transform] in transform(_transform($0)) }
  }
}

extension LazyMapSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Base.Index) -> Base.Index { _base.index(before: i) }
}

extension LazyMapSequence: RandomAccessCollection where Base: RandomAccessCollection {}

@frozen public struct LazyFilterSequence<Base: Sequence>: LazySequenceProtocol {
  public typealias Element = Base.Element

  var _base: Base
  let _predicate: (Element) -> Bool

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _base: Base.Iterator
    let _predicate: (Element) -> Bool

    public mutating func next() -> Element? {
      while let element = _base.next() {
        if _predicate(element) { return element }
      }
      return nil
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate) }

  public __consuming func filter(_ isIncluded: @escaping (Element) -> Bool) -> Self {
    Self(_base: _base) { [_predicate] in _predicate($0) && isIncluded($0) }
  }
}

// The predicate is the program's code, so these call it no more often than the real library does.
extension LazyFilterSequence: Collection where Base: Collection {
  public typealias Index = Base.Index
  public typealias SubSequence = LazyFilterSequence<Base.SubSequence>

  private func firstIndex(from start: Index) -> Index {
    _base[start..<_base.endIndex].firstIndex(where: _predicate) ?? endIndex
  }

  public var startIndex: Index { firstIndex(from: _base.startIndex) }
  public var endIndex: Index { _base.endIndex }
  public var underestimatedCount: Int { 0 }
  public func index(after i: Index) -> Index { firstIndex(from: _base.index(after: i)) }
  public subscript(position: Index) -> Element { _base[position] }
  public subscript(bounds: Range<Index>) -> SubSequence { SubSequence(_base: _base[bounds], _predicate: _predicate) }
}

extension LazyFilterSequence: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base[_base.startIndex..<i].lastIndex(where: _predicate)! }
}

@frozen public struct LazyPrefixWhileSequence<Base: Sequence>: LazySequenceProtocol {
  var _base: Base
  let _predicate: (Base.Element) -> Bool

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _predicateHasFailed = false
    var _base: Base.Iterator
    let _predicate: (Base.Element) -> Bool

    public mutating func next() -> Base.Element? {
      if !_predicateHasFailed, let element = _base.next(), _predicate(element) { return element }
      _predicateHasFailed = true
      return nil
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate) }
}

@frozen public struct LazyDropWhileSequence<Base: Sequence>: LazySequenceProtocol {
  var _base: Base
  let _predicate: (Base.Element) -> Bool

  @frozen public struct Iterator: IteratorProtocol {
    var _predicateHasFailed = false
    var _base: Base.Iterator
    let _predicate: (Base.Element) -> Bool

    public mutating func next() -> Base.Element? {
      while let element = _base.next() {
        _predicateHasFailed = _predicateHasFailed || !_predicate(element)
        if _predicateHasFailed { return element }
      }
      return nil
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _predicate: _predicate) }
}
