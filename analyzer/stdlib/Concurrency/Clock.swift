// Enough of clocks to sleep for a duration. A run's own clock moves only while every task sleeps.

import Swift

public protocol DurationProtocol: AdditiveArithmetic, Comparable, Sendable {}

public protocol InstantProtocol<Duration>: Comparable, Hashable, Sendable {
  associatedtype Duration: DurationProtocol
  func advanced(by duration: Duration) -> Self
}

public protocol Clock<Duration>: Sendable {
  associatedtype Duration
  associatedtype Instant: InstantProtocol where Instant.Duration == Duration
  var now: Instant { get }
  func sleep(until deadline: Instant, tolerance: Instant.Duration?) async throws
}

/// A count of attoseconds, in 128 bits.
@frozen public struct Duration: DurationProtocol {
  public var _low: UInt64
  public var _high: Int64

  public init(_high: Int64, low: UInt64) { (self._high, _low) = (_high, low) }

  init(nanoseconds: Int64) {
    let product = nanoseconds.multipliedFullWidth(by: 1_000_000_000)
    self.init(_high: product.high, low: product.low)
  }

  var nanoseconds: Int64 {
    let divisor = Builtin.sext_Int64_Int128((1_000_000_000 as Int64)._value)
    return Int64(Builtin.trunc_Int128_Int64(Builtin.sdiv_Int128(Builtin.reinterpretCast(self), divisor)))
  }

  public static func seconds<T: BinaryInteger>(_ count: T) -> Self { milliseconds(Int64(count) * 1000) }
  public static func milliseconds<T: BinaryInteger>(_ count: T) -> Self { microseconds(Int64(count) * 1000) }
  public static func microseconds<T: BinaryInteger>(_ count: T) -> Self { nanoseconds(Int64(count) * 1000) }
  public static func nanoseconds<T: BinaryInteger>(_ count: T) -> Self { Self(nanoseconds: Int64(count)) }
  public static func seconds(_ count: Double) -> Self { Self(nanoseconds: Int64(count * 1e9)) }
  public static func milliseconds(_ count: Double) -> Self { Self(nanoseconds: Int64(count * 1e6)) }

  public static var zero: Self { Self(_high: 0, low: 0) }
  public static func + (one: Self, other: Self) -> Self { Self(nanoseconds: one.nanoseconds + other.nanoseconds) }
  public static func - (one: Self, other: Self) -> Self { Self(nanoseconds: one.nanoseconds - other.nanoseconds) }
  public static func == (one: Self, other: Self) -> Bool { one.nanoseconds == other.nanoseconds }
  public static func < (one: Self, other: Self) -> Bool { one.nanoseconds < other.nanoseconds }
}

extension Duration: CustomStringConvertible {
  public var description: String { (Double(nanoseconds) / 1e9).description + " seconds" }
}

public struct ContinuousClock: Clock {
  public struct Instant: InstantProtocol {
    let nanoseconds: Int64

    public func advanced(by duration: Duration) -> Self { Self(nanoseconds: nanoseconds + duration.nanoseconds) }
    public static func < (one: Self, other: Self) -> Bool { one.nanoseconds < other.nanoseconds }
  }

  public init() {}

  public var now: Instant { Instant(nanoseconds: Int64(nanosecondsSinceStart())) }

  public func sleep(until deadline: Instant, tolerance: Duration?) async throws {
    try await Task.sleep(nanoseconds: UInt64(max(deadline.nanoseconds - now.nanoseconds, 0)))
  }
}

extension Clock where Self == ContinuousClock {
  public static var continuous: ContinuousClock { ContinuousClock() }
}
