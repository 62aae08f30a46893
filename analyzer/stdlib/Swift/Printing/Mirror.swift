public protocol CustomReflectable {
  var customMirror: Mirror { get }
}

/// What the interpreter reads from a value's metadata. The order of the kinds is that of `Kind` in
/// analyzer/src/run/library/reflection.rs.
struct Reflection {
  enum Kind { case other, `struct`, `class`, `enum`, tuple, function, metatype }

  let kind: Kind
  let childCount: Int
}

/// Where a stored property, an element of a tuple or a case's payload is.
struct Child {
  var address: UnsafeRawPointer? = nil
  var type: Any.Type? = nil
}

func reflect(_ value: Any) -> Reflection {
  withUnsafePointer(to: value) { hostReflect(UnsafeRawPointer($0._rawValue), Any.self) }
}

/// The label, and a copy of the value unless it is a case without a payload.
private func child(of value: Any, at index: Int) -> (label: String, value: Any?) {
  withUnsafePointer(to: value) { address in
    var child = Child()
    let label = String(fromHost: { hostChild($0, UnsafeRawPointer(address._rawValue), Any.self, index, &child) })
    func load<T>(_: T.Type) -> Any { child.address!.load(as: T.self) }
    guard let type = child.type else { return (label, .none) }
    return (label, .some(_openExistential(type, do: load)))
  }
}

func caseName(of value: Any) -> String { child(of: value, at: 0).label }

public struct Mirror {
  public typealias Child = (label: String?, value: Any)

  public enum DisplayStyle: Sendable {
    case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, set
  }

  public let subjectType: Any.Type
  public let displayStyle: DisplayStyle?
  let members: [Child]

  public var children: AnyCollection<Child> { AnyCollection(_box: _AnyCollectionBox(members)) }

  init(_ type: Any.Type, _ members: [Child], _ style: DisplayStyle?) { (subjectType, self.members, displayStyle) = (type, members, style) }

  @inline(never)
  init<S: Sequence>(elementsOf sequence: S, _ style: DisplayStyle) { self.init(S.self, sequence.map { (nil, $0) }, style) }

  public init(reflecting subject: Any) {
    if type(of: subject) is CustomReflectable.Type { self = (subject as! CustomReflectable).customMirror; return }
    if isLeaf(type(of: subject)) { self.init(type(of: subject), [], nil); return }
    let reflection = reflect(subject)
    var members: [Child] = []
    for index in 0..<reflection.childCount {
      let (label, value) = child(of: subject, at: index)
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
    self.init(type(of: subject), members, style)
  }
}

/// The real library gives each of these a mirror without children.
private func isLeaf(_ type: Any.Type) -> Bool {
  type is any Numeric.Type || type is any StringProtocol.Type || type == Bool.self || type == Character.self || type == Unicode.Scalar.self
}

extension Mirror: CustomStringConvertible {
  public var description: String { "Mirror for " + _typeName(subjectType, qualified: false) }
}
