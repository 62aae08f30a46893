extension String {
  /// The byte offset is in the top 48 bits. The next two say which UTF-16 unit of a scalar is meant, and the low
  /// four that the offset is in UTF-8 and on which boundaries it is known to lie.
  @frozen public struct Index: Sendable, Comparable, Hashable {
    var _rawBits: UInt64

    init(byte offset: Int) { _rawBits = UInt64(offset._value) &<< 16 | 0b100 }
    init(scalar offset: Int) { _rawBits = Index(byte: offset)._rawBits | 0b001 }
    init(character offset: Int) { _rawBits = Index(byte: offset)._rawBits | 0b011 }
    init(trailingSurrogate offset: Int) { _rawBits = Index(byte: offset)._rawBits | 0x4000 }

    var offset: Int { Int((_rawBits &>> 16)._value) }
    var isTrailingSurrogate: Bool { _rawBits & 0xC000 != 0 }
    var isOnCharacter: Bool { _rawBits & 0b010 != 0 }
    private var order: UInt64 { _rawBits &>> 14 }

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.order == rhs.order }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.order < rhs.order }
    public func hash(into hasher: inout Hasher) { hasher._combine(order) }

    public func utf16Offset<S: StringProtocol>(in s: S) -> Int { s.utf16.distance(from: s.startIndex, to: self) }
  }
}

extension Range where Bound == String.Index {
  var offsets: Range<Int> { lowerBound.offset..<upperBound.offset }
}

// Walking by scalars.
extension _StringGuts {
  public func fastUTF8ScalarLength(startingAt i: Int) -> Int { _utf8ScalarLength(self[i]) }
  public func fastUTF8ScalarLength(endingAt i: Int) -> Int { i - scalarStart(i - 1) }
  public func fastUTF8Scalar(startingAt i: Int) -> Unicode.Scalar { withBytes { _decodeScalar($0, startingAt: i).0 } }

  func scalarStart(_ offset: Int) -> Int { withBytes { _scalarAlign($0, offset) } }

  public func scalarAlign(_ idx: String.Index) -> String.Index { String.Index(scalar: scalarStart(idx.offset)) }
}

public func _utf8ScalarLength(_ lead: UInt8) -> Int { lead < 0x80 ? 1 : (~lead).leadingZeroBitCount }

public func _scalarAlign(_ utf8: UnsafeBufferPointer<UInt8>, _ idx: Int) -> Int {
  var start = idx
  while start < utf8.count && utf8[start] & 0xC0 == 0x80 { start -= 1 }
  return start
}

public func _decodeScalar(_ utf8: UnsafeBufferPointer<UInt8>, startingAt i: Int) -> (Unicode.Scalar, scalarLength: Int)
{
  let length = _utf8ScalarLength(utf8[i])
  var value = Int(utf8[i]) & (length == 1 ? 0x7F : 0x7F &>> length)
  for offset in 1..<length { value = value &<< 6 | Int(utf8[i + offset]) & 0x3F }
  return (Unicode.Scalar(_value: UInt32(truncatingIfNeeded: value)), length)
}

/// The characters of a string or substring. Those of a substring are broken as if nothing lay outside it.
struct Characters {
  let guts: _StringGuts
  let bounds: Range<Int>
  let outOfBounds: StaticString

  /// Two ASCII bytes are in different characters, unless they are CR and LF.
  @inline(__always) private static func breaks(_ left: UInt8, _ right: UInt8) -> Bool {
    left | right < 0x80 && left != 13
  }

  @inline(never)
  func end(ofCharacterAt offset: Int) -> Int {
    guts.withBytes(in: offset..<bounds.upperBound) { text in
      offset + (text.count == 1 || Self.breaks(text[0], text[1]) ? 1 : hostLengthOfFirstCharacter(text))
    }
  }

  @inline(never)
  func start(ofCharacterBefore offset: Int) -> Int {
    guts.withBytes(in: bounds.lowerBound..<offset) { text in
      offset
        - (text.count == 1 || Self.breaks(text[text.count - 2], text[text.count - 1])
          ? 1 : hostLengthOfLastCharacter(text))
    }
  }

  /// The start of the character that holds `i`, which may be the end.
  @inline(never)
  func offset(of i: String.Index) -> Int {
    require(i.offset >= bounds.lowerBound && i.offset <= bounds.upperBound, outOfBounds)
    if i.isOnCharacter || i.offset == bounds.upperBound { return i.offset }
    let scalar = guts.scalarStart(i.offset)
    return start(ofCharacterBefore: scalar + guts.fastUTF8ScalarLength(startingAt: scalar))
  }

  @inline(never)
  func index(_ i: String.Index, offsetBy distance: Int, limitedBy limit: String.Index?) -> String.Index? {
    var position = offset(of: i)
    let limit = limit.flatMap { (distance > 0 ? $0.offset >= position : $0.offset <= position) ? $0.offset : nil }
    for _ in 0..<abs(distance) {
      if position == limit { return nil }
      require(position != (distance > 0 ? bounds.upperBound : bounds.lowerBound), outOfBounds)
      position = distance > 0 ? end(ofCharacterAt: position) : start(ofCharacterBefore: position)
    }
    return String.Index(character: position)
  }

  @inline(never)
  func distance(from start: String.Index, to end: String.Index) -> Int {
    if end < start { return -distance(from: end, to: start) }
    var (position, last, count) = (offset(of: start), offset(of: end), 0)
    while position < last { (position, count) = (self.end(ofCharacterAt: position), count + 1) }
    return count
  }

  @inline(never)
  subscript(i: String.Index) -> Character {
    let start = offset(of: i)
    require(start < bounds.upperBound, outOfBounds)
    return Character(unchecked: String(guts, start..<end(ofCharacterAt: start)))
  }
}
