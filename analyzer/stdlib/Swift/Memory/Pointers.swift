@frozen public enum MemoryLayout<T> {
  @_transparent public static var size: Int { Int(Builtin.sizeof(T.self)) }
  @_transparent public static var stride: Int { Int(Builtin.strideof(T.self)) }
  @_transparent public static var alignment: Int { Int(Builtin.alignof(T.self)) }
}

public protocol _Pointer: CustomDebugStringConvertible, CustomReflectable, Hashable, Strideable {
  associatedtype Pointee
  var _rawValue: Builtin.RawPointer { get }
  init(_ _rawValue: Builtin.RawPointer)
}

extension _Pointer {
  @_transparent @usableFromInline var address: Int { Int(Builtin.ptrtoint_Word(_rawValue)) }

  @_transparent public static func == (lhs: Self, rhs: Self) -> Bool { lhs.address == rhs.address }
  @_transparent public static func < (lhs: Self, rhs: Self) -> Bool { lhs.address < rhs.address }

  @_transparent @usableFromInline static func + (lhs: Self, rhs: Int) -> Self {
    Self(Builtin.gep_Word(lhs._rawValue, rhs._builtinWordValue, Pointee.self))
  }

  public func advanced(by n: Int) -> Self { self + n }
  public func distance(to end: Self) -> Int { (end.address - address) / MemoryLayout<Pointee>.stride }
  public func hash(into hasher: inout Hasher) { address.hash(into: &hasher) }
  public func _rawHashValue(seed: Int) -> Int { address._rawHashValue(seed: seed) }
  public var debugDescription: String { _rawPointerToString(_rawValue) }
  public var customMirror: Mirror { Mirror(Self.self, [("pointerValue", UInt64(address._value))], .struct) }
}

public func _rawPointerToString(_ value: Builtin.RawPointer) -> String {
  let digits = String(UnsafeRawPointer(value).address, radix: 16, uppercase: false)
  return "0x" + String(repeating: "0" as String, count: 16 - digits._guts.count) + digits
}

private func deallocate(pointer: Builtin.RawPointer) {
  Builtin.deallocRaw(pointer, (-1)._builtinWordValue, (0)._builtinWordValue)
}

@frozen public struct UnsafePointer<Pointee>: _Pointer {
  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_ _rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }

  @_transparent public var pointee: Pointee { unsafeAddress { self } }
  public subscript(i: Int) -> Pointee { @_transparent unsafeAddress { self + i } }
  public func deallocate() { Swift.deallocate(pointer: _rawValue) }
}

@frozen public struct UnsafeMutablePointer<Pointee>: _Pointer {
  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_ _rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }

  public var pointee: Pointee {
    @_transparent unsafeAddress { UnsafePointer(_rawValue) }
    @_transparent nonmutating unsafeMutableAddress { self }
  }

  public subscript(i: Int) -> Pointee {
    @_transparent unsafeAddress { UnsafePointer((self + i)._rawValue) }
    @_transparent nonmutating unsafeMutableAddress { self + i }
  }

  @_transparent @usableFromInline var immutable: UnsafePointer<Pointee> { UnsafePointer(_rawValue) }

  public static func allocate(capacity count: Int) -> Self {
    let size = MemoryLayout<Pointee>.stride * count
    return Self(UnsafeMutableRawPointer.allocate(byteCount: size, alignment: MemoryLayout<Pointee>.alignment)._rawValue)
  }

  public func deallocate() { Swift.deallocate(pointer: _rawValue) }
  @_transparent public func initialize(to value: __owned Pointee) { Builtin.initialize(value, _rawValue) }
  @_transparent public func move() -> Pointee { Builtin.take(_rawValue) }

  public func initialize(repeating repeatedValue: Pointee, count: Int) {
    for offset in 0..<count { (self + offset).initialize(to: repeatedValue) }
  }

  @_silgen_name("$sSp6assign9repeating5countyx_SitF")
  public func update(repeating repeatedValue: Pointee, count: Int) {
    for offset in 0..<count { self[offset] = repeatedValue }
  }

  public func initialize(from source: UnsafePointer<Pointee>, count: Int) {
    Builtin.copyArray(Pointee.self, _rawValue, source._rawValue, count._builtinWordValue)
  }

  public func moveInitialize(from source: UnsafeMutablePointer<Pointee>, count: Int) {
    if self < source {
      Builtin.takeArrayFrontToBack(Pointee.self, _rawValue, source._rawValue, count._builtinWordValue)
    } else if source < self {
      Builtin.takeArrayBackToFront(Pointee.self, _rawValue, source._rawValue, count._builtinWordValue)
    }
  }

  @discardableResult
  public func deinitialize(count: Int) -> UnsafeMutableRawPointer {
    Builtin.destroyArray(Pointee.self, _rawValue, count._builtinWordValue)
    return UnsafeMutableRawPointer(_rawValue)
  }
}

@frozen public struct UnsafeRawPointer: _Pointer {
  public typealias Pointee = UInt8
  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_ _rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }

  public func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
    Builtin.loadRaw((self + offset)._rawValue)
  }

  public func deallocate() { Swift.deallocate(pointer: _rawValue) }
}

@frozen public struct UnsafeMutableRawPointer: _Pointer {
  public typealias Pointee = UInt8
  public let _rawValue: Builtin.RawPointer

  @_transparent public init(_ _rawValue: Builtin.RawPointer) { self._rawValue = _rawValue }

  public static func allocate(byteCount: Int, alignment: Int) -> Self {
    Self(Builtin.allocRaw(byteCount._builtinWordValue, (alignment <= 16 ? 0 : alignment)._builtinWordValue))
  }

  public func deallocate() { Swift.deallocate(pointer: _rawValue) }
  public func load<T>(fromByteOffset offset: Int, as type: T.Type) -> T { Builtin.loadRaw((self + offset)._rawValue) }

  public func copyMemory(from source: UnsafeRawPointer, byteCount: Int) {
    Builtin.int_memmove_RawPointer_RawPointer_Int64(_rawValue, source._rawValue, byteCount._value, false._value)
  }

  public func initializeMemory<T>(as type: T.Type, repeating repeatedValue: T, count: Int) -> UnsafeMutablePointer<T> {
    UnsafeMutablePointer(_rawValue).initialize(repeating: repeatedValue, count: count)
    return UnsafeMutablePointer(_rawValue)
  }
}

public func _memcpy(dest destination: UnsafeMutableRawPointer, src: UnsafeRawPointer, size: UInt) {
  destination.copyMemory(from: src, byteCount: Int(size._value))
}

@frozen public struct OpaquePointer: CustomDebugStringConvertible {
  var _rawValue: Builtin.RawPointer

  public var debugDescription: String { _rawPointerToString(_rawValue) }
}

@frozen public struct Unmanaged<Instance: AnyObject> {
  unowned(unsafe) var _value: Instance
}

@inline(__always)
public func withUnsafeMutablePointer<T, Result>(
  to value: inout T, _ body: (UnsafeMutablePointer<T>) throws -> Result
) rethrows -> Result { try body(UnsafeMutablePointer(Builtin.addressof(&value))) }

@inline(__always)
public func withUnsafePointer<T, Result>(to value: T, _ body: (UnsafePointer<T>) throws -> Result) rethrows -> Result {
  try body(UnsafePointer(Builtin.addressOfBorrow(value)))
}
