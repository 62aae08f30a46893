// The library counts in `Int`, so its conversions and strides do not take the generic way.

extension Int {
  @_transparent public init(_ word: Builtin.Word) { _value = Builtin.sextOrBitCast_Word_Int64(word) }
  @_transparent public var _builtinWordValue: Builtin.Word { Builtin.truncOrBitCast_Int64_Word(_value) }

  @inline(__always) init(_ value: UInt8) { self.init(truncatingIfNeeded: value) }
  @inline(__always) init(_ value: Int32) { self.init(truncatingIfNeeded: value) }
  @inline(__always) init(_ value: UInt32) { self.init(truncatingIfNeeded: value) }

  @_transparent public func distance(to other: Int) -> Int { other - self }
  @_transparent public func advanced(by n: Int) -> Int { self + n }

  /// `self` rounded up to a multiple of a power of two.
  func rounded(upTo alignment: Int) -> Int { (self + alignment - 1) & ~(alignment - 1) }
}

extension Int64 {
  /// Long division, a bit at a time. The quotient must fit.
  public func dividingFullWidth(_ dividend: (high: Int64, low: UInt64)) -> (quotient: Int64, remainder: Int64) {
    let isNegative = dividend.high < 0
    var (high, low) = (UInt64(dividend.high._value), dividend.low)
    if isNegative { (high, low) = (low == 0 ? 0 &- high : ~high, 0 &- low) }
    require(high < magnitude, "Quotient is not representable")
    for _ in 0..<64 {
      (high, low) = (high &<< 1 | low &>> 63, low &<< 1)
      if high >= magnitude { (high, low) = (high - magnitude, low | 1) }
    }
    return (isNegative == (self < 0) ? Int64(low) : -Int64(low), isNegative ? -Int64(high) : Int64(high))
  }
}
