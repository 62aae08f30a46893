@frozen public struct String: Sendable {
  public var _guts: _StringGuts

  @inline(__always) public init(_ _guts: _StringGuts) { self._guts = _guts }
  @inline(__always) public init() { _guts = _StringGuts() }

  init(_ guts: _StringGuts, _ range: Range<Int>) {
    _guts = range.count == guts.count ? guts : guts.withBytes(in: range) { _StringGuts(copying: $0) }
  }

  public init(_ c: Character) { self = c._str }
  public init(_ substring: __shared Substring) { self.init(substring._wholeGuts, substring._offsetRange) }
  public init<T: LosslessStringConvertible>(_ value: T) { self = value.description }

  public init(repeating repeatedValue: String, count: Int) {
    require(count >= 0, "Negative count not allowed")
    _guts = _StringGuts(_initialCapacity: repeatedValue._guts.count * count)
    for _ in 0..<count { append(repeatedValue) }
  }

  public static func _fromSubstring(_ substring: __shared Substring) -> String { String(substring) }

  public var isEmpty: Bool { _guts.count == 0 }

  public static func + (lhs: String, rhs: String) -> String {
    var result = lhs
    result.append(rhs)
    return result
  }

  public static func += (lhs: inout String, rhs: String) { lhs.append(rhs) }
}

extension String: _ExpressibleByBuiltinStringLiteral, ExpressibleByStringLiteral {
  @inline(never) @_effects(readonly)
  public init(_builtinStringLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word, isASCII: Builtin.Int1) {
    _guts = _StringGuts(
      literal: Bytes(start: UnsafePointer(start), count: Int(utf8CodeUnitCount)), isASCII: Bool(isASCII))
  }

  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word,
    isASCII: Builtin.Int1
  ) {
    self.init(_builtinStringLiteral: start, utf8CodeUnitCount: utf8CodeUnitCount, isASCII: isASCII)
  }

  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { self.init(Unicode.Scalar(_value: UInt32(value))) }
  @_transparent public init(stringLiteral value: String) { self = value }
}

extension String: BidirectionalCollection {
  public typealias SubSequence = Substring

  @frozen public struct Iterator: IteratorProtocol {
    var _guts: _StringGuts
    var _position = 0
    var _end: Int

    public mutating func next() -> Character? {
      if _position == _end { return nil }
      let start = _position
      _position = String(_guts).characters.end(ofCharacterAt: start)
      return Character(unchecked: String(_guts, start..<_position))
    }
  }

  var characters: Characters {
    Characters(guts: _guts, bounds: 0..<_guts.count, outOfBounds: "String index is out of bounds")
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_guts: _guts, _end: _guts.count) }
  public var startIndex: Index { Index(character: 0) }
  public var endIndex: Index { Index(character: _guts.count) }
  public var count: Int { distance(from: startIndex, to: endIndex) }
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
    require(r.upperBound.offset <= _guts.count, "String index range is out of bounds")
    return Substring(Slice(base: self, bounds: r))
  }
}

extension String: RangeReplaceableCollection {
  public init(repeating repeatedValue: Character, count: Int) { self.init(repeating: repeatedValue._str, count: count) }

  public init<S: Sequence & LosslessStringConvertible>(_ other: S) where S.Element == Character {
    self = other.description
  }

  public init<S: Sequence>(_ characters: S) where S.Element == Character {
    self.init()
    append(contentsOf: characters)
  }

  public mutating func reserveCapacity(_ n: Int) { _guts.reserve(n) }
  public mutating func append(_ c: Character) { append(c._str) }
  public mutating func append(contentsOf newElements: String) { append(newElements) }

  public mutating func append(contentsOf newElements: Substring) {
    _guts.append(newElements._wholeGuts, newElements._offsetRange)
  }

  @inline(never)
  public mutating func append(_ other: String) {
    if _guts.isSmall && isEmpty { self = other } else { _guts.append(other._guts, 0..<other._guts.count) }
  }

  @_semantics("optimize.sil.specialize.generic.never")
  public mutating func append<S: Sequence>(contentsOf newElements: S) where S.Element == Character {
    for character in newElements { append(character) }
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: C)
  where C.Element == Character {
    _guts.replace(subrange.offsets, with: String(newElements)._guts)
  }

  public mutating func insert(_ newElement: Character, at i: Index) {
    _guts.replace((i..<i).offsets, with: newElement._str._guts)
  }

  public mutating func removeSubrange(_ bounds: Range<Index>) { _guts.replace(bounds.offsets, with: _StringGuts()) }
  public mutating func removeAll(keepingCapacity keepCapacity: Bool) { self = String() }

  public mutating func insert<S: Collection>(contentsOf newElements: S, at i: Index) where S.Element == Character {
    replaceSubrange(i..<i, with: newElements)
  }

  public mutating func remove(at i: Index) -> Character {
    defer { removeSubrange(i..<index(after: i)) }
    return self[i]
  }
}

extension String: StringProtocol {
  public var description: String { self }
  public mutating func write(_ other: String) { append(other) }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(self) }
  public func lowercased() -> String { _guts.withBytes { text in String(fromHost: { hostLowercase($0, text) }) } }
  public func uppercased() -> String { _guts.withBytes { text in String(fromHost: { hostUppercase($0, text) }) } }

  public func hasPrefix(_ prefix: String) -> Bool {
    _guts.isASCII && prefix._guts.isASCII ? matches(prefix, at: 0) : starts(with: prefix)
  }

  public func hasSuffix(_ suffix: String) -> Bool {
    _guts.isASCII && suffix._guts.isASCII
      ? matches(suffix, at: _guts.count - suffix._guts.count) : self.suffix(suffix.count) == suffix
  }

  private func matches(_ part: String, at offset: Int) -> Bool {
    let end = offset + part._guts.count
    return offset >= 0 && end <= _guts.count && compare(_guts, offset..<end, part._guts, 0..<part._guts.count) == 0
  }
}

extension String: CustomDebugStringConvertible {
  public var debugDescription: String {
    var (result, followsSyntax) = ("\"", true)
    for scalar in unicodeScalars {
      var spelled = scalar.escaped(asASCII: false)
      // A mark that would join the opening quote or an escape is spelled out too.
      if followsSyntax && ("\"" + spelled).count == 1 { spelled = scalar.escaped(asASCII: true) }
      followsSyntax = spelled._guts[0] == UInt8(ascii: "\\")
      result += spelled
    }
    return result + "\""
  }
}

extension Sequence where Element: StringProtocol {
  public func joined(separator: String) -> String {
    var (result, isFirst) = (String(), true)
    for element in self {
      if !isFirst { result.append(separator) }
      result.append(contentsOf: element.substring)
      isFirst = false
    }
    return result
  }
}

extension BidirectionalCollection where Element == String {
  public func joined(separator: String) -> String { IteratorSequence(makeIterator()).joined(separator: separator) }
}
