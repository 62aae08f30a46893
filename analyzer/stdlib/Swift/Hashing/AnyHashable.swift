public protocol _AnyHashableBox {
  var base: Any { get }
  /// What is compared and hashed: numbers of different types are equal if their values are.
  var key: any Hashable { get }
}

private struct Box<Base: Hashable>: _AnyHashableBox {
  let value: Base

  var base: Any { value }

  var key: any Hashable {
    if let number = value as? any BinaryFloatingPoint { return Int(exactly: number) ?? Double(number) as any Hashable }
    if let number = value as? any BinaryInteger, let small = Int(exactly: number) { return small }
    return value
  }
}

@frozen public struct AnyHashable: Hashable, CustomStringConvertible, CustomDebugStringConvertible {
  var _box: any _AnyHashableBox

  public init<H: Hashable>(_ base: H) {
    _box = H.self == AnyHashable.self ? unsafeBitCast(base, to: AnyHashable.self)._box : Box(value: base)
  }

  public var base: Any { _box.base }
  public var description: String { describe(base) }
  public var debugDescription: String { "AnyHashable(" + debugDescribe(base) + ")" }
  public func hash(into hasher: inout Hasher) { _box.key.hash(into: &hasher) }
  public func _rawHashValue(seed: Int) -> Int { Hasher.hash(self, seed: seed) }

  public static func == (lhs: AnyHashable, rhs: AnyHashable) -> Bool {
    func equals<Key: Hashable>(_ key: Key) -> Bool { rhs._box.key as? Key == key }
    return equals(lhs._box.key)
  }
}

public func _convertToAnyHashable<H: Hashable>(_ value: H) -> AnyHashable { AnyHashable(value) }
