// What the compiler derives for an enum, and what it calls for a `switch`.

public protocol RawRepresentable<RawValue> {
  associatedtype RawValue
  init?(rawValue: RawValue)
  var rawValue: RawValue { get }
}

public func == <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue == rhs.rawValue
}

public func != <T: RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue != rhs.rawValue
}

public func != <T: Equatable & RawRepresentable>(lhs: T, rhs: T) -> Bool where T.RawValue: Equatable {
  lhs.rawValue != rhs.rawValue
}

extension RawRepresentable where Self: Hashable, RawValue: Hashable {
  public var hashValue: Int { _hashValue(for: self) }
  public func hash(into hasher: inout Hasher) { rawValue.hash(into: &hasher) }
  public func _rawHashValue(seed: Int) -> Int { Hasher.hash(self, seed: seed) }
}

public protocol CaseIterable {
  associatedtype AllCases: Collection = [Self] where AllCases.Element == Self
  static var allCases: AllCases { get }
}

public func _findStringSwitchCase(cases: [StaticString], string: String) -> Int {
  cases.firstIndex { $0.description == string } ?? -1
}

@frozen public struct _OpaqueStringSwitchCache {
  var a: Builtin.Word
  var b: Builtin.Word
}

public func _findStringSwitchCaseWithCache(
  cases: [StaticString], string: String, cache: inout _OpaqueStringSwitchCache
) -> Int { _findStringSwitchCase(cases: cases, string: string) }

public func _diagnoseUnexpectedEnumCase<SwitchedValue>(type: SwitchedValue.Type) -> Never {
  fail(with: "unexpected enum case while switching on value of type '" + _typeName(type, qualified: false) + "'")
}

public func _diagnoseUnexpectedEnumCaseValue<SwitchedValue, RawValue>(
  type: SwitchedValue.Type, rawValue: RawValue
) -> Never {
  fail(with: "unexpected enum case '" + _typeName(type, qualified: false) + "(rawValue: " + describe(rawValue) + ")'")
}
