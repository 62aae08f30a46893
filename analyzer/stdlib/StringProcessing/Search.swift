// Searching for a run of elements, from the module _StringProcessing. Its regular expressions are not here.

import Swift

extension Collection where Element: Equatable {
  private func firstRange<C: Collection<Element>>(of other: C, from start: Index) -> Range<Index>? {
    var lower = start
    while !self[lower..<endIndex].starts(with: other) {
      if lower == endIndex { return nil }
      formIndex(after: &lower)
    }
    return lower..<index(lower, offsetBy: other.count)
  }

  public func firstRange<C: Collection>(of other: C) -> Range<Index>? where C.Element == Element {
    firstRange(of: other, from: startIndex)
  }

  public func contains<C: Collection>(_ other: C) -> Bool where C.Element == Element { firstRange(of: other) != nil }

  public func ranges<C: Collection>(of other: C) -> [Range<Index>] where C.Element == Element {
    var (ranges, start) = ([Range<Index>](), startIndex)
    while let found = firstRange(of: other, from: start) {
      ranges.append(found)
      if found.lowerBound == endIndex { break }
      start = found.isEmpty ? index(after: found.upperBound) : found.upperBound
    }
    return ranges
  }

  public func split<C: Collection>(separator: C, maxSplits: Int, omittingEmptySubsequences: Bool) -> [SubSequence]
  where C.Element == Element {
    var (pieces, start) = ([SubSequence](), startIndex)
    for gap in ranges(of: separator) where pieces.count < maxSplits {
      if start != gap.lowerBound || !omittingEmptySubsequences { pieces.append(self[start..<gap.lowerBound]) }
      start = gap.upperBound
    }
    if start != endIndex || !omittingEmptySubsequences { pieces.append(self[start..<endIndex]) }
    return pieces
  }

  public func trimmingPrefix<Prefix: Sequence>(_ prefix: Prefix) -> SubSequence where Prefix.Element == Element {
    let prefix = Array(prefix)
    return dropFirst(starts(with: prefix) ? prefix.count : 0)
  }
}

extension BidirectionalCollection where Element: Comparable {
  public func firstRange<C: Collection>(of other: C) -> Range<Index>? where C.Element == Element {
    ranges(of: other).first
  }
}

extension RangeReplaceableCollection where Element: Equatable {
  public func replacing<C: Collection, Replacement: Collection>(
    _ other: C, with replacement: Replacement, maxReplacements: Int
  ) -> Self
  where C.Element == Element, Replacement.Element == Element {
    var (result, start) = (Self(), startIndex)
    for found in ranges(of: other).prefix(maxReplacements) as ArraySlice {
      result.append(contentsOf: self[start..<found.lowerBound])
      result.append(contentsOf: replacement)
      start = found.upperBound
    }
    result.append(contentsOf: self[start..<endIndex])
    return result
  }

  public mutating func replace<C: Collection, Replacement: Collection>(
    _ other: C, with replacement: Replacement, maxReplacements: Int
  )
  where C.Element == Element, Replacement.Element == Element {
    self = replacing(other, with: replacement, maxReplacements: maxReplacements)
  }
}

extension StringProtocol {
  public func contains(_ other: String) -> Bool { firstRange(of: other) != nil }
  public func contains(_ other: Substring) -> Bool { firstRange(of: other) != nil }
}

extension StringProtocol where SubSequence == Substring {
  public func _split(separator: String, maxSplits: Int, omittingEmptySubsequences: Bool) -> [Substring] {
    split(separator: separator, maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences)
  }
}
