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
