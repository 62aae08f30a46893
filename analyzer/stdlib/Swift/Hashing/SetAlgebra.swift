public protocol SetAlgebra<Element>: Equatable, ExpressibleByArrayLiteral {
  associatedtype Element
  init()
  init<S: Sequence>(_ sequence: __owned S) where S.Element == Element
  var isEmpty: Bool { get }
  func contains(_ member: Element) -> Bool
  __consuming func union(_ other: __owned Self) -> Self
  __consuming func intersection(_ other: Self) -> Self
  __consuming func symmetricDifference(_ other: __owned Self) -> Self
  __consuming func subtracting(_ other: Self) -> Self
  mutating func insert(_ newMember: __owned Element) -> (inserted: Bool, memberAfterInsert: Element)
  mutating func remove(_ member: Element) -> Element?
  mutating func update(with newMember: __owned Element) -> Element?
  mutating func formUnion(_ other: __owned Self)
  mutating func formIntersection(_ other: Self)
  mutating func formSymmetricDifference(_ other: __owned Self)
  mutating func subtract(_ other: Self)
  func isSubset(of other: Self) -> Bool
  func isSuperset(of other: Self) -> Bool
  func isDisjoint(with other: Self) -> Bool
}

extension SetAlgebra {
  public init<S: Sequence>(_ sequence: __owned S) where S.Element == Element {
    self.init()
    for member in sequence { _ = insert(member) }
  }

  public var isEmpty: Bool { self == Self() }
  public func subtracting(_ other: Self) -> Self { symmetricDifference(intersection(other)) }
  public mutating func subtract(_ other: Self) { formSymmetricDifference(intersection(other)) }
  public func isSubset(of other: Self) -> Bool { intersection(other) == self }
  public func isSuperset(of other: Self) -> Bool { other.isSubset(of: self) }
  public func isStrictSubset(of other: Self) -> Bool { self != other && isSubset(of: other) }
  public func isStrictSuperset(of other: Self) -> Bool { other.isStrictSubset(of: self) }
  public func isDisjoint(with other: Self) -> Bool { intersection(other).isEmpty }
}

extension SetAlgebra where ArrayLiteralElement == Element {
  public init(arrayLiteral: Element...) { self.init(arrayLiteral) }
}

public protocol OptionSet: RawRepresentable, SetAlgebra {
  associatedtype Element = Self
  init(rawValue: RawValue)
}

extension OptionSet {
  private func with(_ change: (inout Self) -> Void) -> Self {
    var changed = self
    change(&changed)
    return changed
  }

  public func union(_ other: Self) -> Self { with { $0.formUnion(other) } }
  public func intersection(_ other: Self) -> Self { with { $0.formIntersection(other) } }
  public func symmetricDifference(_ other: Self) -> Self { with { $0.formSymmetricDifference(other) } }
}

extension OptionSet where Element == Self {
  public func contains(_ member: Self) -> Bool { isSuperset(of: member) }

  private func common(with other: Self) -> Self? { isDisjoint(with: other) ? nil : intersection(other) }

  public mutating func insert(_ newMember: Element) -> (inserted: Bool, memberAfterInsert: Element) {
    defer { formUnion(newMember) }
    return (!contains(newMember), newMember)
  }

  public mutating func remove(_ member: Element) -> Element? {
    defer { subtract(member) }
    return common(with: member)
  }

  public mutating func update(with newMember: Element) -> Element? {
    defer { formUnion(newMember) }
    return common(with: newMember)
  }
}

extension OptionSet where RawValue: FixedWidthInteger {
  public init() { self.init(rawValue: 0) }
  public mutating func formUnion(_ other: Self) { self = Self(rawValue: rawValue | other.rawValue) }
  public mutating func formIntersection(_ other: Self) { self = Self(rawValue: rawValue & other.rawValue) }
  public mutating func formSymmetricDifference(_ other: Self) { self = Self(rawValue: rawValue ^ other.rawValue) }
}
