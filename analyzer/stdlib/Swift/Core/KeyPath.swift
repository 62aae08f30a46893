// Key paths. Their layout is private to the library; only the patterns that the compiler emits are fixed.

/// One step of a key path, from a value of the previous step's type.
struct KeyPathComponent {
  enum Access {
    case structField(offset: Int)
    case classField(offset: Int)
    case computed(Accessors)
    case chain, wrap, force
  }

  struct Accessors {
    let getter: UnsafeRawPointer
    let setter: UnsafeRawPointer?
    let isMutating: Bool
    /// A subscript's indices and the generic arguments, as the accessors expect them.
    let arguments: UnsafeRawPointer?
    let size: Int
  }

  let access: Access
  let type: Any.Type
}

// Both are in Support.s: Swift cannot spell the accessors' calling convention.
@_silgen_name("call_getter")
func callGetter<Base, Value>(_ base: Base, _ arguments: UnsafeRawPointer?, _ size: Int, _: UnsafeRawPointer) -> Value
@_silgen_name("call_setter")
func callSetter<Base, Value>(
  _ value: Value, _ base: inout Base, _ arguments: UnsafeRawPointer?, _ size: Int, _: UnsafeRawPointer)

private func field<Base, Value>(of base: inout Base, _ access: KeyPathComponent.Access) -> UnsafeMutablePointer<Value>?
{
  switch access {
  case .structField(let offset): UnsafeMutablePointer((UnsafeRawPointer(Builtin.addressof(&base)) + offset)._rawValue)
  case .classField(let offset):
    UnsafeMutablePointer((unsafeBitCast(base, to: UnsafeRawPointer.self) + offset)._rawValue)
  default: nil
  }
}

private func read<Base, Value>(_ access: KeyPathComponent.Access, from base: inout Base) -> Value? {
  if let field: UnsafeMutablePointer<Value> = field(of: &base, access) { return field.pointee }
  switch access {
  case .computed(let accessors):
    return callGetter(base, accessors.arguments, accessors.size, accessors.getter) as Value
  case .wrap: return unsafeBitCast(Base?.some(base), to: Value.self)
  case .force: return unsafeBitCast(base, to: Value?.self)!
  default: return unsafeBitCast(base, to: Value?.self)
  }
}

/// The value at the end of `path`, or nothing if an optional chain ends early.
private func project<Base, Leaf>(_ base: Base, along path: ArraySlice<KeyPathComponent>) -> Leaf? {
  guard let component = path.first else { return unsafeBitCast(base, to: Leaf.self) }

  func step<Value>(_: Value.Type) -> Leaf? {
    var base = base
    guard let value: Value = read(component.access, from: &base) else { return nil }
    return project(value, along: path.dropFirst())
  }
  return _openExistential(component.type, do: step)
}

private func assign<Base, Leaf>(_ leaf: Leaf, to base: inout Base, along path: ArraySlice<KeyPathComponent>) {
  guard let component = path.first else { return base = unsafeBitCast(leaf, to: Base.self) }

  func step<Value>(_: Value.Type) {
    if let field: UnsafeMutablePointer<Value> = field(of: &base, component.access) {
      return assign(leaf, to: &field.pointee, along: path.dropFirst())
    }
    var value: Value = path.count == 1 ? unsafeBitCast(leaf, to: Value.self) : read(component.access, from: &base)!
    if path.count > 1 { assign(leaf, to: &value, along: path.dropFirst()) }
    // A step that only leads to an object is not written back.
    if path.dropFirst().contains(where: { $0.writesThroughReference }) { return }
    if case .computed(let accessors) = component.access {
      callSetter(value, &base, accessors.arguments, accessors.size, accessors.setter!)
    } else {
      base = unsafeBitCast(Value?.some(value), to: Base.self)
    }
  }
  _openExistential(component.type, do: step)
}

extension KeyPathComponent {
  var writesThroughReference: Bool {
    switch access {
    case .classField: true
    case .computed(let accessors): accessors.setter != nil && !accessors.isMutating
    default: false
    }
  }
}

public class AnyKeyPath {
  final let components: [KeyPathComponent]

  init(_ components: [KeyPathComponent]) { self.components = components }

  func value<Root>(of root: Root) -> Any? { nil }
}

extension AnyKeyPath: Hashable {
  /// The offset of each stored property. Two literals of one computed property can have different accessors.
  private var offsets: [Int] {
    components.map { component in
      switch component.access {
      case .structField(let offset), .classField(let offset): offset
      default: unsupported("comparing key paths that are not to stored properties")
      }
    }
  }

  public static func == (a: AnyKeyPath, b: AnyKeyPath) -> Bool {
    a === b || type(of: a) == type(of: b) && a.offsets == b.offsets
  }

  public final func hash(into hasher: inout Hasher) { hasher.combine(components.count) }
}

public class PartialKeyPath<Root>: AnyKeyPath {}

public class KeyPath<Root, Value>: PartialKeyPath<Root> {
  override func value<Given>(of root: Given) -> Any? {
    (root as? Root).map { _getAtKeyPath(root: $0, keyPath: self) as Any }
  }
}

public class WritableKeyPath<Root, Value>: KeyPath<Root, Value> {}
public class ReferenceWritableKeyPath<Root, Value>: WritableKeyPath<Root, Value> {}

@_silgen_name("swift_getAtKeyPath")
public func _getAtKeyPath<Root, Value>(root: Root, keyPath: KeyPath<Root, Value>) -> Value {
  if let value: Value = project(root, along: keyPath.components[...]) { return value }
  return (Value.self as! ExpressibleByNilLiteral.Type).init(nilLiteral: ()) as! Value
}

@_silgen_name("swift_getAtPartialKeyPath")
public func _getAtPartialKeyPath<Root>(root: Root, keyPath: PartialKeyPath<Root>) -> Any { keyPath.value(of: root)! }

@_silgen_name("swift_getAtAnyKeyPath")
public func _getAtAnyKeyPath<Root>(root: Root, keyPath: AnyKeyPath) -> Any? { keyPath.value(of: root) }

@_silgen_name("swift_setAtWritableKeyPath")
public func _setAtWritableKeyPath<Root, Value>(
  root: inout Root, keyPath: WritableKeyPath<Root, Value>, value: __owned Value
) { assign(value, to: &root, along: keyPath.components[...]) }

@_silgen_name("swift_setAtReferenceWritableKeyPath")
public func _setAtReferenceWritableKeyPath<Root, Value>(
  root: Root, keyPath: ReferenceWritableKeyPath<Root, Value>, value: __owned Value
) {
  var root = root
  assign(value, to: &root, along: keyPath.components[...])
}

/// A value taken out through a key path while the program reads or changes it in place. Support.s makes the
/// coroutines `swift_readAtKeyPath` and `swift_modifyAt…KeyPath` of the functions below.
final class KeyPathLoan {
  let end: () -> Void

  init(end: @escaping () -> Void) { self.end = end }

  static func lend<Value>(_ value: Value, then finish: @escaping (Value) -> Void) -> (KeyPathLoan, UnsafeRawPointer) {
    let place = UnsafeMutablePointer<Value>.allocate(capacity: 1)
    place.initialize(to: value)
    let loan = KeyPathLoan {
      finish(place.move())
      place.deallocate()
    }
    return (loan, UnsafeRawPointer(place._rawValue))
  }
}

@_silgen_name("begin_read") @usableFromInline
func beginRead<Root, Value>(_ root: Root, _ keyPath: KeyPath<Root, Value>) -> (AnyObject, UnsafeRawPointer) {
  KeyPathLoan.lend(_getAtKeyPath(root: root, keyPath: keyPath)) { _ in }
}

@_silgen_name("begin_modify") @usableFromInline
func beginModify<Root, Value>(
  _ root: UnsafeMutablePointer<Root>, _ keyPath: WritableKeyPath<Root, Value>
) -> (AnyObject, UnsafeRawPointer) {
  KeyPathLoan.lend(_getAtKeyPath(root: root.pointee, keyPath: keyPath)) {
    _setAtWritableKeyPath(root: &root.pointee, keyPath: keyPath, value: $0)
  }
}

@_silgen_name("end_loan") @usableFromInline
func endLoan(_ loan: __owned AnyObject) { unsafeBitCast(loan, to: KeyPathLoan.self).end() }
