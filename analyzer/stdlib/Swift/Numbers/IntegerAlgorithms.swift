// What every integer type shares. The larger functions go through `WideInteger`, so that there is one copy of each.

/// Any value of an integer type of up to 64 bits, signed or not.
struct WideInteger {
  let bits: UInt
  let isNegative: Bool

  init(bits: UInt, isNegative: Bool) { (self.bits, self.isNegative) = (bits, isNegative) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  init<T: BinaryInteger>(_ value: T) {
    if value.bitWidth > 64 { unsupported("an integer of more than 64 bits") }
    bits = value._lowWord
    isNegative = T.isSigned && Int(_truncatingBits: bits) < 0
  }

  /// The whole part of `value`, if any integer type can hold it.
  init?(truncating value: Double) {
    guard value >= -0x1p63 && value < 0x1p64 else { return nil }
    isNegative = value <= -1
    bits =
      isNegative
      ? UInt(Builtin.fptosi_FPIEEE64_Int64(value._value)) : UInt(Builtin.fptoui_FPIEEE64_Int64(value.magnitude._value))
  }

  var magnitude: UInt { isNegative ? 0 &- bits : bits }

  static func < (lhs: Self, rhs: Self) -> Bool {
    lhs.isNegative == rhs.isNegative ? lhs.bits < rhs.bits : lhs.isNegative
  }

  @inline(never)
  func fits(bitWidth: Int, isSigned: Bool) -> Bool {
    if isNegative && !isSigned { return false }
    return 64 - (isNegative ? ~bits : bits).leadingZeroBitCount <= (isSigned ? bitWidth - 1 : bitWidth)
  }

  /// Shifts right if `count` is negative.
  @inline(never)
  func shifted(left count: WideInteger) -> UInt {
    let distance = count.magnitude
    if !count.isNegative { return distance < 64 ? bits &<< distance : 0 }
    if isNegative { return distance < 64 ? ~(~bits &>> distance) : ~0 }
    return distance < 64 ? bits &>> distance : 0
  }

  var negated: WideInteger { WideInteger(bits: 0 &- bits, isNegative: !isNegative && bits != 0) }
}

extension AdditiveArithmetic {
  @_transparent public static func += (lhs: inout Self, rhs: Self) { lhs = lhs + rhs }
  @_transparent public static func -= (lhs: inout Self, rhs: Self) { lhs = lhs - rhs }
}

extension AdditiveArithmetic where Self: ExpressibleByIntegerLiteral {
  public static var zero: Self { 0 }
}

extension SignedNumeric {
  @_transparent public static prefix func - (operand: Self) -> Self {
    var negated = operand
    negated.negate()
    return negated
  }

  @_transparent public mutating func negate() { self = 0 - self }
}

public func abs<T: Comparable & SignedNumeric>(_ x: T) -> T {
  if T.self == T.Magnitude.self { return unsafeBitCast(x.magnitude, to: T.self) }
  return x < 0 ? -x : x
}

public func numericCast<T: BinaryInteger, U: BinaryInteger>(_ x: T) -> U { U(x) }

extension BinaryInteger {
  public func signum() -> Self { self < (0 as Self) ? ~0 : self == (0 as Self) ? 0 : 1 }

  public func quotientAndRemainder(dividingBy rhs: Self) -> (quotient: Self, remainder: Self) {
    (self / rhs, self % rhs)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func isMultiple(of other: Self) -> Bool {
    let (value, divisor) = (WideInteger(self).magnitude, WideInteger(other).magnitude)
    return divisor == 0 ? value == 0 : value % divisor == 0
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func distance(to other: Self) -> Int {
    let distance = Int(_truncatingBits: other._lowWord &- _lowWord)
    require((distance < 0) == (other < self), "Distance is not representable in Int")
    return distance
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func advanced(by n: Int) -> Self { n < 0 ? self - Self(n.magnitude) : self + Self(n) }
}

extension FixedWidthInteger {
  @_transparent public var bitWidth: Int { Self.bitWidth }
  public var littleEndian: Self { self }
  public var bigEndian: Self { byteSwapped }
  public init(littleEndian value: Self) { self = value }
  public init(bigEndian value: Self) { self = value.byteSwapped }

  @inline(__always)
  public init<T: BinaryInteger>(truncatingIfNeeded source: T) { self.init(_truncatingBits: source._lowWord) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  init?(_ wide: WideInteger) {
    guard wide.fits(bitWidth: Self.bitWidth, isSigned: Self.isSigned) else { return nil }
    self.init(_truncatingBits: wide.bits)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public init<Other: BinaryInteger>(clamping source: Other) {
    let wide = WideInteger(source)
    self = Self(wide) ?? (wide.isNegative ? .min : .max)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public init<T: BinaryFloatingPoint>(_ source: T) {
    guard let value = Self._convert(from: source).value else {
      let (from, to) = (_typeName(T.self, qualified: false), _typeName(Self.self, qualified: false))
      fail(with: from + " value cannot be converted to " + to + " because it is outside the representable range")
    }
    self = value
  }

  public init?<T: BinaryFloatingPoint>(exactly source: T) {
    guard case (let value?, true) = Self._convert(from: source) else { return nil }
    self = value
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public static func _convert<Source: BinaryFloatingPoint>(from source: Source) -> (value: Self?, exact: Bool) {
    let real = Double(source)
    guard let wide = WideInteger(truncating: real), let value = Self(wide) else { return (nil, false) }
    return (value, real.rounded(.towardZero) == real)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func dividedReportingOverflow(by rhs: Self) -> (partialValue: Self, overflow: Bool) {
    rhs == 0 || Self.isSigned && self == .min && rhs == ~0 ? (self, true) : (self / rhs, false)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public static func << <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    Self(_truncatingBits: WideInteger(lhs).shifted(left: WideInteger(rhs)))
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public static func >> <Other: BinaryInteger>(lhs: Self, rhs: Other) -> Self {
    Self(_truncatingBits: WideInteger(lhs).shifted(left: WideInteger(rhs).negated))
  }

  @_transparent public static func <<= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs << rhs }
  @_transparent public static func >>= <Other: BinaryInteger>(lhs: inout Self, rhs: Other) { lhs = lhs >> rhs }
  @_transparent public static func &<<= (lhs: inout Self, rhs: Self) { lhs = lhs &<< rhs }
  @_transparent public static func &>>= (lhs: inout Self, rhs: Self) { lhs = lhs &>> rhs }
  @_transparent public static func *= (lhs: inout Self, rhs: Self) { lhs = lhs * rhs }
  @_transparent public static func /= (lhs: inout Self, rhs: Self) { lhs = lhs / rhs }
  @_transparent public static func %= (lhs: inout Self, rhs: Self) { lhs = lhs % rhs }
  @_transparent public static func &= (lhs: inout Self, rhs: Self) { lhs = lhs & rhs }
  @_transparent public static func |= (lhs: inout Self, rhs: Self) { lhs = lhs | rhs }
  @_transparent public static func ^= (lhs: inout Self, rhs: Self) { lhs = lhs ^ rhs }
  @_transparent public static func &+ (lhs: Self, rhs: Self) -> Self { lhs.addingReportingOverflow(rhs).0 }
  @_transparent public static func &- (lhs: Self, rhs: Self) -> Self { lhs.subtractingReportingOverflow(rhs).0 }
  @_transparent public static func &* (lhs: Self, rhs: Self) -> Self { lhs.multipliedReportingOverflow(by: rhs).0 }
}

extension UnsignedInteger {
  @_transparent public static var isSigned: Bool { false }
  @_transparent public var magnitude: Self { self }
}

extension UnsignedInteger where Self: FixedWidthInteger {
  @_transparent public static var min: Self { 0 }
  @_transparent public static var max: Self { ~0 }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public init<T: BinaryInteger>(_ source: T) {
    let wide = WideInteger(source)
    require(!wide.isNegative, "Negative value is not representable")
    guard let value = Self(wide) else { fail("Not enough bits to represent the passed value") }
    self = value
  }

  public init?<T: BinaryInteger>(exactly source: T) { self.init(WideInteger(source)) }
}

extension SignedInteger {
  @_transparent public static var isSigned: Bool { true }
}

extension SignedInteger where Self: FixedWidthInteger {
  @inline(__always) public static var min: Self { Self(_truncatingBits: 1 &<< (bitWidth &- 1)._lowWord) }
  @inline(__always) public static var max: Self { ~min }

  @inline(__always) public var magnitude: Magnitude {
    Magnitude(_truncatingBits: (self < 0 ? 0 &- self : self)._lowWord)
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public init<T: BinaryInteger>(_ source: T) {
    let wide = WideInteger(source)
    guard let value = Self(wide) else {
      fail(
        wide.isNegative
          ? "Not enough bits to represent a signed value" : "Not enough bits to represent the passed value")
    }
    self = value
  }

  public init?<T: BinaryInteger>(exactly source: T) { self.init(WideInteger(source)) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public func isMultiple(of other: Self) -> Bool { magnitude.isMultiple(of: other.magnitude) }
}

/// The `Words` of every integer type here, since each fits in one word.
extension UInt {
  @frozen public struct Words: RandomAccessCollection {
    public typealias Indices = Range<Int>
    var _value: UInt

    public var startIndex: Int { 0 }
    public var endIndex: Int { 1 }
    public subscript(position: Int) -> UInt { _value }
  }
}
