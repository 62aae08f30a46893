// Where the buffer pointers differ. BufferPointer.swift.in has what they share.

extension UnsafeBufferPointer {
  @frozen public struct Iterator: IteratorProtocol {
    var _position: UnsafePointer<Element>?
    var _end: UnsafePointer<Element>?

    public mutating func next() -> Element? {
      guard let position = _position, position != _end else { return nil }
      _position = position + 1
      return position.pointee
    }
  }

  public func makeIterator() -> Iterator { Iterator(_position: _position, _end: _position.map { $0 + count }) }
  public subscript(i: Int) -> Element { @inline(__always) get { start[i] } }
  public subscript(bounds: Range<Int>) -> Slice<Self> { Slice(base: self, bounds: bounds) }

  @inline(__always) func part(_ from: Int, _ to: Int) -> Self { Self(start: start + from, count: to &- from) }
}

extension UnsafeMutableBufferPointer: MutableCollection {
  public func makeIterator() -> UnsafeBufferPointer<Element>.Iterator {
    UnsafeBufferPointer(start: _position?.immutable, count: count).makeIterator()
  }

  public subscript(i: Int) -> Element {
    @inline(__always) get { start[i] }
    @inline(__always) nonmutating _modify { yield &start[i] }
  }

  public subscript(bounds: Range<Int>) -> Slice<Self> {
    get { Slice(base: self, bounds: bounds) }
    nonmutating set {
      var buffer = self
      _writeBackMutableSlice(&buffer, bounds: bounds, slice: newValue)
    }
  }

  public func swapAt(_ i: Int, _ j: Int) {
    if i != j { swap(&start[i], &start[j]) }
  }

  public static func allocate(capacity count: Int) -> Self { Self(start: .allocate(capacity: count), count: count) }

  public func initialize(repeating repeatedValue: Element) {
    _position?.initialize(repeating: repeatedValue, count: count)
  }
}

@frozen public struct UnsafeRawBufferPointer: RandomAccessCollection {
  public typealias Indices = Range<Int>

  let _position: UnsafeRawPointer?
  let _end: UnsafeRawPointer?

  @frozen public struct Iterator: IteratorProtocol, Sequence {
    var _position: UnsafeRawPointer?
    var _end: UnsafeRawPointer?

    public mutating func next() -> UInt8? {
      guard let position = _position, position != _end else { return nil }
      _position = position + 1
      return position.load(as: UInt8.self)
    }
  }

  public init(start: UnsafeRawPointer?, count: Int) { (_position, _end) = (start, start.map { $0 + count }) }

  public init<T>(_ buffer: UnsafeBufferPointer<T>) {
    self.init(
      start: buffer._position.map { UnsafeRawPointer($0._rawValue) }, count: buffer.count * MemoryLayout<T>.stride)
  }

  public var baseAddress: UnsafeRawPointer? { _position }
  public var count: Int { _position.map { $0.distance(to: _end!) } ?? 0 }
  public var startIndex: Int { 0 }
  public var endIndex: Int { count }
  public func makeIterator() -> Iterator { Iterator(_position: _position, _end: _end) }
  public subscript(i: Int) -> UInt8 { load(fromByteOffset: i, as: UInt8.self) }
  public subscript(bounds: Range<Int>) -> Slice<Self> { Slice(base: self, bounds: bounds) }

  public func load<T>(fromByteOffset offset: Int, as type: T.Type) -> T {
    _position!.load(fromByteOffset: offset, as: type)
  }
}

extension UnsafeRawBufferPointer: CustomDebugStringConvertible {
  public var debugDescription: String { describeBuffer("UnsafeRawBufferPointer", _position?._rawValue, count) }
}

@frozen public struct UnsafeMutableRawBufferPointer: RandomAccessCollection, CustomDebugStringConvertible {
  public typealias Indices = Range<Int>

  let bytes: UnsafeRawBufferPointer

  public init(start: UnsafeMutableRawPointer?, count: Int) {
    bytes = UnsafeRawBufferPointer(start: start.map { UnsafeRawPointer($0._rawValue) }, count: count)
  }

  public var baseAddress: UnsafeMutableRawPointer? { bytes._position.map { UnsafeMutableRawPointer($0._rawValue) } }
  public var count: Int { bytes.count }
  public var startIndex: Int { 0 }
  public var endIndex: Int { count }
  public var debugDescription: String { describeBuffer("UnsafeMutableRawBufferPointer", baseAddress?._rawValue, count) }
  public func makeIterator() -> UnsafeRawBufferPointer.Iterator { bytes.makeIterator() }

  public subscript(i: Int) -> UInt8 {
    get { bytes[i] }
    nonmutating set { UnsafeMutablePointer<UInt8>(baseAddress!._rawValue)[i] = newValue }
  }
}

func describeBuffer(_ name: String, _ start: Builtin.RawPointer?, _ count: Int) -> String {
  name + "(start: " + (start.map(_rawPointerToString) ?? "nil") + ", count: " + count.description + ")"
}

public func withUnsafeBytes<T, Result>(of value: T, _ body: (UnsafeRawBufferPointer) throws -> Result) rethrows
  -> Result
{
  try withUnsafePointer(to: value) {
    try body(UnsafeRawBufferPointer(start: UnsafeRawPointer($0._rawValue), count: MemoryLayout<T>.size))
  }
}
