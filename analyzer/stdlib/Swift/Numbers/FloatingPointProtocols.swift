@frozen public enum FloatingPointSign: Int, Sendable {
  case plus
  case minus
}

public enum FloatingPointRoundingRule: Sendable {
  case toNearestOrAwayFromZero, toNearestOrEven, up, down, towardZero, awayFromZero
}

public protocol FloatingPoint: Hashable, SignedNumeric, Strideable where Self == Magnitude {
  associatedtype Exponent: SignedInteger
  init(_ value: Int)
  init<Source: BinaryInteger>(_ value: Source)
  static var nan: Self { get }
  static var infinity: Self { get }
  static var greatestFiniteMagnitude: Self { get }
  static var leastNormalMagnitude: Self { get }
  static var leastNonzeroMagnitude: Self { get }
  static var pi: Self { get }
  static var ulpOfOne: Self { get }
  var ulp: Self { get }
  var sign: FloatingPointSign { get }
  var exponent: Exponent { get }
  var significand: Self { get }
  var nextUp: Self { get }
  var nextDown: Self { get }
  static func / (lhs: Self, rhs: Self) -> Self
  static func /= (lhs: inout Self, rhs: Self)
  func remainder(dividingBy other: Self) -> Self
  mutating func formRemainder(dividingBy other: Self)
  func truncatingRemainder(dividingBy other: Self) -> Self
  mutating func formTruncatingRemainder(dividingBy other: Self)
  func squareRoot() -> Self
  mutating func formSquareRoot()
  func addingProduct(_ lhs: Self, _ rhs: Self) -> Self
  mutating func addProduct(_ lhs: Self, _ rhs: Self)
  static func minimum(_ x: Self, _ y: Self) -> Self
  static func maximum(_ x: Self, _ y: Self) -> Self
  func rounded(_ rule: FloatingPointRoundingRule) -> Self
  mutating func round(_ rule: FloatingPointRoundingRule)
  func isEqual(to other: Self) -> Bool
  func isLess(than other: Self) -> Bool
  func isLessThanOrEqualTo(_ other: Self) -> Bool
  var isNormal: Bool { get }
  var isFinite: Bool { get }
  var isZero: Bool { get }
  var isInfinite: Bool { get }
  var isNaN: Bool { get }
}

public protocol BinaryFloatingPoint: ExpressibleByFloatLiteral, FloatingPoint {
  associatedtype RawSignificand: UnsignedInteger
  associatedtype RawExponent: UnsignedInteger
  init(sign: FloatingPointSign, exponentBitPattern: RawExponent, significandBitPattern: RawSignificand)
  init(_ value: Float)
  init(_ value: Double)
  init<Source: BinaryFloatingPoint>(_ value: Source)
  static var exponentBitCount: Int { get }
  static var significandBitCount: Int { get }
  var exponentBitPattern: RawExponent { get }
  var significandBitPattern: RawSignificand { get }
}

extension FloatingPoint {
  @_transparent public static func == (lhs: Self, rhs: Self) -> Bool { lhs.isEqual(to: rhs) }
  @_transparent public static func < (lhs: Self, rhs: Self) -> Bool { lhs.isLess(than: rhs) }
  @_transparent public static func <= (lhs: Self, rhs: Self) -> Bool { lhs.isLessThanOrEqualTo(rhs) }
  @_transparent public static func > (lhs: Self, rhs: Self) -> Bool { rhs.isLess(than: lhs) }
  @_transparent public static func >= (lhs: Self, rhs: Self) -> Bool { rhs.isLessThanOrEqualTo(lhs) }

  @inline(__always) private func with(_ change: (inout Self) -> Void) -> Self {
    var changed = self
    change(&changed)
    return changed
  }

  public func rounded(_ rule: FloatingPointRoundingRule) -> Self { with { $0.round(rule) } }
  public func remainder(dividingBy other: Self) -> Self { with { $0.formRemainder(dividingBy: other) } }

  public func truncatingRemainder(dividingBy other: Self) -> Self {
    with { $0.formTruncatingRemainder(dividingBy: other) }
  }

  public func squareRoot() -> Self { with { $0.formSquareRoot() } }
  public func addingProduct(_ lhs: Self, _ rhs: Self) -> Self { with { $0.addProduct(lhs, rhs) } }
  public var nextDown: Self { -(-self).nextUp }
  public static func minimum(_ x: Self, _ y: Self) -> Self { x <= y || y.isNaN ? x : y }
  public static func maximum(_ x: Self, _ y: Self) -> Self { x > y || y.isNaN ? x : y }
}

extension BinaryFloatingPoint {
  public init(signOf: Self, magnitudeOf: Self) { self = signOf.sign == magnitudeOf.sign ? magnitudeOf : -magnitudeOf }

  public init<Source: BinaryFloatingPoint>(_ value: Source) {
    if Source.self == Double.self {
      self.init(unsafeBitCast(value, to: Double.self))
    } else if Source.self == Float.self {
      self.init(unsafeBitCast(value, to: Float.self))
    } else {
      unsupported("a floating-point type other than Double and Float")
    }
  }
}

extension BinaryFloatingPoint where RawSignificand: FixedWidthInteger {
  public init<Source: BinaryInteger>(_ value: Source) { self = Self._convert(from: value).value }

  public init?<Source: BinaryInteger>(exactly value: Source) {
    let converted = Self._convert(from: value)
    guard converted.exact else { return nil }
    self = converted.value
  }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public static func _convert<Source: BinaryInteger>(from source: Source) -> (value: Self, exact: Bool) {
    let wide = WideInteger(source)
    let magnitude = wide.magnitude
    // Going through Double would round a Float twice.
    let value = Self.self == Float.self ? Self(Float(magnitude: magnitude)) : Self(Double(magnitude: magnitude))
    let width = 64 - magnitude.leadingZeroBitCount - magnitude.trailingZeroBitCount
    return (wide.isNegative ? -value : value, width <= significandBitCount + 1)
  }
}

extension Double {
  public init(_ other: Double) { self = other }
  public init(_ other: Float) { _value = Builtin.fpext_FPIEEE32_FPIEEE64(other._value) }
  @_transparent public init(_builtinFloatLiteral value: Builtin.FPIEEE64) { _value = value }
}

extension Float {
  public init(_ other: Float) { self = other }
  public init(_ other: Double) { _value = Builtin.fptrunc_FPIEEE64_FPIEEE32(other._value) }

  @_transparent public init(_builtinFloatLiteral value: Builtin.FPIEEE64) {
    _value = Builtin.fptrunc_FPIEEE64_FPIEEE32(value)
  }
}
