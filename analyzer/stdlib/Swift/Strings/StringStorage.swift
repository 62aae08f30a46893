// A string is two words, which programs read and make themselves. The top byte of the second tells its form:
//
//   small    0xA0 + count, or 0xE0 + count if ASCII   up to 15 bytes, in the other 15 bytes of the two words
//   literal  0x80                                     the address of the text, less 32
//   native   0x00                                     a __StringStorage, whose text is at 32
//
// The first word of a literal or native string is its count, below the flags.

private let asciiFlags: UInt = 0xC000_0000_0000_0000
private let nativeFlag: UInt = 0x2000_0000_0000_0000
private let tailFlag: UInt = 0x1000_0000_0000_0000
private let textOffset = 32
private let smallCapacity = 15

final class __StringStorage {
  /// Not counting the zero that follows the text.
  var capacity = 0
  var countAndFlags: UInt = 0

  static func allocate(capacity: Int) -> __StringStorage {
    let storage = Builtin.allocWithTailElems_1(
      __StringStorage.self, (capacity + 1).rounded(upTo: 8)._builtinWordValue, UInt8.self)
    storage.capacity = usableSize(of: Builtin.bridgeToRawPointer(storage)) - textOffset - 1
    return storage
  }
}

@frozen public struct _StringObject {
  var _countAndFlagsBits: UInt
  var _object: Builtin.BridgeObject
}

@frozen public struct _StringGuts: @unchecked Sendable {
  var _object: _StringObject

  @inline(__always) private init(_ first: UInt, immortal second: UInt) {
    _object = _StringObject(_countAndFlagsBits: first, _object: Builtin.valueToBridgeObject(second._value))
  }

  @inline(__always) init() { self.init(0, immortal: 0xE000_0000_0000_0000) }

  @inline(never)
  init(literal text: Bytes, isASCII: Bool) {
    if text.count <= smallCapacity { self.init(copying: text); return }
    let flags = isASCII ? asciiFlags | tailFlag : tailFlag
    self.init(
      text.count._lowWord | flags, immortal: (text.start.address &- textOffset)._lowWord | 0x8000_0000_0000_0000)
  }

  @inline(never)
  init(copying text: Bytes) {
    self.init()
    append(text)
  }

  public init(_initialCapacity capacity: Int) {
    self.init()
    reserve(capacity)
  }

  @inline(__always) var first: UInt { _object._countAndFlagsBits }
  @inline(__always) var second: UInt { Builtin.reinterpretCast(_object._object) }

  public var isSmall: Bool { second & 0x2000_0000_0000_0000 != 0 }
  public var isASCII: Bool { isSmall ? second & 0x4000_0000_0000_0000 != 0 : first & 0x8000_0000_0000_0000 != 0 }
  public var count: Int { Int(_truncatingBits: isSmall ? second &>> 56 & 15 : first & 0xFFFF_FFFF_FFFF) }

  private var largeText: UnsafeMutablePointer<UInt8> {
    UnsafeMutablePointer(
      Builtin.inttoptr_Word((Int(_truncatingBits: second & 0x0FFF_FFFF_FFFF_FFFF) &+ textOffset)._builtinWordValue))
  }

  /// The text, which a zero follows.
  @inline(__always)
  func withBytes<R>(_ body: (Bytes) throws -> R) rethrows -> R {
    var words = (first, second & 0x00FF_FFFF_FFFF_FFFF)
    defer { Builtin.fixLifetime(self) }
    return try withUnsafeMutablePointer(to: &words) {
      try body(Bytes(start: isSmall ? UnsafePointer($0._rawValue) : largeText.immutable, count: count))
    }
  }

  @inline(__always)
  func withBytes<R>(in range: Range<Int>, _ body: (Bytes) -> R) -> R {
    withBytes { body($0.part(range.lowerBound, range.upperBound)) }
  }

  @inline(never) subscript(offset: Int) -> UInt8 { withBytes { $0[offset] } }

  public var isUniqueNative: Bool {
    mutating get { !isSmall && first & nativeFlag != 0 && Bool(Builtin.isUnique_native(&_object._object)) }
  }

  private var storage: __StringStorage { Builtin.castReferenceFromBridgeObject(_object._object) }

  /// How many bytes fit without a new allocation.
  private mutating func room() -> Int { isSmall ? smallCapacity : isUniqueNative ? storage.capacity : 0 }

  mutating func reserve(_ capacity: Int) {
    if capacity > max(room(), smallCapacity) { grow(capacity) }
  }

  /// Moves the text to new storage, at least twice as large as storage of its own.
  public mutating func grow(_ capacity: Int) {
    let new = __StringStorage.allocate(capacity: max(max(capacity, count), isUniqueNative ? storage.capacity * 2 : 0))
    new.countAndFlags = count._lowWord | nativeFlag | tailFlag | (isASCII ? asciiFlags : 0)
    let text = UnsafeMutablePointer<UInt8>(Builtin.projectTailElems(new, UInt8.self))
    withBytes { text.initialize(from: $0.start, count: $0.count) }
    text[count] = 0
    _object = _StringObject(_countAndFlagsBits: new.countAndFlags, _object: Builtin.reinterpretCast(new))
  }

  @inline(never)
  mutating func append(_ text: Bytes) {
    if text.count == 0 { return }
    let (old, total) = (count, count + text.count)
    var staysASCII = isASCII
    for offset in 0..<text.count where text[offset] >= 0x80 { staysASCII = false }
    if isSmall && total <= smallCapacity {
      var words = (first, second & 0x00FF_FFFF_FFFF_FFFF)
      withUnsafeMutablePointer(to: &words) {
        (UnsafeMutablePointer<UInt8>($0._rawValue) + old).initialize(from: text.start, count: text.count)
      }
      self = _StringGuts(words.0, immortal: words.1 | (total._lowWord | (staysASCII ? 0xE0 : 0xA0)) &<< 56)
      return
    }
    if total > room() { grow(total) }
    (largeText + old).initialize(from: text.start, count: text.count)
    largeText[total] = 0
    storage.countAndFlags = total._lowWord | nativeFlag | tailFlag | (staysASCII ? asciiFlags : 0)
    _object._countAndFlagsBits = storage.countAndFlags
  }

  @inline(never)
  mutating func append(_ other: _StringGuts, _ range: Range<Int>) { other.withBytes(in: range) { append($0) } }

  @inline(never)
  mutating func replace(_ range: Range<Int>, with other: _StringGuts) {
    require(range.upperBound <= count, "String index range is out of bounds")
    var result = _StringGuts(_initialCapacity: count - range.count + other.count)
    result.append(self, 0..<range.lowerBound)
    result.append(other, 0..<other.count)
    result.append(self, range.upperBound..<count)
    self = result
  }

  public func copyUTF8(into buffer: UnsafeMutableBufferPointer<UInt8>) -> Int? {
    if count > buffer.count { return nil }
    withBytes { buffer.start.initialize(from: $0.start, count: $0.count) }
    return count
  }

  public func _slowWithCString<Result>(_ body: (UnsafePointer<Int8>) throws -> Result) rethrows -> Result {
    try withBytes { try body(UnsafePointer($0.start._rawValue)) }
  }
}
