@frozen public struct Character: Sendable, Comparable, Hashable {
  var _str: String

  public init(unchecked str: String) { _str = str }
  public init(_ content: Unicode.Scalar) { _str = String(content) }

  public init(_ s: String) {
    require(!s.isEmpty, "Can't form a Character from an empty String")
    require(s.count == 1, "Can't form a Character from a String containing more than one extended grapheme cluster")
    _str = s
  }

  public static func == (lhs: Character, rhs: Character) -> Bool { lhs._str == rhs._str }
  public static func < (lhs: Character, rhs: Character) -> Bool { lhs._str < rhs._str }
  public func hash(into hasher: inout Hasher) { _str.hash(into: &hasher) }

  public var utf8: String.UTF8View { _str.utf8 }
  public var utf16: String.UTF16View { _str.utf16 }
  public var unicodeScalars: String.UnicodeScalarView { _str.unicodeScalars }
}

extension Character: _ExpressibleByBuiltinExtendedGraphemeClusterLiteral, ExpressibleByExtendedGraphemeClusterLiteral {
  public init(_builtinUnicodeScalarLiteral value: Builtin.Int32) { _str = String(_builtinUnicodeScalarLiteral: value) }
  public init(extendedGraphemeClusterLiteral value: Character) { self = value }

  public init(
    _builtinExtendedGraphemeClusterLiteral start: Builtin.RawPointer, utf8CodeUnitCount: Builtin.Word,
    isASCII: Builtin.Int1
  ) {
    _str = String(_builtinStringLiteral: start, utf8CodeUnitCount: utf8CodeUnitCount, isASCII: isASCII)
  }
}

extension Character: LosslessStringConvertible, CustomDebugStringConvertible, TextOutputStreamable {
  public var description: String { _str }
  public var debugDescription: String { _str.debugDescription }
  public func write<Target: TextOutputStream>(to target: inout Target) { target.write(_str) }
}

// Properties, most of which are those of the first scalar.
extension Character {
  public var _firstScalar: Unicode.Scalar { _str._guts.fastUTF8Scalar(startingAt: 0) }
  public var _isSingleScalar: Bool { _str._guts.fastUTF8ScalarLength(startingAt: 0) == _str._guts.count }

  /// CR with LF counts as LF.
  public var asciiValue: UInt8? { _str._guts.isASCII ? _str._guts[_str._guts.count - 1] : nil }
  public var isASCII: Bool { asciiValue != nil }

  public var isWhitespace: Bool { _firstScalar.has(.whitespace) }
  public var isLetter: Bool { _firstScalar.has(.alphabetic) }
  public var isNumber: Bool { _firstScalar.has(.numeric) }
  public var isPunctuation: Bool { _firstScalar.has(.punctuation) }
  public var isSymbol: Bool { _firstScalar.has(.symbol) }
  public var isMathSymbol: Bool { _firstScalar.has(.mathSymbol) }
  public var isCurrencySymbol: Bool { _firstScalar.has(.currencySymbol) }

  public var isNewline: Bool {
    let value = _firstScalar.value
    return value >= 10 && value <= 13 || value == 0x85 || value == 0x2028 || value == 0x2029
  }

  public var wholeNumberValue: Int? {
    guard _isSingleScalar && isNumber else { return nil }
    if !isASCII { unsupported("the value of a numeral outside ASCII") }
    return digitValue(ofASCII: Int(_firstScalar.value))
  }

  /// The full-width forms count too.
  public var hexDigitValue: Int? {
    let code = Int(_firstScalar.value)
    guard _isSingleScalar, let digit = digitValue(ofASCII: code > 0xFF00 ? code - 0xFEE0 : code), digit < 16 else {
      return nil
    }
    return digit
  }

  public var isWholeNumber: Bool { wholeNumberValue != nil }
  public var isHexDigit: Bool { hexDigitValue != nil }

  public func uppercased() -> String { _str.uppercased() }
  public func lowercased() -> String { _str.lowercased() }
  public var _isUppercased: Bool { _str == uppercased() }
  public var _isLowercased: Bool { _str == lowercased() }
  public var isCased: Bool { _isSingleScalar && _firstScalar.properties.isCased || !_isUppercased || !_isLowercased }
  public var isUppercase: Bool { _isSingleScalar && _firstScalar.has(.uppercase) || _isUppercased && isCased }
  public var isLowercase: Bool { _isSingleScalar && _firstScalar.has(.lowercase) || _isLowercased && isCased }
}
