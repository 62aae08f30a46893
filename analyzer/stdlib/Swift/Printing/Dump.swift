/// Writes a value as a tree, a line for each child of its mirror.
private struct Dump {
  var remainingItems: Int
  /// Each object is numbered, and its children are shown only the first time.
  var seen: [Int] = []

  func line(_ indent: Int, _ text: String) { print(String(repeating: " " as String, count: indent) + text) }

  mutating func value(_ value: Any, name: String?, indent: Int, depth: Int) {
    if remainingItems <= 0 { return }
    remainingItems -= 1
    let mirror = Mirror(reflecting: value)
    var text = (name.map { $0 + ": " } ?? "") + summary(of: value, mirror)
    if let object = identity(of: value) {
      let earlier = seen.firstIndex(of: object)
      text += " #" + (earlier ?? seen.count).description
      if earlier != nil { return line(indent, bullet(mirror, depth) + text) }
      seen.append(object)
    }
    line(indent, bullet(mirror, depth) + text)
    children(of: mirror, indent: indent + 2, depth: depth - 1)
  }

  mutating func children(of mirror: Mirror, indent: Int, depth: Int) {
    if depth < 0 { return }
    if let inherited = mirror.superclassMirror, remainingItems > 0 {
      remainingItems -= 1
      line(indent, bullet(inherited, depth) + "super: " + _typeName(inherited.subjectType))
      children(of: inherited, indent: indent + 2, depth: depth - 1)
    }
    for child in mirror.members {
      if remainingItems <= 0 { unsupported("a dump that leaves out children") }
      value(child.value, name: child.label, indent: indent, depth: depth)
    }
  }

  func bullet(_ mirror: Mirror, _ depth: Int) -> String { mirror.members.isEmpty ? "- " : depth <= 0 ? "▹ " : "▿ " }

  func identity(of value: Any) -> Int? {
    switch reflect(value).kind {
    case .class: ObjectIdentifier(value as! AnyObject).address
    case .metatype: ObjectIdentifier(value as! Any.Type).address
    default: nil
    }
  }

  func summary(of value: Any, _ mirror: Mirror) -> String {
    func count(_ noun: String) -> String {
      mirror.members.count.description + " " + noun + (mirror.members.count == 1 ? "" : "s")
    }
    switch mirror.displayStyle {
    case .tuple?: return "(" + count("element") + ")"
    case .collection?: return count("element")
    case .dictionary?: return count("key/value pair")
    case .set?: return count("member")
    case .struct?, .class?: return ownDebugDescription(value) ?? _typeName(mirror.subjectType)
    case .enum?: return ownDebugDescription(value) ?? _typeName(mirror.subjectType) + "." + caseName(of: value)
    default: return debugDescribe(any: value)
    }
  }
}

@discardableResult
public func dump<T>(_ value: T, name: String?, indent: Int, maxDepth: Int, maxItems: Int) -> T {
  var dump = Dump(remainingItems: maxItems)
  dump.value(value, name: name, indent: indent, depth: maxDepth)
  return value
}
