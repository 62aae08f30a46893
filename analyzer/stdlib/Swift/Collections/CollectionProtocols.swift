// A client finds a requirement by its descriptor, so their order is free. The inherited protocols are not.

public protocol IteratorProtocol<Element> {
  associatedtype Element
  mutating func next() -> Element?
}

public protocol Sequence<Element> {
  associatedtype Element where Element == Iterator.Element
  associatedtype Iterator: IteratorProtocol
  __consuming func makeIterator() -> Iterator
  var underestimatedCount: Int { get }
  func _customContainsEquatableElement(_ element: Element) -> Bool?
  __consuming func _copyToContiguousArray() -> ContiguousArray<Element>
  __consuming func _copyContents(initializing ptr: UnsafeMutableBufferPointer<Element>) -> (Iterator, Int)
  func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<Element>) throws -> R) rethrows -> R?
}

public protocol Collection<Element>: Sequence {
  override associatedtype Element
  associatedtype Index: Comparable
  associatedtype Iterator = IndexingIterator<Self>
  associatedtype SubSequence: Collection = Slice<Self>
  where SubSequence.Index == Index, Element == SubSequence.Element, SubSequence.SubSequence == SubSequence
  associatedtype Indices: Collection = DefaultIndices<Self>
  where Indices.Element == Index, Indices.Index == Index, Indices.SubSequence == Indices
  override __consuming func makeIterator() -> Iterator
  var startIndex: Index { get }
  var endIndex: Index { get }
  @_borrowed subscript(position: Index) -> Element { get }
  subscript(bounds: Range<Index>) -> SubSequence { get }
  var indices: Indices { get }
  var isEmpty: Bool { get }
  var count: Int { get }
  func index(after i: Index) -> Index
  func formIndex(after i: inout Index)
  func index(_ i: Index, offsetBy distance: Int) -> Index
  func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  func distance(from start: Index, to end: Index) -> Int
  func _customIndexOfEquatableElement(_ element: Element) -> Index??
  func _customLastIndexOfEquatableElement(_ element: Element) -> Index??
  func _failEarlyRangeCheck(_ index: Index, bounds: Range<Index>)
  func _failEarlyRangeCheck(_ range: Range<Index>, bounds: Range<Index>)
}

public protocol BidirectionalCollection<Element>: Collection
where SubSequence: BidirectionalCollection, Indices: BidirectionalCollection {
  func index(before i: Index) -> Index
  func formIndex(before i: inout Index)
  @_nonoverride func index(_ i: Index, offsetBy distance: Int) -> Index
  @_nonoverride func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  @_nonoverride func distance(from start: Index, to end: Index) -> Int
}

public protocol RandomAccessCollection<Element>: BidirectionalCollection
where SubSequence: RandomAccessCollection, Indices: RandomAccessCollection {
  @_nonoverride func index(_ i: Index, offsetBy distance: Int) -> Index
  @_nonoverride func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
  @_nonoverride func distance(from start: Index, to end: Index) -> Int
}

public protocol MutableCollection<Element>: Collection where SubSequence: MutableCollection {
  @_borrowed override subscript(position: Index) -> Element { get set }
  override subscript(bounds: Range<Index>) -> SubSequence { get set }
  mutating func swapAt(_ i: Index, _ j: Index)
  mutating func partition(by belongsInSecondPartition: (Element) throws -> Bool) rethrows -> Index
  mutating func withContiguousMutableStorageIfAvailable<R>(
    _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> R
  ) rethrows -> R?
}

public protocol RangeReplaceableCollection<Element>: Collection where SubSequence: RangeReplaceableCollection {
  init()
  init(repeating repeatedValue: Element, count: Int)
  init<S: Sequence>(_ elements: S) where S.Element == Element
  mutating func replaceSubrange<C: Collection>(_ subrange: Range<Index>, with newElements: __owned C)
  where C.Element == Element
  mutating func reserveCapacity(_ n: Int)
  mutating func append(_ newElement: __owned Element)
  mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element
  mutating func insert(_ newElement: __owned Element, at i: Index)
  @discardableResult mutating func remove(at i: Index) -> Element
  mutating func removeSubrange(_ bounds: Range<Index>)
  mutating func insert<S: Collection>(contentsOf newElements: __owned S, at i: Index) where S.Element == Element
  mutating func removeFirst() -> Element
  mutating func removeFirst(_ k: Int)
  mutating func removeAll(where shouldBeRemoved: (Element) throws -> Bool) rethrows
  mutating func removeAll(keepingCapacity keepCapacity: Bool)
}
