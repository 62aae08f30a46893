@frozen public struct Substring: Sendable {
  var _slice: Slice<String>

  public init(_ slice: Slice<String>) { _slice = slice }
  public init(_ content: String) { _slice = Slice(base: content, bounds: content.startIndex..<content.endIndex) }
  public init() { self.init(String()) }

  public var base: String { _slice._base }
  public var _wholeGuts: _StringGuts { base._guts }
  public var _offsetRange: Range<Int> { startIndex.offset..<endIndex.offset }
}

extension Slice: @unchecked Sendable where Base: Sendable {}

extension Substring: BidirectionalCollection {
  public typealias Index = String.Index
  public typealias SubSequence = Substring

  private var characters: Characters {
    Characters(guts: _wholeGuts, bounds: _offsetRange, outOfBounds: "Substring index is out of bounds")
  }

  public var startIndex: Index { _slice._startIndex }
  public var endIndex: Index { _slice._endIndex }
  public func index(after i: Index) -> Index { index(i, offsetBy: 1) }
  public func index(before i: Index) -> Index { index(i, offsetBy: -1) }

  public func index(_ i: Index, offsetBy distance: Int) -> Index {
    characters.index(i, offsetBy: distance, limitedBy: nil)!
  }

  public func distance(from start: Index, to end: Index) -> Int { characters.distance(from: start, to: end) }
  public subscript(i: Index) -> Character { characters[i] }

  public func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
    characters.index(i, offsetBy: distance, limitedBy: limit)
  }

  public subscript(r: Range<Index>) -> Substring {
    require(r.lowerBound >= startIndex && r.upperBound <= endIndex, "Substring index range is out of bounds")
    return base[r]
  }
}

extension Substring: RangeReplaceableCollection {
  public init<S: Sequence>(_ elements: S) where S.Element == Character { self.init(String(elements)) }

  public mutating func append<S: Sequence>(contentsOf elements: S) where S.Element == Character {
    self = Substring(String(self) + String(elements))
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: C)
  where C.Element == Character {
    let before = _wholeGuts.count
    _slice._base.replaceSubrange(subrange, with: newElements)
    _slice._endIndex = Index(scalar: endIndex.offset + _wholeGuts.count - before)
  }

  public func filter(_ isIncluded: (Character) throws -> Bool) rethrows -> String {
    try String(self).filter(isIncluded)
  }
}

extension Substring: StringProtocol, CustomDebugStringConvertible {
  public init(stringLiteral value: String) { self.init(value) }
  public init(extendedGraphemeClusterLiteral value: String) { self.init(value) }
  public init(unicodeScalarLiteral value: String) { self.init(value) }
  public init(stringInterpolation: DefaultStringInterpolation) { self.init(stringInterpolation.make()) }

  public var description: String { String(self) }
  public var debugDescription: String { description.debugDescription }
  public var hashValue: Int { description.hashValue }
  public func lowercased() -> String { description.lowercased() }
  public func uppercased() -> String { description.uppercased() }
  public mutating func write(_ other: String) { append(contentsOf: other) }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(description) }
}
