public protocol StringProtocol: BidirectionalCollection, Comparable, ExpressibleByStringInterpolation, Hashable,
  LosslessStringConvertible, TextOutputStream, TextOutputStreamable
where
  Element == Character, Index == String.Index, StringInterpolation == DefaultStringInterpolation,
  SubSequence: StringProtocol
{
  associatedtype UTF8View: Collection where UTF8View.Element == UInt8, UTF8View.Index == Index
  associatedtype UTF16View: BidirectionalCollection where UTF16View.Element == UInt16, UTF16View.Index == Index
  associatedtype UnicodeScalarView: BidirectionalCollection
  where UnicodeScalarView.Element == Unicode.Scalar, UnicodeScalarView.Index == Index
  var utf8: UTF8View { get }
  var utf16: UTF16View { get }
  var unicodeScalars: UnicodeScalarView { get }
  func hasPrefix(_ prefix: String) -> Bool
  func hasSuffix(_ suffix: String) -> Bool
  func lowercased() -> String
  func uppercased() -> String
}

extension StringProtocol {
  /// Only String and Substring conform.
  var substring: Substring {
    if Self.self == Substring.self { return unsafeBitCast(self, to: Substring.self) }
    return Substring(unsafeBitCast(self, to: String.self))
  }

  public var _wholeGuts: _StringGuts { substring._wholeGuts }
  public var _offsetRange: Range<Int> { substring._offsetRange }
  public var _ephemeralString: String { String(substring) }

  func withBytes<R>(_ body: (Bytes) -> R) -> R { _wholeGuts.withBytes(in: _offsetRange, body) }

  private func order<Other: StringProtocol>(to other: Other) -> Int {
    compare(_wholeGuts, _offsetRange, other._wholeGuts, other._offsetRange)
  }

  public static func == <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) == 0 }
  public static func != <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) != 0 }
  public static func < <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) < 0 }
  public static func > <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) > 0 }
  public static func <= <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) <= 0 }
  public static func >= <RHS: StringProtocol>(lhs: Self, rhs: RHS) -> Bool { lhs.order(to: rhs) >= 0 }

  public func hash(into hasher: inout Hasher) { _ephemeralString.hash(into: &hasher) }
  public func hasPrefix<Prefix: StringProtocol>(_ prefix: Prefix) -> Bool { starts(with: prefix) }
  public func hasSuffix<Suffix: StringProtocol>(_ suffix: Suffix) -> Bool { self.suffix(suffix.count) == suffix }
}

// Strings are compared and hashed by their scalars in normal form C.

@inline(never)
func compare(_ lhs: _StringGuts, _ lhsRange: Range<Int>, _ rhs: _StringGuts, _ rhsRange: Range<Int>) -> Int {
  lhs.withBytes(in: lhsRange) { left in rhs.withBytes(in: rhsRange) { hostCompare(left, $0) } }
}

@frozen public enum _StringComparisonResult {
  case equal, less
}

public func _stringCompareInternal(
  _ lhs: _StringGuts, _ lhsRange: Range<Int>, _ rhs: _StringGuts, _ rhsRange: Range<Int>,
  expecting: _StringComparisonResult
) -> Bool {
  let order = compare(lhs, lhsRange, rhs, rhsRange)
  return expecting == .equal ? order == 0 : order < 0
}

public func _stringCompareInternal(_ lhs: _StringGuts, _ rhs: _StringGuts, expecting: _StringComparisonResult) -> Bool {
  _stringCompareInternal(lhs, 0..<lhs.count, rhs, 0..<rhs.count, expecting: expecting)
}

public func _stringCompare(
  _ lhs: _StringGuts, _ lhsRange: Range<Int>, _ rhs: _StringGuts, _ rhsRange: Range<Int>,
  expecting: _StringComparisonResult
) -> Bool { _stringCompareInternal(lhs, lhsRange, rhs, rhsRange, expecting: expecting) }

public func _stringCompare(_ lhs: _StringGuts, _ rhs: _StringGuts, expecting: _StringComparisonResult) -> Bool {
  _stringCompareWithSmolCheck(lhs, rhs, expecting: expecting)
}

public func _stringCompareWithSmolCheck(_ lhs: _StringGuts, _ rhs: _StringGuts, expecting: _StringComparisonResult)
  -> Bool
{
  if expecting == .equal && lhs.isSmall && rhs.isSmall && lhs.isASCII && rhs.isASCII {
    return lhs.first == rhs.first && lhs.second == rhs.second
  }
  return _stringCompareInternal(lhs, rhs, expecting: expecting)
}

extension String: Comparable, Hashable {
  public static func == (lhs: String, rhs: String) -> Bool {
    _stringCompareWithSmolCheck(lhs._guts, rhs._guts, expecting: .equal)
  }

  public static func < (lhs: String, rhs: String) -> Bool {
    _stringCompareInternal(lhs._guts, rhs._guts, expecting: .less)
  }

  public func hash(into hasher: inout Hasher) {
    _guts.withBytes { text in
      if _guts.isASCII { return hasher.combine(bytes: UnsafeRawBufferPointer(text)) }
      withHostText({ hostNormalize($0, text) }) { hasher.combine(bytes: UnsafeRawBufferPointer($0)) }
    }
    // No UTF-8 holds this byte, so ("ab", "c") and ("a", "bc") differ.
    hasher._combine(0xFF as UInt8)
  }
}
