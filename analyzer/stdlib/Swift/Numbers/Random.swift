// A program with a seeded generator of its own must get the real library's values, so each function draws as that does.

public protocol RandomNumberGenerator {
  mutating func next() -> UInt64
}

@frozen public struct SystemRandomNumberGenerator: RandomNumberGenerator, Sendable {
  public init() {}

  public mutating func next() -> UInt64 {
    var value: UInt64 = 0
    fillRandomly(&value, 8)
    return value
  }
}

@inline(__always)
func withSystemGenerator<R>(_ body: (inout SystemRandomNumberGenerator) -> R) -> R {
  var generator = SystemRandomNumberGenerator()
  return body(&generator)
}

extension RandomNumberGenerator {
  public mutating func next<T: FixedWidthInteger & UnsignedInteger>() -> T { T(truncatingIfNeeded: next() as UInt64) }

  /// Lemire's nearly divisionless method.
  @_semantics("optimize.sil.specialize.generic.never")
  public mutating func next<T: FixedWidthInteger & UnsignedInteger>(upperBound: T) -> T {
    require(upperBound != 0, "upperBound cannot be zero.")
    let biased = (0 &- upperBound) % upperBound
    while true {
      let product = (next() as T).multipliedFullWidth(by: upperBound)
      if product.low >= biased.magnitude as T.Magnitude { return product.high }
    }
  }
}

extension FixedWidthInteger {
  public static func random<T: RandomNumberGenerator>(in range: Range<Self>, using generator: inout T) -> Self {
    require(!range.isEmpty, "Can't get random value with an empty range")
    return random(in: range.lowerBound...range.upperBound - 1, using: &generator)
  }

  @_semantics("optimize.sil.specialize.generic.never")
  public static func random<T: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout T) -> Self {
    let count = Magnitude(truncatingIfNeeded: range.upperBound &- range.lowerBound) &+ 1
    if count == 0 { return Self(truncatingIfNeeded: generator.next() as UInt64) }
    return range.lowerBound &+ Self(truncatingIfNeeded: generator.next(upperBound: count))
  }

  public static func random(in range: Range<Self>) -> Self { withSystemGenerator { random(in: range, using: &$0) } }

  public static func random(in range: ClosedRange<Self>) -> Self {
    withSystemGenerator { random(in: range, using: &$0) }
  }
}

extension BinaryFloatingPoint where RawSignificand: FixedWidthInteger {
  /// How many evenly spaced values a range is cut into.
  private static var steps: RawSignificand { 1 << (significandBitCount + 1) }

  private static func value(atStep step: RawSignificand, from lower: Self, to upper: Self) -> Self {
    require((upper - lower).isFinite, "There is no uniform distribution on an infinite range")
    return step == steps ? upper : (upper - lower) * (Self(step) * (ulpOfOne / 2)) + lower
  }

  public static func random<T: RandomNumberGenerator>(in range: Range<Self>, using generator: inout T) -> Self {
    require(!range.isEmpty, "Can't get random value with an empty range")
    while true {
      let value = value(atStep: generator.next() & (steps - 1), from: range.lowerBound, to: range.upperBound)
      if value != range.upperBound { return value }
    }
  }

  public static func random<T: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout T) -> Self {
    value(atStep: generator.next(upperBound: steps + 1), from: range.lowerBound, to: range.upperBound)
  }

  public static func random(in range: Range<Self>) -> Self { withSystemGenerator { random(in: range, using: &$0) } }

  public static func random(in range: ClosedRange<Self>) -> Self {
    withSystemGenerator { random(in: range, using: &$0) }
  }
}

extension Bool {
  public static func random<T: RandomNumberGenerator>(using generator: inout T) -> Bool {
    (generator.next() as UInt64) & 0x2_0000 == 0
  }

  public static func random() -> Bool { withSystemGenerator { random(using: &$0) } }
}

extension Collection {
  public func randomElement<T: RandomNumberGenerator>(using generator: inout T) -> Element? {
    isEmpty ? nil : self[index(startIndex, offsetBy: Int.random(in: 0..<count, using: &generator))]
  }

  public func randomElement() -> Element? { withSystemGenerator { randomElement(using: &$0) } }
}

extension MutableCollection where Self: RandomAccessCollection {
  public mutating func shuffle<T: RandomNumberGenerator>(using generator: inout T) {
    var (position, remaining) = (startIndex, count)
    while remaining > 1 {
      swapAt(position, index(position, offsetBy: Int.random(in: 0..<remaining, using: &generator)))
      (position, remaining) = (index(after: position), remaining - 1)
    }
  }

  public mutating func shuffle() { withSystemGenerator { shuffle(using: &$0) } }
}

extension Sequence {
  public func shuffled<T: RandomNumberGenerator>(using generator: inout T) -> [Element] {
    var elements = Array(self)
    elements.shuffle(using: &generator)
    return elements
  }

  public func shuffled() -> [Element] { withSystemGenerator { shuffled(using: &$0) } }
}
