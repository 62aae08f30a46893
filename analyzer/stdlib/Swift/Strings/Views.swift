// A string as its UTF-8, its scalars and its UTF-16. SubstringView.swift.in makes the same three for a substring.

extension String {
  public var utf8: UTF8View { UTF8View(_guts: _guts) }
  public var utf16: UTF16View { UTF16View(_guts: _guts) }

  public var unicodeScalars: UnicodeScalarView {
    get { UnicodeScalarView(_guts) }
    set { _guts = newValue._guts }
  }

  public init(_ utf8: UTF8View) { _guts = utf8._guts }
  public init(_ unicodeScalars: UnicodeScalarView) { _guts = unicodeScalars._guts }

  @frozen public struct UTF8View: Sendable, BidirectionalCollection, CustomStringConvertible {
    public typealias Index = String.Index

    var _guts: _StringGuts

    public var startIndex: Index { Index(character: 0) }
    public var endIndex: Index { Index(character: _guts.count) }
    public var count: Int { _guts.count }
    public var description: String { String(_guts) }
    public func index(after i: Index) -> Index { index(i, offsetBy: 1) }
    public func index(before i: Index) -> Index { index(i, offsetBy: -1) }
    public func distance(from i: Index, to j: Index) -> Int { j.offset - i.offset }
    public subscript(r: Range<Index>) -> Substring.UTF8View { Substring.UTF8View(_slice: Slice(base: self, bounds: r)) }

    public func index(_ i: Index, offsetBy n: Int) -> Index {
      require(i.offset + n >= 0 && i.offset + n <= count, "String index is out of bounds")
      return Index(byte: i.offset + n)
    }

    public func index(_ i: Index, offsetBy n: Int, limitedBy limit: Index) -> Index? {
      passes(limit: distance(from: i, to: limit), n) ? nil : index(i, offsetBy: n)
    }

    public subscript(i: Index) -> UInt8 {
      require(i.offset < count, "String index is out of bounds")
      return _guts[i.offset]
    }
  }

  @frozen public struct UnicodeScalarView: Sendable, BidirectionalCollection, CustomStringConvertible {
    public typealias Index = String.Index

    var _guts: _StringGuts

    @frozen public struct Iterator: IteratorProtocol {
      var _guts: _StringGuts
      var _position = 0
      var _end: Int

      public mutating func next() -> Unicode.Scalar? {
        if _position == _end { return nil }
        defer { _position += _guts.fastUTF8ScalarLength(startingAt: _position) }
        return _guts.fastUTF8Scalar(startingAt: _position)
      }
    }

    public init(_ _guts: _StringGuts) { self._guts = _guts }
    public init() { _guts = _StringGuts() }

    public __consuming func makeIterator() -> Iterator { Iterator(_guts: _guts, _end: _guts.count) }
    public var startIndex: Index { Index(character: 0) }
    public var endIndex: Index { Index(character: _guts.count) }
    public var description: String { String(_guts) }
    public subscript(position: Index) -> Unicode.Scalar { _guts.fastUTF8Scalar(startingAt: start(of: position)) }

    public subscript(r: Range<Index>) -> Substring.UnicodeScalarView {
      Substring.UnicodeScalarView(_slice: Slice(base: self, bounds: r))
    }

    public func index(after i: Index) -> Index {
      let start = start(of: i)
      return Index(scalar: start + _guts.fastUTF8ScalarLength(startingAt: start))
    }

    public func index(before i: Index) -> Index {
      let end = _guts.scalarStart(i.offset)
      require(end > 0 && end <= _guts.count, "String index is out of bounds")
      return Index(scalar: _guts.scalarStart(end - 1))
    }

    private func start(of i: Index) -> Int {
      require(i.offset < _guts.count, "String index is out of bounds")
      return _guts.scalarStart(i.offset)
    }
  }

  @frozen public struct UTF16View: Sendable, BidirectionalCollection, CustomStringConvertible {
    public typealias Index = String.Index

    var _guts: _StringGuts

    @frozen public struct Iterator: IteratorProtocol {
      var _guts: _StringGuts
      var _position = 0
      var _end: Int
      var _nextIsTrailingSurrogate: UInt16? = nil

      public mutating func next() -> UInt16? {
        if let trailing = _nextIsTrailingSurrogate {
          _nextIsTrailingSurrogate = nil
          return trailing
        }
        if _position == _end { return nil }
        let units = _guts.fastUTF8Scalar(startingAt: _position).utf16Units
        _position += _guts.fastUTF8ScalarLength(startingAt: _position)
        _nextIsTrailingSurrogate = units.trailing
        return units.leading
      }
    }

    private var scalars: UnicodeScalarView { UnicodeScalarView(_guts) }

    public __consuming func makeIterator() -> Iterator { Iterator(_guts: _guts, _end: _guts.count) }
    public var startIndex: Index { scalars.startIndex }
    public var endIndex: Index { scalars.endIndex }
    public var count: Int { steps(from: startIndex, to: endIndex) }
    public var description: String { String(_guts) }

    public subscript(r: Range<Index>) -> Substring.UTF16View {
      Substring.UTF16View(_slice: Slice(base: self, bounds: r))
    }

    public subscript(i: Index) -> UInt16 {
      i.isTrailingSurrogate ? scalars[i].utf16Units.trailing! : scalars[i].utf16Units.leading
    }

    public func index(after i: Index) -> Index {
      i.isTrailingSurrogate || scalars[i].value <= 0xFFFF ? scalars.index(after: i) : Index(trailingSurrogate: i.offset)
    }

    public func index(_ i: Index, offsetBy n: Int) -> Index { walk(from: i, n, limit: nil)! }

    public func distance(from start: Index, to end: Index) -> Int {
      end < start ? -steps(from: end, to: start) : steps(from: start, to: end)
    }

    public func index(before i: Index) -> Index {
      if i.isTrailingSurrogate { return Index(scalar: i.offset) }
      let previous = scalars.index(before: i)
      return scalars[previous].value <= 0xFFFF ? previous : Index(trailingSurrogate: previous.offset)
    }
  }
}

extension String.UnicodeScalarView: RangeReplaceableCollection {
  public mutating func reserveCapacity(_ n: Int) { _guts.reserve(n) }
  public mutating func append(_ c: Unicode.Scalar) { String(c)._guts.withBytes { _guts.append($0) } }

  public mutating func append<S: Sequence>(contentsOf newElements: S) where S.Element == Unicode.Scalar {
    for scalar in newElements { append(scalar) }
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: C)
  where C.Element == Unicode.Scalar {
    _guts.replace(subrange.offsets, with: Self(newElements)._guts)
  }
}

extension Substring.UnicodeScalarView: RangeReplaceableCollection {
  public init() { _slice = Slice() }

  public mutating func replaceSubrange<C: Collection>(_ target: Range<Index>, with replacement: C)
  where C.Element == Unicode.Scalar {
    _slice.replaceSubrange(target, with: replacement)
  }
}

extension String {
  public init(_ content: Substring.UnicodeScalarView) {
    self.init(content._slice._base._guts, (content.startIndex..<content.endIndex).offsets)
  }
}

extension String.UTF8View: CustomDebugStringConvertible {
  public var debugDescription: String { "UTF8View(" + description.debugDescription + ")" }
}

extension String.UTF16View: CustomDebugStringConvertible {
  public var debugDescription: String { "StringUTF16(" + description.debugDescription + ")" }
}

extension String.UnicodeScalarView: CustomDebugStringConvertible {
  public var debugDescription: String { "StringUnicodeScalarView(" + description.debugDescription + ")" }
}
