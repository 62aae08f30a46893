public protocol Hashable: Equatable {
  var hashValue: Int { get }
  func hash(into hasher: inout Hasher)
  func _rawHashValue(seed: Int) -> Int
}

extension Hashable {
  public func _rawHashValue(seed: Int) -> Int { Hasher.hash(self, seed: seed) }
}

public func _hashValue<H: Hashable>(for value: H) -> Int { value._rawHashValue(seed: 0) }

/// SipHash-1-3 with no random key, as under SWIFT_DETERMINISTIC_HASHING=1.
@frozen public struct Hasher {
  /// The bytes of an unfinished word, and in the top byte the count of all bytes.
  private var tail: UInt64 = 0
  private var v0: UInt64 = 0x736F_6D65_7073_6575
  private var v1: UInt64 = 0x646F_7261_6E64_6F6D
  private var v2: UInt64 = 0x6C79_6765_6E65_7261
  private var v3: UInt64 = 0x7465_6462_7974_6573
  private var reserved: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)

  public init() {}

  public init(_seed seed: Int) {
    v0 ^= UInt64(seed._value)
    v2 ^= UInt64(seed._value)
  }

  @inline(never)
  private mutating func round() {
    func mix(_ a: inout UInt64, _ b: inout UInt64, _ bits: UInt64) {
      a = a &+ b
      b = rotate(b, bits) ^ a
    }

    func rotate(_ x: UInt64, _ bits: UInt64) -> UInt64 { x &<< bits | x &>> (64 - bits) }
    mix(&v0, &v1, 13)
    mix(&v2, &v3, 16)
    v0 = rotate(v0, 32)
    mix(&v0, &v3, 21)
    mix(&v2, &v1, 17)
    v2 = rotate(v2, 32)
  }

  private mutating func compress(_ word: UInt64) {
    v3 ^= word
    round()
    v0 ^= word
  }

  /// Adds the low `count` bytes of `value`, whose other bytes are zero.
  @inline(never)
  public mutating func _combine(bytes value: UInt64, count: Int) {
    let (total, added) = (tail &>> 56, UInt64(count._value))
    let held = total & 7
    var word = tail & 0x00FF_FFFF_FFFF_FFFF | value &<< (held &* 8)
    if held &+ added >= 8 {
      compress(word)
      word = held == 0 ? 0 : value &>> (64 &- held &* 8)
    }
    tail = word | (total &+ added) &<< 56
  }

  public mutating func _combine(_ value: UInt) { _combine(bytes: UInt64(value._value), count: 8) }
  public mutating func _combine(_ value: UInt64) { _combine(bytes: value, count: 8) }
  public mutating func _combine(_ value: UInt32) { _combine(bytes: UInt64(truncatingIfNeeded: value), count: 4) }
  public mutating func _combine(_ value: UInt16) { _combine(bytes: UInt64(truncatingIfNeeded: value), count: 2) }
  public mutating func _combine(_ value: UInt8) { _combine(bytes: UInt64(truncatingIfNeeded: value), count: 1) }
  public mutating func combine<H: Hashable>(_ value: H) { value.hash(into: &self) }

  public mutating func combine(bytes: UnsafeRawBufferPointer) {
    for byte in bytes { _combine(byte) }
  }

  @inline(never)
  public mutating func _finalize() -> Int {
    compress(tail)
    v2 ^= 0xFF
    for _ in 0..<3 { round() }
    return Int((v0 ^ v1 ^ v2 ^ v3)._value)
  }

  public __consuming func finalize() -> Int {
    var hasher = self
    return hasher._finalize()
  }

  @inline(never)
  public static func _hash(seed: Int, bytes value: UInt64, count: Int) -> Int {
    var hasher = Hasher(_seed: seed)
    hasher._combine(bytes: value, count: count)
    return hasher._finalize()
  }

  public static func _hash(seed: Int, _ value: UInt64) -> Int { _hash(seed: seed, bytes: value, count: 8) }
  public static func _hash(seed: Int, _ value: UInt) -> Int { _hash(seed: seed, UInt64(value._value)) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  static func hash<H: Hashable>(_ value: H, seed: Int) -> Int {
    var hasher = Hasher(_seed: seed)
    value.hash(into: &hasher)
    return hasher._finalize()
  }
}
