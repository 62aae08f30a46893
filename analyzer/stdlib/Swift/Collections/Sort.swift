// A stable sort. Below 64 elements it is an insertion sort, as the real one is, so it makes the same comparisons.

extension Sequence {
  public func sorted(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> [Element] {
    var elements = Array(self)
    try elements.withUnsafeMutableBufferPointer { try $0.stableSort(by: areInIncreasingOrder) }
    return elements
  }
}

extension Sequence where Element: Comparable {
  public func sorted() -> [Element] { sorted(by: <) }
}

extension MutableCollection where Self: RandomAccessCollection {
  public mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
    var position = startIndex
    for element in try sorted(by: areInIncreasingOrder) {
      self[position] = element
      formIndex(after: &position)
    }
  }
}

extension MutableCollection where Self: RandomAccessCollection, Element: Comparable {
  public mutating func sort() { sort(by: <) }
}

extension UnsafeMutableBufferPointer {
  fileprivate func stableSort(by precedes: (Element, Element) throws -> Bool) rethrows {
    if count < 64 { return try insertionSort(by: precedes) }
    let middle = count / 2
    try Self(start: start, count: middle).stableSort(by: precedes)
    try Self(start: start + middle, count: count - middle).stableSort(by: precedes)
    let left = Array(UnsafeBufferPointer(start: start.immutable, count: middle))
    var (taken, right) = (0, middle)
    while taken < middle {
      let takesRight = try right < count && precedes(self[right], left[taken])
      self[taken + right - middle] = takesRight ? self[right] : left[taken]
      if takesRight { right += 1 } else { taken += 1 }
    }
  }

  private func insertionSort(by precedes: (Element, Element) throws -> Bool) rethrows {
    for next in 0..<count {
      var position = next
      while position > 0, try precedes(self[position], self[position - 1]) {
        swapAt(position, position - 1)
        position -= 1
      }
    }
  }
}

/// For the Timsort that an optimized program inlines: the top six bits of the count, rounded up.
public func _minimumMergeRunLength(_ count: Int) -> Int {
  let shift = max(0, 58 - count.leadingZeroBitCount)
  return (count + (1 &<< shift - 1)) &>> shift
}
