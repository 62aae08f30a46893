@frozen public struct ClosedRange<Bound: Comparable>: RangeExpression, Equatable {
  public let lowerBound: Bound
  public let upperBound: Bound

  public init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { (lowerBound, upperBound) = bounds }

  public var isEmpty: Bool { false }
  public func contains(_ element: Bound) -> Bool { lowerBound <= element && element <= upperBound }

  public func overlaps(_ other: ClosedRange<Bound>) -> Bool {
    lowerBound <= other.upperBound && other.lowerBound <= upperBound
  }

  public func overlaps(_ other: Range<Bound>) -> Bool { other.overlaps(self) }

  public static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.lowerBound == rhs.lowerBound && lhs.upperBound == rhs.upperBound
  }

  public func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
    lowerBound..<collection.index(after: upperBound)
  }

  public func clamped(to limits: ClosedRange<Bound>) -> ClosedRange<Bound> {
    clamp(lowerBound, limits.lowerBound, limits.upperBound)...clamp(upperBound, limits.lowerBound, limits.upperBound)
  }
}

extension ClosedRange: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias Element = Bound
  public typealias Iterator = IndexingIterator<Self>

  @frozen public enum Index {
    case pastEnd
    case inRange(Bound)
  }
}

extension ClosedRange.Index: Comparable {
  public static func == (lhs: Self, rhs: Self) -> Bool {
    switch (lhs, rhs) {
    case (.inRange(let left), .inRange(let right)): left == right
    case (.pastEnd, .pastEnd): true
    default: false
    }
  }

  public static func < (lhs: Self, rhs: Self) -> Bool {
    guard case .inRange(let left) = lhs else { return false }
    guard case .inRange(let right) = rhs else { return true }
    return left < right
  }
}

extension ClosedRange: Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
  public typealias SubSequence = Slice<Self>

  public init(_ other: Range<Bound>) {
    require(!other.isEmpty, "Can't form an empty closed range")
    self = other.lowerBound...other.upperBound.advanced(by: -1)
  }

  public var startIndex: Index { .inRange(lowerBound) }
  public var endIndex: Index { .pastEnd }
  public subscript(bounds: Range<Index>) -> Slice<Self> { Slice(base: self, bounds: bounds) }
  public func _customContainsEquatableElement(_ element: Bound) -> Bool? { contains(element) }
  public func index(before i: Index) -> Index { index(i, offsetBy: -1) }
  public func distance(from start: Index, to end: Index) -> Int { offset(of: end) - offset(of: start) }

  public subscript(position: Index) -> Bound {
    guard case .inRange(let value) = position else { fail("Index out of range") }
    return value
  }

  @_specialize(where Bound == Int)
  public func index(after i: Index) -> Index {
    guard case .inRange(let value) = i else { fail("Incrementing past end index") }
    return value == upperBound ? .pastEnd : .inRange(value.advanced(by: 1))
  }

  public func index(_ i: Index, offsetBy distance: Int) -> Index {
    let (target, count) = (offset(of: i) + distance, offset(of: .pastEnd))
    require(target >= 0, "Advancing past start index")
    require(target <= count, "Advancing past end index")
    return target == count ? .pastEnd : .inRange(lowerBound.advanced(by: Bound.Stride(target)))
  }

  private func offset(of index: Index) -> Int {
    guard case .inRange(let value) = index else { return offset(of: .inRange(upperBound)) + 1 }
    return Int(truncatingIfNeeded: lowerBound.distance(to: value))
  }
}

extension ClosedRange: Hashable where Bound: Hashable {
  public func hash(into hasher: inout Hasher) {
    hasher.combine(lowerBound)
    hasher.combine(upperBound)
  }
}

extension ClosedRange: CustomStringConvertible, CustomDebugStringConvertible {
  public var description: String { describe(lowerBound) + "..." + describe(upperBound) }

  public var debugDescription: String {
    "ClosedRange(" + debugDescribe(lowerBound) + "..." + debugDescribe(upperBound) + ")"
  }
}
