// What only Array has. Array.swift.in has what it shares with ContiguousArray and ArraySlice.

public protocol _ArrayProtocol: ExpressibleByArrayLiteral, RangeReplaceableCollection where Indices == Range<Int> {}

extension _ArrayProtocol {
  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    try compactMap { try isIncluded($0) ? .some($0) : .none }
  }
}

/// The compiler makes each array literal and variadic argument with this. Its capacity is its count.
public func _allocateUninitializedArray<Element>(_ builtinCount: Builtin.Word) -> ([Element], Builtin.RawPointer) {
  let count = Int(builtinCount)
  let buffer: _ContiguousArrayBuffer<Element> =
    count == 0 ? .init() : .init(uninitializedCount: count, exactCapacity: count)
  return (Array(_buffer: buffer), buffer.firstElementAddress._rawValue)
}

public func _finalizeUninitializedArray<Element>(_ array: __owned [Element]) -> [Element] { array }

public func _deallocateUninitializedArray<Element>(_ array: __owned [Element]) {
  if !array.isEmpty { array._buffer.count = 0 }
}

@frozen public struct _DependenceToken {}

extension Array {
  public static func + (lhs: Array, rhs: Array) -> Array {
    var result = lhs
    result.append(contentsOf: rhs)
    return result
  }

  public static func += (lhs: inout Array, rhs: Array) { lhs.append(contentsOf: rhs) }
  public __consuming func _copyToContiguousArray() -> ContiguousArray<Element> { ContiguousArray(_buffer: _buffer) }

  public static func _allocateUninitialized(_ count: Int) -> (Array, UnsafeMutablePointer<Element>) {
    let array = Array(_uninitializedCount: count)
    return (array, array._buffer.firstElementAddress)
  }

  public static func _adoptStorage(
    _ storage: __owned _ContiguousArrayStorage<Element>, count: Int
  ) -> (Array, UnsafeMutablePointer<Element>) {
    let buffer = _ContiguousArrayBuffer<Element>(storage)
    buffer._initStorageHeader(count: count, capacity: count)
    return (Array(_buffer: buffer), buffer.firstElementAddress)
  }

  public init(
    _unsafeUninitializedCapacity capacity: Int,
    initializingWith initializer: (inout UnsafeMutableBufferPointer<Element>, inout Int) throws -> Void
  ) rethrows {
    let buffer = Self._allocateBufferUninitialized(minimumCapacity: capacity)
    var (elements, count) = (UnsafeMutableBufferPointer(start: buffer.firstElementAddress, count: capacity), 0)
    defer { if count > 0 { buffer.count = count } }
    try initializer(&elements, &count)
    _buffer = buffer
  }

  public func _hoistableIsNativeTypeChecked() -> Bool { true }
  public var _baseAddressIfContiguous: UnsafeMutablePointer<Element>? { _buffer.firstElementAddress }

  public func _checkSubscript(_ index: Int, wasNativeTypeChecked: Bool) -> _DependenceToken {
    check(index)
    return _DependenceToken()
  }

  public func _getElement(_ index: Int, wasNativeTypeChecked: Bool, matchingSubscriptCheck: _DependenceToken) -> Element
  { self[index] }
}

extension ContiguousArray {
  public __consuming func _copyToContiguousArray() -> Self { self }
}

public func _arrayForceCast<Source, Target>(_ source: [Source]) -> [Target] { source.map { $0 as! Target } }

public func _arrayConditionalCast<Source, Target>(_ source: [Source]) -> [Target]? {
  var result: [Target] = []
  for element in source {
    guard let cast = element as? Target else { return nil }
    result.append(cast)
  }
  return result
}
