// AnyCollection, as far as a mirror's children need it: it always holds an array.

public protocol _AnyIndexBox: AnyObject {
  var _typeID: ObjectIdentifier { get }
  func _isEqual(to rhs: _AnyIndexBox) -> Bool
  func _isLess(than rhs: _AnyIndexBox) -> Bool
}

private final class Offset: _AnyIndexBox {
  var value: Int

  init(_ value: Int) { self.value = value }
  var _typeID: ObjectIdentifier { ObjectIdentifier(Offset.self) }
  func _isEqual(to rhs: _AnyIndexBox) -> Bool { value == offset(rhs).value }
  func _isLess(than rhs: _AnyIndexBox) -> Bool { value < offset(rhs).value }
}

private func offset(_ box: _AnyIndexBox) -> Offset { unsafeBitCast(box as AnyObject, to: Offset.self) }

@frozen public struct AnyIndex: Comparable {
  var _box: _AnyIndexBox

  public static func == (lhs: Self, rhs: Self) -> Bool { lhs._box._isEqual(to: rhs._box) }
  public static func < (lhs: Self, rhs: Self) -> Bool { lhs._box._isLess(than: rhs._box) }
}

@_fixed_layout public class _AnyCollectionBox<Element>: _AnySequenceBox<Element> {
  final let _startIndex: _AnyIndexBox
  final let _endIndex: _AnyIndexBox
  final let elements: [Element]

  init(_ elements: [Element]) {
    (_startIndex, _endIndex, self.elements) = (Offset(0), Offset(elements.count), elements)
  }

  public override func _makeIterator() -> AnyIterator<Element> { AnyIterator(elements.makeIterator()) }
  public var _count: Int { elements.count }
  public func _index(after i: _AnyIndexBox) -> _AnyIndexBox { Offset(offset(i).value + 1) }
  public func _formIndex(after i: _AnyIndexBox) { offset(i).value += 1 }
  public subscript(i: _AnyIndexBox) -> Element { elements[offset(i).value] }
}

@frozen public struct AnyCollection<Element>: Collection {
  let _box: _AnyCollectionBox<Element>

  public var count: Int { _box._count }
  public var startIndex: AnyIndex { AnyIndex(_box: _box._startIndex) }
  public var endIndex: AnyIndex { AnyIndex(_box: _box._endIndex) }
  public func index(after i: AnyIndex) -> AnyIndex { AnyIndex(_box: _box._index(after: i._box)) }
  public subscript(position: AnyIndex) -> Element { _box[position._box] }
  public subscript(bounds: Range<AnyIndex>) -> Self { unsupported("a slice of an AnyCollection") }
  public __consuming func makeIterator() -> AnyIterator<Element> { _box._makeIterator() }

  public __consuming func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
    try _box._filter(isIncluded)
  }

  public __consuming func forEach(_ body: (Element) throws -> Void) rethrows { try _box._forEach(body) }
}
