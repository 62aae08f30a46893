@frozen public struct Bool: Sendable, _ExpressibleByBuiltinBooleanLiteral, ExpressibleByBooleanLiteral {
  public var _value: Builtin.Int1

  @_transparent public init(_ value: Builtin.Int1) { _value = value }
  @_transparent public init(_builtinBooleanLiteral value: Builtin.Int1) { _value = value }
  @_transparent public init(booleanLiteral value: Bool) { self = value }

  @_transparent public static prefix func ! (a: Bool) -> Bool { Bool(Builtin.xor_Int1(a._value, true._value)) }

  @_transparent
  public static func && (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool { lhs ? try rhs() : false }

  @_transparent
  public static func || (lhs: Bool, rhs: @autoclosure () throws -> Bool) rethrows -> Bool { lhs ? true : try rhs() }

  public mutating func toggle() { self = !self }
}

extension Bool: Hashable {
  @_transparent
  public static func == (lhs: Bool, rhs: Bool) -> Bool { Bool(Builtin.cmp_eq_Int1(lhs._value, rhs._value)) }

  public func hash(into hasher: inout Hasher) { hasher._combine((self ? 1 : 0) as UInt8) }
}

extension Bool: LosslessStringConvertible {
  public var description: String { self ? "true" : "false" }

  public init?(_ description: String) {
    guard description == "true" || description == "false" else { return nil }
    self = description == "true"
  }
}
