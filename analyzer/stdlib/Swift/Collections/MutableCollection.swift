@inline(never) @_semantics("optimize.sil.specialize.generic.never")
public func _writeBackMutableSlice<C: MutableCollection, Slice_: Collection>(
  _ collection: inout C, bounds: Range<C.Index>, slice: Slice_
) where C.Element == Slice_.Element, C.Index == Slice_.Index {
  let count = collection.distance(from: bounds.lowerBound, to: bounds.upperBound)
  require(slice.count >= count, "Cannot replace a slice of a MutableCollection with a slice of a smaller size")
  require(slice.count <= count, "Cannot replace a slice of a MutableCollection with a slice of a larger size")
  var position = bounds.lowerBound
  for element in slice {
    collection[position] = element
    collection.formIndex(after: &position)
  }
}

extension MutableCollection {
  public subscript(bounds: Range<Index>) -> Slice<Self> {
    get { Slice(base: self, bounds: bounds) }
    set { _writeBackMutableSlice(&self, bounds: bounds, slice: newValue) }
  }

  public mutating func swapAt(_ i: Index, _ j: Index) {
    if i != j { (self[i], self[j]) = (self[j], self[i]) }
  }

  public mutating func withContiguousMutableStorageIfAvailable<R>(
    _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> R
  ) rethrows -> R? { nil }

  /// Moves the elements that pass to the end, and keeps the order of the others.
  public mutating func _halfStablePartition(isSuffixElement: (Element) throws -> Bool) rethrows -> Index {
    guard var boundary = try firstIndex(where: isSuffixElement) else { return endIndex }
    var position = index(after: boundary)
    while position != endIndex {
      if try !isSuffixElement(self[position]) {
        swapAt(boundary, position)
        formIndex(after: &boundary)
      }
      formIndex(after: &position)
    }
    return boundary
  }

  public mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
    try _halfStablePartition(isSuffixElement: belongsInSecondPartition)
  }
}

extension MutableCollection where Self: BidirectionalCollection {
  public mutating func reverse() {
    var (low, high) = (startIndex, endIndex)
    for _ in 0..<count / 2 {
      formIndex(before: &high)
      swapAt(low, high)
      formIndex(after: &low)
    }
  }

  /// Hoare's scheme: swaps the first element that passes with the last that does not, until they meet.
  public mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index {
    var (low, high) = (startIndex, endIndex)
    while low < high {
      if try belongsInSecondPartition(self[low]) {
        repeat {
          formIndex(before: &high)
          if low == high { return low }
        } while try belongsInSecondPartition(self[high])
        swapAt(low, high)
      }
      formIndex(after: &low)
    }
    return low
  }
}
