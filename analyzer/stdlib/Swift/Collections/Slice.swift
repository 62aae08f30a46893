@frozen public struct Slice<Base: Collection> {
  public var _startIndex: Base.Index
  public var _endIndex: Base.Index
  var _base: Base

  public init(base: Base, bounds: Range<Base.Index>) {
    (_startIndex, _endIndex, _base) = (bounds.lowerBound, bounds.upperBound, base)
  }

  public var base: Base { _base }
}

extension Collection where SubSequence == Slice<Self> {
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public subscript(bounds: Range<Index>) -> Slice<Self> {
    _failEarlyRangeCheck(bounds, bounds: startIndex..<endIndex)
    return Slice(base: self, bounds: bounds)
  }
}

extension Slice: Collection {
  public typealias Index = Base.Index
  public typealias Element = Base.Element
  public typealias Indices = Base.Indices
  public typealias SubSequence = Slice<Base>

  public var startIndex: Index { _startIndex }
  public var endIndex: Index { _endIndex }
  public var indices: Indices { _base.indices[_startIndex..<_endIndex] }
  public func index(after i: Index) -> Index { _base.index(after: i) }
  public func formIndex(after i: inout Index) { _base.formIndex(after: &i) }
  public func index(_ i: Index, offsetBy n: Int) -> Index { _base.index(i, offsetBy: n) }

  public func index(_ i: Index, offsetBy n: Int, limitedBy limit: Index) -> Index? {
    _base.index(i, offsetBy: n, limitedBy: limit)
  }

  public func distance(from start: Index, to end: Index) -> Int { _base.distance(from: start, to: end) }

  public subscript(index: Index) -> Element {
    _base._failEarlyRangeCheck(index, bounds: _startIndex..<_endIndex)
    return _base[index]
  }

  public subscript(bounds: Range<Index>) -> Slice<Base> {
    _base._failEarlyRangeCheck(bounds, bounds: _startIndex..<_endIndex)
    return Slice(base: _base, bounds: bounds)
  }
}

extension Slice: BidirectionalCollection where Base: BidirectionalCollection {
  public func index(before i: Index) -> Index { _base.index(before: i) }
  public func formIndex(before i: inout Index) { _base.formIndex(before: &i) }
}

extension Slice: RandomAccessCollection where Base: RandomAccessCollection {}

extension Slice: MutableCollection where Base: MutableCollection {
  public subscript(index: Index) -> Element {
    get { _base[index] }
    set { _base[index] = newValue }
  }

  public subscript(bounds: Range<Index>) -> Slice<Base> {
    get { Slice(base: _base, bounds: bounds) }
    set { _writeBackMutableSlice(&self, bounds: bounds, slice: newValue) }
  }
}

extension Slice: RangeReplaceableCollection where Base: RangeReplaceableCollection {
  public init() {
    let base = Base()
    self.init(base: base, bounds: base.startIndex..<base.endIndex)
  }

  public mutating func replaceSubrange<C: Collection>(_ subRange: Range<Index>, with newElements: C)
  where C.Element == Element {
    let offset = _base.distance(from: _base.startIndex, to: _startIndex)
    let newCount = count - distance(from: subRange.lowerBound, to: subRange.upperBound) + newElements.count
    _base.replaceSubrange(subRange, with: newElements)
    _startIndex = _base.index(_base.startIndex, offsetBy: offset)
    _endIndex = _base.index(_startIndex, offsetBy: newCount)
  }
}

@frozen public struct DefaultIndices<Elements: Collection> {
  var _elements: Elements
  var _startIndex: Elements.Index
  var _endIndex: Elements.Index
}

extension Collection where Indices == DefaultIndices<Self> {
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public var indices: DefaultIndices<Self> {
    DefaultIndices(_elements: self, _startIndex: startIndex, _endIndex: endIndex)
  }
}

extension DefaultIndices: Collection {
  public typealias Index = Elements.Index
  public typealias Element = Elements.Index
  public typealias Indices = Self
  public typealias SubSequence = Self

  public var startIndex: Index { _startIndex }
  public var endIndex: Index { _endIndex }
  public var indices: Self { self }
  public func index(after i: Index) -> Index { _elements.index(after: i) }
  public subscript(i: Index) -> Index { i }

  public subscript(bounds: Range<Index>) -> Self {
    Self(_elements: _elements, _startIndex: bounds.lowerBound, _endIndex: bounds.upperBound)
  }
}

extension DefaultIndices: BidirectionalCollection where Elements: BidirectionalCollection {
  public func index(before i: Index) -> Index { _elements.index(before: i) }
}

extension DefaultIndices: RandomAccessCollection where Elements: RandomAccessCollection {}
