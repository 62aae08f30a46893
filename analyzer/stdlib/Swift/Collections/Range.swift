public protocol RangeExpression<Bound> {
  associatedtype Bound: Comparable
  func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound
  func contains(_ element: Bound) -> Bool
}

extension RangeExpression {
  public static func ~= (pattern: Self, value: Bound) -> Bool { pattern.contains(value) }
}

extension Comparable {
  @inline(__always) public static func ..< (minimum: Self, maximum: Self) -> Range<Self> {
    require(minimum <= maximum, "Range requires lowerBound <= upperBound")
    return Range(uncheckedBounds: (minimum, maximum))
  }

  public static func ... (minimum: Self, maximum: Self) -> ClosedRange<Self> {
    require(minimum <= maximum, "Range requires lowerBound <= upperBound")
    return ClosedRange(uncheckedBounds: (minimum, maximum))
  }
}

@frozen public struct Range<Bound: Comparable>: RangeExpression, Equatable {
  public let lowerBound: Bound
  public let upperBound: Bound

  @inline(__always)
  public init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { (lowerBound, upperBound) = bounds }

  public var isEmpty: Bool { lowerBound == upperBound }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element && element < upperBound }
  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound { self }

  public static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.lowerBound == rhs.lowerBound && lhs.upperBound == rhs.upperBound
  }

  public func overlaps(_ other: Range<Bound>) -> Bool {
    !isEmpty && !other.isEmpty && lowerBound < other.upperBound && other.lowerBound < upperBound
  }

  public func overlaps(_ other: ClosedRange<Bound>) -> Bool {
    !isEmpty && lowerBound <= other.upperBound && other.lowerBound < upperBound
  }

  public func clamped(to limits: Range<Bound>) -> Range<Bound> {
    clamp(lowerBound, limits.lowerBound, limits.upperBound)..<clamp(upperBound, limits.lowerBound, limits.upperBound)
  }
}

func clamp<T: Comparable>(_ value: T, _ lower: T, _ upper: T) -> T { min(max(lower, value), upper) }

extension Range: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Element = Bound
  public typealias Iterator = IndexingIterator<Self>
}

extension Range: Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Index = Bound
  public typealias Indices = Self
  public typealias SubSequence = Self

  public init(_ other: ClosedRange<Bound>) { self = other.lowerBound..<other.upperBound.advanced(by: 1) }

  public var startIndex: Bound { lowerBound }
  public var endIndex: Bound { upperBound }
  public var indices: Self { self }
  public subscript(position: Bound) -> Bound { position }
  public subscript(bounds: Range<Bound>) -> Self { bounds }
  public func _customContainsEquatableElement(_ element: Bound) -> Bool? { contains(element) }

  @_specialize(where Bound == Int)
  public func distance(from start: Bound, to end: Bound) -> Int { Int(truncatingIfNeeded: start.distance(to: end)) }

  @_specialize(where Bound == Int) @inline(__always)
  public func index(after i: Bound) -> Bound {
    require(contains(i), "Index out of bounds")
    return i.advanced(by: 1)
  }

  public func index(before i: Bound) -> Bound { index(i, offsetBy: -1) }

  public func index(_ i: Bound, offsetBy n: Int) -> Bound {
    let moved = i.advanced(by: Bound.Stride(n))
    require(lowerBound <= moved && moved <= upperBound, "Index out of bounds")
    return moved
  }
}

extension Range: Hashable where Bound: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(lowerBound)
    hasher.combine(upperBound)
  }
}

extension Range: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { describe(lowerBound) + "..<" + describe(upperBound) }
  public var debugDescription: String { "Range(" + debugDescribe(lowerBound) + "..<" + debugDescribe(upperBound) + ")" }
}

@frozen public struct PartialRangeUpTo<Bound: Comparable>: RangeExpression {
  public let upperBound: Bound

  public init(_ upperBound: Bound) { self.upperBound = upperBound }
  public func contains(_ element: Bound) -> Bool { element < upperBound }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    collection.startIndex..<upperBound
  }
}

@frozen public struct PartialRangeThrough<Bound: Comparable>: RangeExpression {
  public let upperBound: Bound

  public init(_ upperBound: Bound) { self.upperBound = upperBound }
  public func contains(_ element: Bound) -> Bool { element <= upperBound }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    collection.startIndex..<collection.index(after: upperBound)
  }
}

@frozen public struct PartialRangeFrom<Bound: Comparable>: RangeExpression {
  public let lowerBound: Bound

  public init(_ lowerBound: Bound) { self.lowerBound = lowerBound }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    lowerBound..<collection.endIndex
  }
}

extension PartialRangeFrom: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
  @frozen public struct Iterator: IteratorProtocol {
    var _current: Bound

    public mutating func next() -> Bound? {
      defer { _current = _current.advanced(by: 1) }
      return _current
    }
  }

  public __consuming func makeIterator() -> Iterator { Iterator(_current: lowerBound) }
}

@frozen public enum UnboundedRange_ {
  public static postfix func ... (_: UnboundedRange_) {}
}

extension Collection {
  public subscript<R: RangeExpression>(r: R) -> SubSequence where R.Bound == Index { self[r.relative(to: self)] }
  public subscript(x: (UnboundedRange_) -> Void) -> SubSequence { self[startIndex..<endIndex] }
}

extension MutableCollection {
  public subscript<R: RangeExpression>(r: R) -> SubSequence where R.Bound == Index {
    get { self[r.relative(to: self)] }
    set { self[r.relative(to: self)] = newValue }
  }

  public subscript(x: (UnboundedRange_) -> Void) -> SubSequence {
    get { self[startIndex..<endIndex] }
    set { self[startIndex..<endIndex] = newValue }
  }
}
