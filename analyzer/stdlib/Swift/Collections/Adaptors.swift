// Sequences made of other sequences. A program that prints one sees the names of these fields.

@frozen public struct EnumeratedSequence<Base: Sequence>: Sequence {
  var _base: Base

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _base: Base.Iterator
    var _count: Int

    public mutating func next() -> (offset: Int, element: Base.Element)? {
      guard let element = _base.next() else { return nil }
      _count += 1
      return (_count - 1, element)
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _count: 0) }
}

@frozen public struct Zip2Sequence<Sequence1: Sequence, Sequence2: Sequence>: Sequence {
  let _sequence1: Sequence1
  let _sequence2: Sequence2

  @frozen public struct Iterator: IteratorProtocol {
    var _baseStream1: Sequence1.Iterator
    var _baseStream2: Sequence2.Iterator
    var _reachedEnd = false

    public mutating func next() -> (Sequence1.Element, Sequence2.Element)? {
      if !_reachedEnd, let first = _baseStream1.next(), let second = _baseStream2.next() { return (first, second) }
      _reachedEnd = true
      return nil
    }
  }

  public __consuming func makeIterator() -> Iterator {
    Iterator(_baseStream1: _sequence1.makeIterator(), _baseStream2: _sequence2.makeIterator())
  }

  public var underestimatedCount: Int { Swift.min(_sequence1.underestimatedCount, _sequence2.underestimatedCount) }
}

public func zip<Sequence1, Sequence2>(_ sequence1: Sequence1, _ sequence2: Sequence2) -> Zip2Sequence<
  Sequence1, Sequence2
> {
  Zip2Sequence(_sequence1: sequence1, _sequence2: sequence2)
}

@frozen public struct PrefixSequence<Base: Sequence>: Sequence {
  var _base: Base
  var _maxLength: Int

  @frozen public struct Iterator: IteratorProtocol {
    var _base: Base.Iterator
    var _remaining: Int

    public mutating func next() -> Base.Element? {
      if _remaining == 0 { return nil }
      _remaining -= 1
      return _base.next()
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _remaining: _maxLength) }

  public __consuming func prefix(_ maxLength: Int) -> Self {
    Self(_base: _base, _maxLength: Swift.min(maxLength, _maxLength))
  }
}

@frozen public struct DropFirstSequence<Base: Sequence>: Sequence {
  let _base: Base
  let _limit: Int

  public __consuming func makeIterator() -> Base.Iterator {
    var (iterator, dropped) = (_base.makeIterator(), 0)
    while dropped < _limit, iterator.next() != nil { dropped += 1 }
    return iterator
  }
}

@frozen public struct DropWhileSequence<Base: Sequence>: Sequence {
  var _iterator: Base.Iterator
  var _nextElement: Base.Element?

  @frozen public struct Iterator: IteratorProtocol {
    var _iterator: Base.Iterator
    var _nextElement: Base.Element?

    public mutating func next() -> Base.Element? {
      guard let element = _nextElement else { return nil }
      _nextElement = _iterator.next()
      return element
    }
  }

  public func makeIterator() -> Iterator { Iterator(_iterator: _iterator, _nextElement: _nextElement) }
}

extension Sequence {
  public func enumerated() -> EnumeratedSequence<Self> { EnumeratedSequence(_base: self) }

  public __consuming func prefix(_ maxLength: Int) -> PrefixSequence<Self> {
    require(maxLength >= 0, "Can't take a prefix of negative length")
    return PrefixSequence(_base: self, _maxLength: maxLength)
  }

  public __consuming func dropFirst(_ k: Int) -> DropFirstSequence<Self> {
    require(k >= 0, "Can't drop a negative number of elements from a sequence")
    return DropFirstSequence(_base: self, _limit: k)
  }

  public __consuming func drop(while predicate: (Element) throws -> Bool) rethrows -> DropWhileSequence<Self> {
    var iterator = makeIterator()
    var next = iterator.next()
    while let element = next, try predicate(element) { next = iterator.next() }
    return DropWhileSequence(_iterator: iterator, _nextElement: next)
  }
}

@frozen public struct IteratorSequence<Base: IteratorProtocol>: IteratorProtocol, Sequence {
  var _base: Base

  public init(_ base: Base) { _base = base }
  public mutating func next() -> Base.Element? { _base.next() }
}

@frozen public struct UnfoldSequence<Element, State>: IteratorProtocol, Sequence {
  var _state: State
  let _next: (inout State) -> Element?
  var _done = false

  public mutating func next() -> Element? {
    if !_done, let element = _next(&_state) { return element }
    _done = true
    return nil
  }
}

public func sequence<T, State>(state: State, next: @escaping (inout State) -> T?) -> UnfoldSequence<T, State> {
  UnfoldSequence(_state: state, _next: next)
}

/// The state is the latest element, and whether that is still to be given.
public func sequence<T>(first: T, next: @escaping (T) -> T?) -> UnfoldSequence<T, (T?, Bool)> {
  sequence(state: (first, true)) { state in
    state = (state.1 ? state.0 : state.0.flatMap(next), false)
    return state.0
  }
}
