public protocol TextOutputStream {
  mutating func write(_ string: String)
}

public protocol TextOutputStreamable {
  func write<Target: TextOutputStream>(to target: inout Target)
}

public protocol CustomStringConvertible {
  var description: String { get }
}

public protocol LosslessStringConvertible: CustomStringConvertible {
  init?(_ description: String)
}

public protocol CustomDebugStringConvertible {
  var debugDescription: String { get }
}

struct StandardOutput: TextOutputStream {
  func write(_ string: String) { string._guts.withBytes { hostPrint($0) } }
}

/// Each item is written before the next is described, since a `description` can print too.
@inline(never)
private func write(
  _ items: [Any], _ separator: String, _ terminator: String, as text: (Any) -> String, to output: (String) -> Void
) {
  for offset in 0..<items.count {
    output(offset == 0 ? "" : separator)
    output(text(items[offset]))
  }
  output(terminator)
}

public func print(_ items: Any..., separator: String = " ", terminator: String = "\n") {
  write(items, separator, terminator, as: describe(any:), to: StandardOutput().write)
}

public func debugPrint(_ items: Any..., separator: String, terminator: String) {
  write(items, separator, terminator, as: debugDescribe(any:), to: StandardOutput().write)
}

public func print<Target: TextOutputStream>(
  _ items: Any..., separator: String, terminator: String, to output: inout Target
) {
  write(items, separator, terminator, as: describe(any:)) { output.write($0) }
}

public func _print_unlocked<T, Target: TextOutputStream>(_ value: T, _ target: inout Target) {
  target.write(describe(value))
}
public func _debugPrint_unlocked<T, Target: TextOutputStream>(_ value: T, _ target: inout Target) {
  target.write(debugDescribe(value))
}

/// A run has no input.
public func readLine(strippingNewline: Bool) -> String? { nil }

extension String {
  public init<Subject>(describing instance: Subject) { self = describe(instance) }
  public init<Subject: CustomStringConvertible>(describing instance: Subject) { self = instance.description }
  public init<Subject: TextOutputStreamable>(describing instance: Subject) { self = instance.written }

  public init<Subject: CustomStringConvertible & TextOutputStreamable>(describing instance: Subject) {
    self = instance.description
  }

  public init<Subject>(reflecting subject: Subject) { self = debugDescribe(subject) }
}

extension TextOutputStreamable {
  var written: String {
    var text = String()
    write(to: &text)
    return text
  }
}
