// The defaults of the requirements, all through `replaceSubrange`.
extension RangeReplaceableCollection {
  public init(repeating repeatedValue: Element, count: Int) { self.init(repeatElement(repeatedValue, count: count)) }

  public init<S: Sequence>(_ elements: S) where S.Element == Element {
    self.init()
    append(contentsOf: elements)
  }

  public mutating func reserveCapacity(_ n: Int) {}
  public mutating func append(_ newElement: __owned Element) { insert(newElement, at: endIndex) }

  public mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
    for element in newElements { append(element) }
  }

  public mutating func insert(_ newElement: __owned Element, at i: Index) {
    replaceSubrange(i..<i, with: CollectionOfOne(newElement))
  }

  public mutating func insert<C: Collection>(contentsOf newElements: __owned C, at i: Index)
  where C.Element == Element {
    replaceSubrange(i..<i, with: newElements)
  }

  public mutating func remove(at position: Index) -> Element {
    require(!isEmpty, "Can't remove from an empty collection")
    defer { removeSubrange(position..<index(after: position)) }
    return self[position]
  }

  public mutating func removeSubrange(_ bounds: Range<Index>) { replaceSubrange(bounds, with: EmptyCollection()) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public mutating func removeFirst() -> Element {
    require(!isEmpty, "Can't remove first element from an empty collection")
    return remove(at: startIndex)
  }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool) {
    if keepCapacity { removeSubrange(startIndex..<endIndex) } else { self = Self() }
  }
}

extension RangeReplaceableCollection {
  func index(removingFirst k: Int) -> Index {
    require(k >= 0, "Number of elements to remove should be non-negative")
    guard let end = index(startIndex, offsetBy: k, limitedBy: endIndex) else {
      fail("Can't remove more items from a collection than it has")
    }
    return end
  }

  public mutating func removeFirst(_ k: Int) { removeSubrange(startIndex..<index(removingFirst: k)) }

  public mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
    self = try filter { try !shouldBeRemoved($0) }
  }

  public mutating func replaceSubrange<C: Collection, R: RangeExpression>(_ subrange: R, with newElements: __owned C)
  where C.Element == Element, R.Bound == Index {
    replaceSubrange(subrange.relative(to: self), with: newElements)
  }

  public mutating func removeSubrange<R: RangeExpression>(_ bounds: R) where R.Bound == Index {
    removeSubrange(bounds.relative(to: self))
  }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Self {
    var result = Self()
    for element in self where try isIncluded(element) { result.append(element) }
    return result
  }

  private func appending<Other: Sequence<Element>>(_ other: Other) -> Self {
    var result = self
    result.append(contentsOf: other)
    return result
  }

  public static func + <Other: Sequence>(lhs: Self, rhs: Other) -> Self where Other.Element == Element {
    lhs.appending(rhs)
  }

  public static func + <Other: Sequence>(lhs: Other, rhs: Self) -> Self where Other.Element == Element {
    Self(lhs).appending(rhs)
  }

  public static func + <Other: RangeReplaceableCollection>(lhs: Self, rhs: Other) -> Self
  where Other.Element == Element {
    lhs.appending(rhs)
  }

  public static func += <Other: Sequence>(lhs: inout Self, rhs: Other) where Other.Element == Element {
    lhs.append(contentsOf: rhs)
  }
}

extension RangeReplaceableCollection where Self: MutableCollection {
  public mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows {
    let boundary = try _halfStablePartition(isSuffixElement: shouldBeRemoved)
    removeSubrange(boundary..<endIndex)
  }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection {
  func index(removingLast k: Int) -> Index {
    require(k >= 0, "Number of elements to remove should be non-negative")
    require(k <= count, "Can't remove more items from a collection than it contains")
    return index(fromEnd: k)
  }

  public mutating func popLast() -> Element? { isEmpty ? nil : remove(at: index(before: endIndex)) }
  public mutating func removeLast(_ k: Int) { removeSubrange(index(removingLast: k)..<endIndex) }

  public mutating func removeLast() -> Element {
    require(!isEmpty, "Can't remove last element from an empty collection")
    return remove(at: index(before: endIndex))
  }
}

// A slice gives up its ends by moving its bounds, so its other indices stay valid.

extension RangeReplaceableCollection where Self == SubSequence {
  public mutating func removeFirst(_ k: Int) { self = suffix(from: index(removingFirst: k)) }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public mutating func removeFirst() -> Element {
    guard let first = popFirst() else { fail("Can't remove items from an empty collection") }
    return first
  }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection, Self == SubSequence {
  public mutating func removeLast(_ k: Int) { self = prefix(upTo: index(removingLast: k)) }

  public mutating func popLast() -> Element? {
    defer { self = dropLast(1) }
    return last
  }

  public mutating func removeLast() -> Element {
    guard let last = popLast() else { fail("Can't remove last element from an empty collection") }
    return last
  }
}
