@frozen public struct ObjectIdentifier: Sendable, Hashable, Comparable, CustomDebugStringConvertible {
  let _value: Builtin.RawPointer

  public init(_ x: AnyObject) { _value = Builtin.bridgeToRawPointer(x) }
  public init(_ x: Any.Type) { _value = unsafeBitCast(x, to: Builtin.RawPointer.self) }

  var address: Int { UnsafeRawPointer(_value).address }

  public static func == (x: Self, y: Self) -> Bool { x.address == y.address }
  public static func < (lhs: Self, rhs: Self) -> Bool { lhs.address < rhs.address }
  public func hash(into hasher: inout Hasher) { address.hash(into: &hasher) }
  public var debugDescription: String { "ObjectIdentifier(" + _rawPointerToString(_value) + ")" }
}

extension Int {
  public init(bitPattern objectID: ObjectIdentifier) { self = objectID.address }
}

extension UInt {
  public init(bitPattern objectID: ObjectIdentifier) { self = objectID.address._lowWord }
}

public func === (lhs: AnyObject?, rhs: AnyObject?) -> Bool {
  unsafeBitCast(lhs, to: Int.self) == unsafeBitCast(rhs, to: Int.self)
}

public func !== (lhs: AnyObject?, rhs: AnyObject?) -> Bool { !(lhs === rhs) }

public func == (t0: Any.Type?, t1: Any.Type?) -> Bool {
  unsafeBitCast(t0, to: Int.self) == unsafeBitCast(t1, to: Int.self)
}

public func != (t0: Any.Type?, t1: Any.Type?) -> Bool { !(t0 == t1) }

public protocol Identifiable<ID> {
  associatedtype ID: Hashable
  var id: ID { get }
}

extension Identifiable where Self: AnyObject {
  public var id: ObjectIdentifier { ObjectIdentifier(self) }
}
