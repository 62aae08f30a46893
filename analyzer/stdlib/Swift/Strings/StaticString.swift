@frozen public struct StaticString: Sendable, _ExpressibleByBuiltinStringLiteral, ExpressibleByStringLiteral {
  public var _startPtrOrData: Builtin.Word
  public var _utf8CodeUnitCount: Builtin.Word
  /// 1 if the data is one scalar and not a pointer, and 2 if it is ASCII.
  public var _flags: Builtin.Int8

  @_transparent
  public init(_builtinStringLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word, isASCII: Builtin.Int1) {
    _startPtrOrData = Builtin.ptrtoint_Word(start)
    _utf8CodeUnitCount = utf8CodeUnitCount
    _flags = (Bool(isASCII) ? 2 as UInt8 : 0)._value
  }

  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word,
    isASCII: Builtin.Int1
  ) {
    self.init(_builtinStringLiteral: start, utf8CodeUnitCount: utf8CodeUnitCount, isASCII: isASCII)
  }

  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) {
    (_startPtrOrData, _utf8CodeUnitCount) = (Int(UInt32(value))._builtinWordValue, 0._builtinWordValue)
    _flags = (UInt32(value) < 0x80 ? 3 as UInt8 : 1)._value
  }

  @_transparent public init(stringLiteral value: StaticString) { self = value }
  @_transparent public var unsafeRawPointer: Builtin.RawPointer { Builtin.inttoptr_Word(_startPtrOrData) }

  var bytes: Bytes { Bytes(start: UnsafePointer(unsafeRawPointer), count: Int(_utf8CodeUnitCount)) }
}

extension StaticString: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String {
    if UInt8(_flags) & 1 != 0 {
      return String(Unicode.Scalar(_value: UInt32(truncatingIfNeeded: Int(_startPtrOrData))))
    }
    return String(_StringGuts(literal: bytes, isASCII: UInt8(_flags) & 2 != 0))
  }

  public var debugDescription: String { description.debugDescription }
}
