// SwiftOnoneSupport's copies of what a `for` loop over integers calls.

import Swift

extension Range where Bound == Int {
  @_silgen_name("$sSlss16IndexingIteratorVyxG0B0RtzrlE04makeB0ACyFSnySiG_Tg5")
  public func iterator() -> IndexingIterator<Self> { makeIterator() }

  @_silgen_name("$sSn15uncheckedBoundsSnyxGx5lower_x5uppert_tcfCSi_Tg5")
  public static func unchecked(_ lower: Int, _ upper: Int) -> Self { Self(uncheckedBounds: (lower, upper)) }

  @_silgen_name("$sSn8containsySbxFSi_Tg5") public func holds(_ value: Int) -> Bool { contains(value) }
  @_silgen_name("$sSnsSxRzSZ6StrideRpzrlE10startIndexxvgSi_Tg5") public func getStartIndex() -> Int { lowerBound }
  @_silgen_name("$sSnsSxRzSZ6StrideRpzrlE8endIndexxvgSi_Tg5") public func getEndIndex() -> Int { upperBound }
}

extension ClosedRange where Bound == Int {
  @_silgen_name("$sSlss16IndexingIteratorVyxG0B0RtzrlE04makeB0ACyFSNySiG_Tg5")
  public func iterator() -> IndexingIterator<Self> { makeIterator() }

  @_silgen_name("$sSN15uncheckedBoundsSNyxGx5lower_x5uppert_tcfCSi_Tg5")
  public static func unchecked(_ lower: Int, _ upper: Int) -> Self { Self(uncheckedBounds: (lower, upper)) }
}

extension IndexingIterator where Elements == Range<Int> {
  @_silgen_name("$ss16IndexingIteratorV4next7ElementQzSgyFSnySiG_Tg5")
  public mutating func advance() -> Int? { next() }
}

extension IndexingIterator where Elements == ClosedRange<Int> {
  @_silgen_name("$ss16IndexingIteratorV4next7ElementQzSgyFSNySiG_Tg5")
  public mutating func advance() -> Int? { next() }
}
