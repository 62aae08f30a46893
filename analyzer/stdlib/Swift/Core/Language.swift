// Declarations that the compiler looks up by name.

public typealias Void = ()
public typealias AnyObject = Builtin.AnyObject
public typealias AnyClass = AnyObject.Type
public typealias CChar = Int8

public typealias BooleanLiteralType = Bool
public typealias IntegerLiteralType = Int
public typealias FloatLiteralType = Double
public typealias UnicodeScalarType = String
public typealias ExtendedGraphemeClusterType = String
public typealias StringLiteralType = String
public typealias _MaxBuiltinFloatType = Builtin.FPIEEE64

@_marker public protocol Copyable {}
@_marker public protocol Escapable {}
@_marker public protocol BitwiseCopyable {}
@_marker public protocol Sendable {}

@frozen public enum Never: Error, Comparable, Hashable {
  public static func == (a: Never, b: Never) -> Bool {}
  public static func < (a: Never, b: Never) -> Bool {}
  public func hash(into hasher: inout Hasher) {}
}

// The type checker replaces each call of these three.

@_semantics("typechecker.type(of:)")
public func type<T, Metatype>(of value: T) -> Metatype { Builtin.unreachable() }

@_semantics("typechecker._openExistential(_:do:)")
public func _openExistential<Existential, Contained, Result>(
  _ existential: Existential, do body: (Contained) throws -> Result
) rethrows -> Result { Builtin.unreachable() }

@_semantics("typechecker.withoutActuallyEscaping(_:do:)")
public func withoutActuallyEscaping<Closure, Result>(
  _ closure: Closure, do body: (Closure) throws -> Result
) rethrows -> Result { Builtin.unreachable() }

@_transparent
public func unsafeBitCast<T, U>(_ x: T, to type: U.Type) -> U { Builtin.reinterpretCast(x) }

@inline(__always)
public func swap<T>(_ a: inout T, _ b: inout T) {
  let first: T = Builtin.take(Builtin.addressof(&a))
  Builtin.initialize(Builtin.take(Builtin.addressof(&b)) as T, Builtin.addressof(&a))
  Builtin.initialize(first, Builtin.addressof(&b))
}

public func withExtendedLifetime<T, Result>(_ x: T, _ body: () throws -> Result) rethrows -> Result {
  defer { Builtin.fixLifetime(x) }
  return try body()
}

public func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T) -> Bool { Bool(Builtin.isUnique(&object)) }
public func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T?) -> Bool { Bool(Builtin.isUnique(&object)) }

/// A program runs as on the newest system, so `#available` holds.
public func _stdlib_isOSVersionAtLeast(
  _ major: Builtin.Word, _ minor: Builtin.Word, _ patch: Builtin.Word
) -> Builtin.Int1 { true._value }

/// The optimizer needs this before it will make an `@_specialize`d function.
@_silgen_name("_swift_isClassOrObjCExistentialType")
public func _swift_isClassOrObjCExistentialType<T>(_ x: T.Type) -> Bool { x is AnyClass }
