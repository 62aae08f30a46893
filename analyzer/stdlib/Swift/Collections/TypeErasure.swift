// AnyIterator and AnySequence. An optimized program makes these boxes itself and calls their methods.

@_fixed_layout public class _AnyIteratorBoxBase<Element>: IteratorProtocol {
  public func next() -> Element? { fail("Method must be overridden") }
}

@_fixed_layout public final class _IteratorBox<Base: IteratorProtocol>: _AnyIteratorBoxBase<Base.Element> {
  var _base: Base

  init(_ base: Base) { _base = base }
  public override func next() -> Base.Element? { _base.next() }
}

@frozen public struct _ClosureBasedIterator<Element>: IteratorProtocol {
  let _body: () -> Element?

  public func next() -> Element? { _body() }
}

@frozen public struct AnyIterator<Element>: IteratorProtocol, Sequence {
  let _box: _AnyIteratorBoxBase<Element>

  public init<I: IteratorProtocol>(_ base: I) where I.Element == Element { _box = _IteratorBox(base) }
  public init(_ body: @escaping () -> Element?) { self.init(_ClosureBasedIterator(_body: body)) }
  public func next() -> Element? { _box.next() }
}

@_fixed_layout public class _AnySequenceBox<Element> {
  public func _makeIterator() -> AnyIterator<Element> { fail("Method must be overridden") }
  public var _underestimatedCount: Int { 0 }
  public func _map<T>(_ transform: (Element) throws -> T) throws -> [T] { try _makeIterator().map(transform) }

  public func _filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    try _makeIterator().filter(isIncluded)
  }

  public func _forEach(_ body: (Element) throws -> Void) rethrows { try _makeIterator().forEach(body) }
  public func __copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(_makeIterator()) }
  public func _prefix(_ maxLength: Int) -> _AnySequenceBox { _SequenceBox(_makeIterator().prefix(maxLength)) }
}

@_fixed_layout public final class _SequenceBox<S: Sequence>: _AnySequenceBox<S.Element> {
  var _base: S

  init(_ base: S) { _base = base }
  public override func _makeIterator() -> AnyIterator<S.Element> { AnyIterator(_base.makeIterator()) }
  public override var _underestimatedCount: Int { _base.underestimatedCount }

  public override func _prefix(_ maxLength: Int) -> _AnySequenceBox<S.Element> {
    _SequenceBox<PrefixSequence<S>>(_base.prefix(maxLength))
  }
}

@frozen public struct _ClosureBasedSequence<Iterator: IteratorProtocol>: Sequence {
  var _makeUnderlyingIterator: () -> Iterator

  public func makeIterator() -> Iterator { _makeUnderlyingIterator() }
}

@frozen public struct AnySequence<Element>: Sequence {
  let _box: _AnySequenceBox<Element>

  init(_box: _AnySequenceBox<Element>) { self._box = _box }
  public init<S: Sequence>(_ base: S) where S.Element == Element { _box = _SequenceBox(base) }

  public init<I: IteratorProtocol>(_ makeUnderlyingIterator: @escaping () -> I) where I.Element == Element {
    self.init(_ClosureBasedSequence(_makeUnderlyingIterator: makeUnderlyingIterator))
  }

  public __consuming func makeIterator() -> AnyIterator<Element> { _box._makeIterator() }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    try _box._filter(isIncluded)
  }

  public __consuming func forEach(_ body: (Element) throws -> Void) rethrows { try _box._forEach(body) }
  public __consuming func prefix(_ maxLength: Int) -> Self { Self(_box: _box._prefix(maxLength)) }
}
