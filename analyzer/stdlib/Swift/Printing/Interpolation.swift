@frozen public struct DefaultStringInterpolation: StringInterpolationProtocol, Sendable {
  var _storage: String

  /// Guesses two bytes for each value, as the real one does: that decides whether the string is allocated.
  public init(literalCapacity: Int, interpolationCount: Int) {
    _storage = String(_StringGuts(_initialCapacity: literalCapacity + interpolationCount * 2))
  }

  public mutating func appendLiteral(_ literal: String) { write(literal) }

  public mutating func appendInterpolation<T: CustomStringConvertible & TextOutputStreamable>(_ value: T) {
    value.write(to: &self)
  }

  public mutating func appendInterpolation<T: TextOutputStreamable>(_ value: T) { value.write(to: &self) }
  public mutating func appendInterpolation<T: CustomStringConvertible>(_ value: T) { write(value.description) }
  public mutating func appendInterpolation<T>(_ value: T) { write(describe(value)) }
  public __consuming func make() -> String { _storage }
}

extension DefaultStringInterpolation: TextOutputStream, CustomStringConvertible {
  public mutating func write(_ string: String) { _storage.append(string) }
  public var description: String { _storage }
}

extension String {
  public init(stringInterpolation: DefaultStringInterpolation) { self = stringInterpolation.make() }
}
