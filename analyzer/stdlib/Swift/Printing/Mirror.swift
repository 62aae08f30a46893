public protocol CustomReflectable {
  var customMirror: Mirror { get }
}

/// What the interpreter reads from a value's metadata. The order of the kinds is that of `Kind` in
/// analyzer/src/run/library/reflection.rs.
struct Reflection {
  enum Kind { case other, `struct`, `class`, `enum`, tuple, function, metatype }

  let kind: Kind
  let childCount: Int
  let superclass: Any.Type?
}

/// Where a stored property, an element of a tuple or a case's payload is.
struct Child {
  var address: UnsafeRawPointer? = nil
  var type: Any.Type? = nil
}

func reflect(_ value: Any, ancestor: Int = 0) -> Reflection { hostReflect(value, Any.self, ancestor) }

/// The label, and a copy of the value unless it is a case without a payload.
private func child(of value: Any, ancestor: Int, at index: Int) -> (label: String, value: Any?) {
  var child = Child()
  let label = String(fromHost: { hostChild($0, value, Any.self, ancestor, index, &child) })
  func load<T>(_: T.Type) -> Any { child.address!.load(as: T.self) }
  defer { Builtin.fixLifetime(value) }
  guard let type = child.type else { return (label, .none) }
  return (label, .some(_openExistential(type, do: load)))
}

func caseName(of value: Any) -> String { child(of: value, ancestor: 0, at: 0).label }

public struct Mirror {
  public typealias Child = (label: String?, value: Any)

  public enum DisplayStyle: Sendable {
    case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, set
  }

  public enum AncestorRepresentation {
    case generated, customized(() -> Mirror), suppressed
  }

  public let subjectType: Any.Type
  public let displayStyle: DisplayStyle?
  let members: [Child]
  private var inherited: (() -> Mirror)? = nil
  /// A program allocates room for a mirror, so it has the real one's 41 bytes.
  private let padding: UInt8 = 0

  public var children: AnyCollection<Child> { AnyCollection(_box: _AnyCollectionBox(members)) }
  public var superclassMirror: Mirror? { inherited?() }

  init(_ type: Any.Type, _ members: [Child], _ style: DisplayStyle?) {
    (subjectType, self.members, displayStyle) = (type, members, style)
  }

  @inline(never)
  init<S: Sequence>(elementsOf sequence: S, _ style: DisplayStyle) {
    self.init(S.self, sequence.map { (nil, $0) }, style)
  }

  public init<Subject>(
    _ subject: Subject, children: KeyValuePairs<String, Any>, displayStyle: DisplayStyle?,
    ancestorRepresentation: AncestorRepresentation
  ) {
    self.init(Subject.self, children.map { ($0.key, $0.value) }, displayStyle)
    if reflect(subject).superclass != nil { inherited = { unsupported("the superclass of a custom mirror") } }
  }

  public init(reflecting subject: Any) {
    let type = type(of: subject)
    if type is CustomReflectable.Type {
      self = (subject as! CustomReflectable).customMirror
    } else if type is Unreflectable.Type {
      unsupported("showing the fields of an index, a key path or a hasher")
    } else if isLeaf(type) {
      self.init(type, [], nil)
    } else {
      self.init(subject, as: type, ancestor: 0)
    }
  }

  private init(_ subject: Any, as type: Any.Type, ancestor: Int) {
    let reflection = reflect(subject, ancestor: ancestor)
    var members: [Child] = []
    for index in 0..<reflection.childCount {
      let (label, value) = child(of: subject, ancestor: ancestor, at: index)
      if let value { members.append((label, value)) }
    }
    let style: DisplayStyle? =
      switch reflection.kind {
      case .struct: .struct
      case .class: .class
      case .enum: .enum
      case .tuple: .tuple
      default: nil
      }
    self.init(type, members, style)
    if let superclass = reflection.superclass {
      inherited = { Mirror(subject, as: superclass, ancestor: ancestor + 1) }
    }
  }
}

/// The real library gives each of these a mirror without children.
private func isLeaf(_ type: Any.Type) -> Bool {
  type is any Numeric.Type || type is any StringProtocol.Type || type == Bool.self || type == Character.self
    || type == Unicode.Scalar.self
}

extension Mirror: CustomStringConvertible {
  public var description: String { "Mirror for " + _typeName(subjectType, qualified: false) }
}

/// A type whose stored properties are not those of the real library, so that showing them would mislead.
protocol Unreflectable {}

extension String.Index: Unreflectable {}
extension Set.Index: Unreflectable {}
extension Dictionary.Index: Unreflectable {}
extension AnyKeyPath: Unreflectable {}
extension Hasher: Unreflectable {}
