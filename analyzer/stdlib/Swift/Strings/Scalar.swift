@frozen public enum Unicode {
  @frozen public struct Scalar: Sendable {
    var _value: UInt32
  }
}

/// The order is that of `PROPERTIES` in analyzer/src/run/library/unicode.rs.
@frozen public enum ScalarProperty {
  case whitespace, alphabetic, numeric, uppercase, lowercase, titlecase, punctuation, symbol, mathSymbol, currencySymbol
  case decimalDigit, letterOrMark
}

extension Unicode.Scalar: _ExpressibleByBuiltinUnicodeScalarLiteral, ExpressibleByUnicodeScalarLiteral, Comparable,
  Hashable
{
  @inline(__always) public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { _value = UInt32(value) }
  @inline(__always) public init(unicodeScalarLiteral value: Unicode.Scalar) { self = value }
  public init(_ v: UInt8) { _value = UInt32(truncatingIfNeeded: v) }
  public init?(_ v: UInt16) { self.init(UInt32(truncatingIfNeeded: v)) }
  public init?(_ v: Int) { self.init(UInt32(exactly: v) ?? .max) }

  public init?(_ v: UInt32) {
    guard v < 0xD800 || v > 0xDFFF && v <= 0x10_FFFF else { return nil }
    _value = v
  }

  public var value: UInt32 { _value }
  public var isASCII: Bool { _value < 0x80 }
  public static func == (lhs: Self, rhs: Self) -> Bool { lhs._value == rhs._value }
  public static func < (lhs: Self, rhs: Self) -> Bool { lhs._value < rhs._value }
  public func hash(into hasher: inout Hasher) { hasher._combine(_value) }

  public func has(_ property: ScalarProperty) -> Bool { hostScalar(_value, has: property) }

  var utf16Units: (leading: UInt16, trailing: UInt16?) {
    if _value <= 0xFFFF { return (UInt16(truncatingIfNeeded: _value), nil) }
    let rest = _value - 0x1_0000
    return (0xD800 | UInt16(truncatingIfNeeded: rest &>> 10), 0xDC00 | UInt16(truncatingIfNeeded: rest & 0x3FF))
  }
}

extension Unicode.Scalar: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable {
  public init?(_ description: String) {
    guard description.unicodeScalars.count == 1 else { return nil }
    self = description._guts.fastUTF8Scalar(startingAt: 0)
  }

  public var description: String { String(self) }
  public var debugDescription: String { "\"" + escaped(asASCII: true) + "\"" }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(description) }

  public func escaped(asASCII forceASCII: Bool) -> String {
    switch _value {
    case 0: return "\\0"
    case 9: return "\\t"
    case 10: return "\\n"
    case 13: return "\\r"
    case 34, 39, 92: return "\\" + description
    default: if isASCII ? _value >= 32 && _value < 127 : !forceASCII { return description }
    }
    let digits = String(_value, radix: 16, uppercase: true)
    let width = isASCII ? 2 : _value <= 0xFFFF ? 4 : 8
    return "\\u{" + String(repeating: "0" as String, count: width - digits._guts.count) + digits + "}"
  }
}

extension String {
  public init(_ scalar: Unicode.Scalar) {
    let value = Int(scalar._value)
    let length = value < 0x80 ? 1 : value < 0x800 ? 2 : value < 0x1_0000 ? 3 : 4
    self.init(fromHost: { buffer in
      for place in 0..<length {
        let bits = value &>> (6 * (length - 1 - place))
        buffer[place] = UInt8(
          truncatingIfNeeded: length == 1 ? bits : place == 0 ? 0xF00 &>> length | bits : 0x80 | bits & 0x3F)
      }
      return length
    })
  }
}

extension UInt8 {
  @inline(__always) public init(ascii v: Unicode.Scalar) {
    require(v.isASCII, "Code point value does not fit into ASCII")
    self.init(truncatingIfNeeded: v._value)
  }
}

extension UInt32 {
  public init(_ v: Unicode.Scalar) { self = v._value }
}

extension Unicode.Scalar {
  public var properties: Properties { Properties(scalar: self) }

  public struct Properties {
    let scalar: Unicode.Scalar

    public var isAlphabetic: Bool { scalar.has(.alphabetic) }
    public var isWhitespace: Bool { scalar.has(.whitespace) }
    public var isUppercase: Bool { scalar.has(.uppercase) }
    public var isLowercase: Bool { scalar.has(.lowercase) }
    public var isCased: Bool { isUppercase || isLowercase || scalar.has(.titlecase) }
  }
}
