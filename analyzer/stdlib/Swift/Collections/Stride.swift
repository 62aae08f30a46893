public protocol Strideable<Stride>: Comparable {
  associatedtype Stride: Comparable, SignedNumeric
  func distance(to other: Self) -> Stride
  func advanced(by n: Stride) -> Self
  static func _step(after current: (index: Int?, value: Self), from start: Self, by distance: Stride) -> (
    index: Int?, value: Self
  )
}

extension Strideable {
  public static func < (x: Self, y: Self) -> Bool { x.distance(to: y) > 0 }
  public static func == (x: Self, y: Self) -> Bool { x.distance(to: y) == 0 }

  public static func _step(
    after current: (index: Int?, value: Self), from start: Self, by distance: Stride
  ) -> (index: Int?, value: Self) { (nil, current.value.advanced(by: distance)) }
}

extension Strideable where Self: FixedWidthInteger {
  /// A step that overflows gives the type's limit, and the index `Int.min` says that it is no element.
  @inline(never)
  public static func _step(
    after current: (index: Int?, value: Self), from start: Self, by distance: Stride
  ) -> (index: Int?, value: Self) {
    let isUpward = distance > 0
    let room = (isUpward ? max._lowWord &- current.value._lowWord : current.value._lowWord &- min._lowWord)
    if distance.magnitude._lowWord > room { return (Int.min, isUpward ? max : min) }
    return (nil, Self(_truncatingBits: current.value._lowWord &+ distance._lowWord))
  }
}

extension Strideable where Self: FloatingPoint, Self == Stride {
  /// Multiplies, so that rounding errors do not add up.
  public static func _step(
    after current: (index: Int?, value: Self), from start: Self, by distance: Stride
  ) -> (index: Int?, value: Self) {
    guard let index = current.index else { return (nil, current.value.advanced(by: distance)) }
    return (index + 1, start.addingProduct(Self(index + 1), distance))
  }
}

@frozen public struct StrideToIterator<Element: Strideable>: IteratorProtocol {
  let _start: Element
  let _end: Element
  let _stride: Element.Stride
  var _current: (index: Int?, value: Element)

  @_specialize(where Element == Int)
  public mutating func next() -> Element? {
    let value = _current.value
    if _stride > 0 ? value >= _end : value <= _end { return nil }
    _current = Element._step(after: _current, from: _start, by: _stride)
    return value
  }
}

@frozen public struct StrideTo<Element: Strideable>: Sequence {
  let _start: Element
  let _end: Element
  let _stride: Element.Stride

  public __consuming func makeIterator() -> StrideToIterator<Element> {
    StrideToIterator(_start: _start, _end: _end, _stride: _stride, _current: (0, _start))
  }

  public var underestimatedCount: Int { reduce(0) { count, _ in count + 1 } }
}

public func stride<T>(from start: T, to end: T, by stride: T.Stride) -> StrideTo<T> {
  require(stride != 0, "Stride size must not be zero")
  return StrideTo(_start: start, _end: end, _stride: stride)
}

@frozen public struct StrideThroughIterator<Element: Strideable>: IteratorProtocol {
  let _start: Element
  let _end: Element
  let _stride: Element.Stride
  var _current: (index: Int?, value: Element)
  var _didReturnEnd = false

  @_specialize(where Element == Int)
  public mutating func next() -> Element? {
    let value = _current.value
    if _didReturnEnd || _current.index == Int.min || (_stride > 0 ? value > _end : value < _end) { return nil }
    if value == _end {
      _didReturnEnd = true
    } else {
      _current = Element._step(after: _current, from: _start, by: _stride)
    }
    return value
  }
}

@frozen public struct StrideThrough<Element: Strideable>: Sequence {
  let _start: Element
  let _end: Element
  let _stride: Element.Stride

  public __consuming func makeIterator() -> StrideThroughIterator<Element> {
    StrideThroughIterator(_start: _start, _end: _end, _stride: _stride, _current: (0, _start))
  }

  public var underestimatedCount: Int { reduce(0) { count, _ in count + 1 } }
}

public func stride<T>(from start: T, through end: T, by stride: T.Stride) -> StrideThrough<T> {
  require(stride != 0, "Stride size must not be zero")
  return StrideThrough(_start: start, _end: end, _stride: stride)
}

extension StrideTo: CustomReflectable {
  public var customMirror: Mirror { Mirror(Self.self, [("from", _start), ("to", _end), ("by", _stride)], nil) }
}

extension StrideThrough: CustomReflectable {
  public var customMirror: Mirror { Mirror(Self.self, [("from", _start), ("through", _end), ("by", _stride)], nil) }
}
