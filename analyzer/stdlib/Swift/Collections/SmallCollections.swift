@frozen public struct EmptyCollection<Element>: RandomAccessCollection {
  public typealias Indices = Range<Int>

  @frozen public struct Iterator: IteratorProtocol {
    public mutating func next() -> Element? { nil }
  }

  public init() {}
  public func makeIterator() -> Iterator { Iterator() }
  public var startIndex: Int { 0 }
  public var endIndex: Int { 0 }
  public subscript(position: Int) -> Element { fail("Index out of range") }
}

@frozen public struct CollectionOfOne<Element>: RandomAccessCollection {
  public typealias Indices = Range<Int>

  var _element: Element

  @frozen public struct Iterator: IteratorProtocol {
    var _elements: Element?

    public mutating func next() -> Element? {
      defer { _elements = nil }
      return _elements
    }
  }

  public init(_ element: Element) { _element = element }
  public __consuming func makeIterator() -> Iterator { Iterator(_elements: _element) }
  public var startIndex: Int { 0 }
  public var endIndex: Int { 1 }

  public subscript(position: Int) -> Element {
    require(position == 0, "Index out of range")
    return _element
  }
}

@frozen public struct Repeated<Element>: RandomAccessCollection {
  public typealias Indices = Range<Int>

  public let count: Int
  public let repeatedValue: Element

  public var startIndex: Int { 0 }
  public var endIndex: Int { count }

  public subscript(position: Int) -> Element {
    require(position >= 0 && position < count, "Index out of range")
    return repeatedValue
  }
}

public func repeatElement<T>(_ element: T, count n: Int) -> Repeated<T> {
  require(n >= 0, "Repetition count should be non-negative")
  return Repeated(count: n, repeatedValue: element)
}

@frozen public struct KeyValuePairs<Key, Value>: ExpressibleByDictionaryLiteral, RandomAccessCollection {
  public typealias Indices = Range<Int>

  let _elements: [(Key, Value)]

  public init(dictionaryLiteral elements: (Key, Value)...) { _elements = elements }
  public var startIndex: Int { 0 }
  public var endIndex: Int { _elements.count }
  public subscript(position: Int) -> (key: Key, value: Value) { _elements[position] }
}

extension KeyValuePairs: CustomStringConvertible {
  public var description: String { describe(pairs: self) }
}

extension CollectionOfOne: CustomDebugStringConvertible {
  public var debugDescription: String { "CollectionOfOne(" + debugDescribe(_element) + ")" }
}
