// An array's heap object: the header, the count, twice the capacity, then the elements.

@_fixed_layout public class __ContiguousArrayStorageBase {
  final var count = 0
  final var capacityAndFlags = 0
}

/// The class of `_swiftEmptyArrayStorage`, in Support.s.
@_fixed_layout public final class __EmptyArrayStorage: __ContiguousArrayStorageBase {}

/// The class of an array literal that the compiler put in read-only memory.
@_fixed_layout public final class __StaticArrayStorage: __ContiguousArrayStorageBase {}

@_fixed_layout public final class _ContiguousArrayStorage<Element>: __ContiguousArrayStorageBase {
  deinit { UnsafeMutablePointer<Element>(Builtin.projectTailElems(self, Element.self)).deinitialize(count: count) }
}

@_silgen_name("empty_array") private func emptyArrayStorage() -> __ContiguousArrayStorageBase

public func _growArrayCapacity(_ capacity: Int) -> Int { capacity * 2 }

/// What Array, ContiguousArray and ArraySlice need of their storage.
protocol ArrayBuffer {
  associatedtype Element
  init(_ whole: _ContiguousArrayBuffer<Element>, startIndex: Int)
  var startIndex: Int { get }
  var count: Int { get set }
  var capacity: Int { get }
  var firstElementAddress: UnsafeMutablePointer<Element> { get }
  /// Whether the elements can be changed, and added to, in place.
  mutating func isUniquelyReferenced() -> Bool
}

extension ArrayBuffer {
  @inline(__always) var endIndex: Int { startIndex &+ count }

  @inline(__always) func address(of index: Int) -> UnsafeMutablePointer<Element> {
    firstElementAddress + (index &- startIndex)
  }

  @inline(__always)
  mutating func makeUnique(minimumCapacity: Int, growForAppend: Bool) {
    let isUnique = isUniquelyReferenced()
    if isUnique && minimumCapacity <= capacity { return }
    self = Self(
      reallocated(isUnique: isUnique, minimumCapacity: minimumCapacity, growForAppend: growForAppend),
      startIndex: startIndex)
  }

  /// A new buffer with these elements, which are moved if this one is unique. Appending doubles the capacity.
  @inline(never)
  func reallocated(isUnique: Bool, minimumCapacity: Int, growForAppend: Bool) -> _ContiguousArrayBuffer<Element> {
    let grown = capacity < minimumCapacity ? max(minimumCapacity, capacity * 2) : capacity
    let new = _ContiguousArrayBuffer<Element>(
      _uninitializedCount: count, minimumCapacity: growForAppend ? grown : minimumCapacity)
    if isUnique {
      new.firstElementAddress.moveInitialize(from: firstElementAddress, count: count)
      var old = self
      old.count = 0
    } else {
      new.firstElementAddress.initialize(from: firstElementAddress.immutable, count: count)
    }
    return new
  }
}

@frozen public struct _ContiguousArrayBuffer<Element>: ArrayBuffer {
  var _storage: __ContiguousArrayStorageBase

  public init() { _storage = emptyArrayStorage() }
  public init(_ storage: __ContiguousArrayStorageBase) { _storage = storage }
  init(_ whole: Self, startIndex: Int) { self = whole }

  /// The capacity is all that the allocator gave.
  public init(_uninitializedCount count: Int, minimumCapacity: Int) {
    let wanted = max(count, minimumCapacity)
    if wanted == 0 { self.init(); return }
    self.init(uninitializedCount: count, exactCapacity: wanted)
    let start = Builtin.bridgeToRawPointer(_storage)
    let room = usableSize(of: start) - (firstElementAddress.address - UnsafeRawPointer(start).address)
    _initStorageHeader(count: count, capacity: room / MemoryLayout<Element>.stride)
  }

  init(uninitializedCount count: Int, exactCapacity capacity: Int) {
    _storage = Builtin.allocWithTailElems_1(
      _ContiguousArrayStorage<Element>.self, capacity._builtinWordValue, Element.self)
    _initStorageHeader(count: count, capacity: capacity)
  }

  public func _initStorageHeader(count: Int, capacity: Int) {
    (_storage.count, _storage.capacityAndFlags) = (count, capacity &<< 1)
  }

  public var startIndex: Int { 0 }
  public var capacity: Int { _storage.capacityAndFlags &>> 1 }
  public var owner: AnyObject { _storage }
  public mutating func isUniquelyReferenced() -> Bool { Bool(Builtin.isUnique(&_storage)) }

  public var count: Int {
    get { _storage.count }
    nonmutating set { _storage.count = newValue }
  }

  public var firstElementAddress: UnsafeMutablePointer<Element> {
    UnsafeMutablePointer(Builtin.projectTailElems(_storage, Element.self))
  }

  public var firstElementAddressIfContiguous: UnsafeMutablePointer<Element>? { firstElementAddress }

  public func _copyContents(subRange bounds: Range<Int>, initializing target: UnsafeMutablePointer<Element>)
    -> UnsafeMutablePointer<Element>
  {
    target.initialize(from: address(of: bounds.lowerBound).immutable, count: bounds.count)
    return target + bounds.count
  }

  func slice(_ bounds: Range<Int>) -> _SliceBuffer<Element> {
    _SliceBuffer(owner: _storage, subscriptBaseAddress: firstElementAddress, bounds: bounds)
  }
}

@frozen public struct _SliceBuffer<Element>: ArrayBuffer {
  var owner: AnyObject
  let subscriptBaseAddress: UnsafeMutablePointer<Element>
  public let startIndex: Int
  /// Twice the end index, and 1 to say that the owner is native storage.
  var endIndexAndFlags: Int

  init(owner: AnyObject, subscriptBaseAddress: UnsafeMutablePointer<Element>, bounds: Range<Int>) {
    (self.owner, self.subscriptBaseAddress) = (owner, subscriptBaseAddress)
    (startIndex, endIndexAndFlags) = (bounds.lowerBound, bounds.upperBound &<< 1 | 1)
  }

  init(_ whole: _ContiguousArrayBuffer<Element>, startIndex: Int) {
    self.init(
      owner: whole._storage, subscriptBaseAddress: whole.firstElementAddress + -startIndex,
      bounds: startIndex..<startIndex + whole.count)
  }

  private var whole: _ContiguousArrayBuffer<Element> {
    _ContiguousArrayBuffer(unsafeBitCast(owner, to: __ContiguousArrayStorageBase.self))
  }

  private var reachesEnd: Bool { address(of: endIndex) == whole.address(of: whole.count) }

  public var firstElementAddress: UnsafeMutablePointer<Element> { subscriptBaseAddress + startIndex }
  public var capacity: Int { reachesEnd ? count + whole.capacity - whole.count : count }
  mutating func isUniquelyReferenced() -> Bool { Bool(Builtin.isUnique(&owner)) && reachesEnd }

  public var count: Int {
    get { endIndexAndFlags &>> 1 - startIndex }
    set {
      whole.count += newValue - count
      endIndexAndFlags = (startIndex + newValue) &<< 1 | 1
    }
  }

  func slice(_ bounds: Range<Int>) -> Self {
    Self(owner: owner, subscriptBaseAddress: subscriptBaseAddress, bounds: bounds)
  }
}
