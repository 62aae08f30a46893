public protocol Equatable {
  static func == (lhs: Self, rhs: Self) -> Bool
}

extension Equatable {
  @_transparent public static func != (lhs: Self, rhs: Self) -> Bool { !(lhs == rhs) }
}

@_transparent public func ~= <T: Equatable>(a: T, b: T) -> Bool { a == b }

public protocol Comparable: Equatable {
  static func < (lhs: Self, rhs: Self) -> Bool
  static func <= (lhs: Self, rhs: Self) -> Bool
  static func >= (lhs: Self, rhs: Self) -> Bool
  static func > (lhs: Self, rhs: Self) -> Bool
}

extension Comparable {
  public static func > (lhs: Self, rhs: Self) -> Bool { rhs < lhs }
  public static func <= (lhs: Self, rhs: Self) -> Bool { !(rhs < lhs) }
  public static func >= (lhs: Self, rhs: Self) -> Bool { !(lhs < rhs) }
}

// Of equal values, `min` gives the first and `max` the last.

public func min<T: Comparable>(_ x: T, _ y: T) -> T { y < x ? y : x }
public func max<T: Comparable>(_ x: T, _ y: T) -> T { y >= x ? y : x }
public func min<T: Comparable>(_ x: T, _ y: T, _ z: T, _ rest: T...) -> T { rest.reduce(min(min(x, y), z), min) }
public func max<T: Comparable>(_ x: T, _ y: T, _ z: T, _ rest: T...) -> T { rest.reduce(max(max(x, y), z), max) }

public func == <A: Equatable, B: Equatable>(lhs: (A, B), rhs: (A, B)) -> Bool { lhs.0 == rhs.0 && lhs.1 == rhs.1 }
public func != <A: Equatable, B: Equatable>(lhs: (A, B), rhs: (A, B)) -> Bool { !(lhs == rhs) }

public func < <A: Comparable, B: Comparable>(lhs: (A, B), rhs: (A, B)) -> Bool {
  lhs.0 == rhs.0 ? lhs.1 < rhs.1 : lhs.0 < rhs.0
}

public func <= <A: Comparable, B: Comparable>(lhs: (A, B), rhs: (A, B)) -> Bool {
  lhs.0 == rhs.0 ? lhs.1 <= rhs.1 : lhs.0 <= rhs.0
}

public func > <A: Comparable, B: Comparable>(lhs: (A, B), rhs: (A, B)) -> Bool {
  lhs.0 == rhs.0 ? lhs.1 > rhs.1 : lhs.0 > rhs.0
}

public func >= <A: Comparable, B: Comparable>(lhs: (A, B), rhs: (A, B)) -> Bool {
  lhs.0 == rhs.0 ? lhs.1 >= rhs.1 : lhs.0 >= rhs.0
}

public func == <A: Equatable, B: Equatable, C: Equatable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool {
  lhs.0 == rhs.0 && (lhs.1, lhs.2) == (rhs.1, rhs.2)
}

public func != <A: Equatable, B: Equatable, C: Equatable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool { !(lhs == rhs) }

public func < <A: Comparable, B: Comparable, C: Comparable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool {
  lhs.0 == rhs.0 ? (lhs.1, lhs.2) < (rhs.1, rhs.2) : lhs.0 < rhs.0
}

public func > <A: Comparable, B: Comparable, C: Comparable>(lhs: (A, B, C), rhs: (A, B, C)) -> Bool {
  lhs.0 == rhs.0 ? (lhs.1, lhs.2) > (rhs.1, rhs.2) : lhs.0 > rhs.0
}
