// The text of any value: from its own conformances if it has them, and otherwise from its mirror.

public func _typeName(_ type: Any.Type, qualified: Bool = true) -> String {
  String(fromHost: { hostTypeName($0, type, qualified) })
}

@inline(__always) func describe<T>(_ value: T) -> String { describe(any: value) }
@inline(__always) func debugDescribe<T>(_ value: T) -> String { debugDescribe(any: value) }

// Each asks the type for the conformance first, since a cast of the value would look inside an optional.

private func streamed(_ value: Any) -> String? {
  type(of: value) is TextOutputStreamable.Type ? (value as! TextOutputStreamable).written : nil
}

private func described(_ value: Any) -> String? {
  type(of: value) is CustomStringConvertible.Type ? (value as! CustomStringConvertible).description : nil
}

private func debugDescribed(_ value: Any) -> String? {
  type(of: value) is CustomDebugStringConvertible.Type ? (value as! CustomDebugStringConvertible).debugDescription : nil
}

@inline(never)
func describe(any value: Any) -> String {
  streamed(value) ?? (described(value) ?? (debugDescribed(value) ?? reflected(value, isDebug: false)))
}

func ownDebugDescription(_ value: Any) -> String? {
  if let text = debugDescribed(value) { return text }
  if let text = described(value) { return text }
  return streamed(value)
}

@inline(never)
func debugDescribe(any value: Any) -> String { ownDebugDescription(value) ?? reflected(value, isDebug: true) }

/// A debug description, which is also what a value inside another gets, names the module of each type.
private func reflected(_ value: Any, isDebug: Bool) -> String {
  let mirror = Mirror(reflecting: value)
  let name = _typeName(mirror.subjectType, qualified: isDebug)
  switch mirror.displayStyle {
  case .tuple?:
    return parenthesized(mirror.members)
  case .struct?:
    return name + parenthesized(mirror.members)
  case .enum?:
    let spelled = isDebug ? name + "." + caseName(of: value) : caseName(of: value)
    guard let payload = mirror.members.first?.value else { return spelled }
    return spelled
      + (reflect(payload).kind == .tuple ? debugDescribe(any: payload) : "(" + debugDescribe(any: payload) + ")")
  case .some:
    return _typeName(mirror.subjectType)
  case .none:
    if reflect(value).kind == .function { return "(Function)" }
    return reflect(value).kind == .metatype
      ? _typeName(value as! Any.Type, qualified: isDebug) : _typeName(mirror.subjectType)
  }
}

private func parenthesized(_ members: [Mirror.Child]) -> String {
  list(members, "(", ")") { member in
    // An element of a tuple that has no label is called `.0`.
    guard let label = member.label, !label.hasPrefix(".") else { return debugDescribe(any: member.value) }
    return label + ": " + debugDescribe(any: member.value)
  }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func list<S: Sequence>(_ elements: S, _ open: String, _ close: String, _ text: (S.Element) -> String) -> String
{
  var (result, separator) = (open, "")
  for element in elements {
    result += separator
    result += text(element)
    separator = ", "
  }
  result += close
  return result
}

@inline(never)
func describe<C: Collection>(elements: C) -> String { list(elements, "[", "]") { debugDescribe($0) } }

@inline(never)
func describe<C: Collection, Key, Value>(pairs: C) -> String where C.Element == (key: Key, value: Value) {
  pairs.isEmpty ? "[:]" : list(pairs, "[", "]") { debugDescribe($0.key) + ": " + debugDescribe($0.value) }
}
