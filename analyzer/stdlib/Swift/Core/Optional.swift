@frozen public enum Optional<Wrapped>: ExpressibleByNilLiteral {
  case none
  case some(Wrapped)

  @_transparent public init(nilLiteral: ()) { self = .none }

  public func map<U>(_ transform: (Wrapped) throws -> U) rethrows -> U? {
    guard let wrapped = self else { return .none }
    return .some(try transform(wrapped))
  }

  public func flatMap<U>(_ transform: (Wrapped) throws -> U?) rethrows -> U? {
    guard let wrapped = self else { return .none }
    return try transform(wrapped)
  }

  public var unsafelyUnwrapped: Wrapped { self! }
  public var _unsafelyUnwrappedUnchecked: Wrapped { self! }
}

extension Optional: Sendable where Wrapped: Sendable {}

@frozen public struct _OptionalNilComparisonType: ExpressibleByNilLiteral {
  @_transparent public init(nilLiteral: ()) {}
}

extension Optional {
  @_transparent public static func == (lhs: Wrapped?, rhs: _OptionalNilComparisonType) -> Bool {
    if case .none = lhs { true } else { false }
  }

  @_transparent public static func != (lhs: Wrapped?, rhs: _OptionalNilComparisonType) -> Bool { !(lhs == rhs) }
}

@_transparent public func ?? <T>(optional: T?, defaultValue: @autoclosure () throws -> T) rethrows -> T {
  if let optional { optional } else { try defaultValue() }
}

extension Optional: Equatable where Wrapped: Equatable {
  public static func == (lhs: Wrapped?, rhs: Wrapped?) -> Bool {
    switch (lhs, rhs) {
    case (.some(let left), .some(let right)): left == right
    case (.none, .none): true
    default: false
    }
  }
}

extension Optional: Hashable where Wrapped: Hashable {
  public func hash(into hasher: inout Hasher) {
    guard let wrapped = self else { return false.hash(into: &hasher) }
    true.hash(into: &hasher)
    wrapped.hash(into: &hasher)
  }
}

extension Optional: CustomDebugStringConvertible {
  public var debugDescription: String {
    guard let wrapped = self else { return "nil" }
    return "Optional(" + debugDescribe(wrapped) + ")"
  }
}

extension Optional: CustomReflectable {
  public var customMirror: Mirror {
    guard let wrapped = self else { return Mirror(Self.self, [], .optional) }
    return Mirror(Self.self, [("some", wrapped)], .optional)
  }
}
