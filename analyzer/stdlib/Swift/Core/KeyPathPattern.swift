// Reads the pattern that the compiler emits for a key path literal (docs/ABI/KeyPaths.md in Swift's repository).

@_silgen_name("swift_getTypeByMangledNameInEnvironment")
private func typeNamed(
  _ name: UnsafeRawPointer, _ length: Int, _ environment: UnsafeRawPointer?, _ arguments: UnsafeRawPointer
) -> Any.Type

private struct Pattern {
  var cursor: UnsafeRawPointer
  let arguments: UnsafeRawPointer
  var environment: UnsafeRawPointer? = nil
  var isWritable = true
  var isReferenceWritable = false

  mutating func word() -> Int {
    defer { cursor = cursor + 4 }
    return Int(cursor.load(as: UInt32.self))
  }

  mutating func pointer() -> UnsafeRawPointer? {
    defer { cursor = cursor + 4 }
    let offset = Int(cursor.load(as: Int32.self))
    return offset == 0 ? nil : cursor + offset
  }

  mutating func type() -> Any.Type {
    let reference = pointer()!
    if reference.address & 1 == 0 { return unsafeBitCast(reference, to: Any.Type.self) }
    let name = reference + -1
    var length = 0
    while true {
      let byte = name.load(fromByteOffset: length, as: UInt8.self)
      if byte == 0 { return typeNamed(name, length, environment, arguments) }
      // A control byte is followed by a relative pointer, which may hold zeros.
      length += byte < 0x18 ? 5 : 1
    }
  }

  mutating func access(from base: Any.Type) -> KeyPathComponent.Access {
    let header = word()
    let payload = header & 0xFF_FFFF
    switch header >> 24 & 0x7F {
    case 0:
      // Another module's property: skip its descriptor and generic arguments, and use the local accessors.
      cursor = cursor + (4 + 4 * payload)
      return access(from: base)
    case 1:
      note(isSettable: payload & 0x80_0000 != 0, throughReference: false)
      return .structField(offset: offset(payload) { Int(Self.metadata(base, $0).load(as: UInt32.self)) })
    case 2:
      return .computed(accessors(payload))
    case 3:
      note(isSettable: payload & 0x80_0000 != 0, throughReference: true)
      return .classField(offset: offset(payload) { Self.metadata(base, $0).load(as: Int.self) })
    default:
      if payload == 2 { return .force }
      note(isSettable: false, throughReference: false)
      return payload == 0 ? .chain : .wrap
    }
  }

  static func metadata(_ type: Any.Type, _ offset: Int) -> UnsafeRawPointer {
    unsafeBitCast(type, to: UnsafeRawPointer.self) + offset
  }

  mutating func note(isSettable: Bool, throughReference: Bool) {
    isReferenceWritable = isSettable && (throughReference || isReferenceWritable)
    isWritable = isSettable && (isWritable || isReferenceWritable)
  }

  mutating func offset(_ payload: Int, inMetadata: (Int) -> Int) -> Int {
    switch payload & 0x7F_FFFF {
    case 0x7F_FFFF: return word()
    case 0x7F_FFFE: return inMetadata(word())
    case 0x7F_FFFD: return pointer()!.load(as: UnsafeRawPointer.self).load(as: Int.self)
    case let offset: return offset
    }
  }

  mutating func accessors(_ flags: Int) -> KeyPathComponent.Accessors {
    typealias Layout = @convention(thin) (UnsafeRawPointer) -> (size: Int, alignmentMask: Int)
    typealias Initializer = @convention(thin) (UnsafeRawPointer, UnsafeRawPointer) -> Void
    let (isMutating, isSettable) = (flags & 0x80_0000 != 0, flags & 0x40_0000 != 0)
    note(isSettable: isSettable, throughReference: !isMutating)
    _ = word()  // The property's identity.
    let getter = pointer()!
    let setter = isSettable ? pointer() : nil
    guard flags & 0x8_0000 != 0 else {
      return .init(getter: getter, setter: setter, isMutating: isMutating, arguments: nil, size: 0)
    }
    let size = unsafeBitCast(pointer()!, to: Layout.self)(arguments).size
    _ = word()  // Witnesses to copy, compare and destroy the arguments, which here live as long as the program.
    let buffer = UnsafeRawPointer(UnsafeMutableRawPointer.allocate(byteCount: size, alignment: 16)._rawValue)
    unsafeBitCast(pointer()!, to: Initializer.self)(arguments, buffer)
    return .init(getter: getter, setter: setter, isMutating: isMutating, arguments: buffer, size: size)
  }
}

@_silgen_name("swift_getKeyPath")
public func _swift_getKeyPath(pattern start: UnsafeRawPointer, arguments: UnsafeRawPointer) -> AnyKeyPath {
  var pattern = Pattern(cursor: start, arguments: arguments)
  let cache = pattern.pointer().map { UnsafeMutablePointer<AnyKeyPath?>($0._rawValue) }
  if let cached = cache?.pointee { return cached }
  pattern.environment = pattern.pointer()
  let (root, leaf) = (pattern.type(), pattern.type())
  _ = pattern.word()  // The Objective-C spelling.
  let size = pattern.word() & 0xFF_FFFF
  let end = pattern.cursor + size
  var components: [KeyPathComponent] = []
  while pattern.cursor < end {
    let access = pattern.access(from: components.last?.type ?? root)
    components.append(KeyPathComponent(access: access, type: pattern.cursor < end ? pattern.type() : leaf))
  }

  func make<Root>(_: Root.Type) -> AnyKeyPath {
    func make<Value>(_: Value.Type) -> AnyKeyPath {
      if pattern.isReferenceWritable { return ReferenceWritableKeyPath<Root, Value>(components) }
      return pattern.isWritable ? WritableKeyPath<Root, Value>(components) : KeyPath<Root, Value>(components)
    }
    return _openExistential(leaf, do: make)
  }
  let keyPath = _openExistential(root, do: make)
  cache?.pointee = keyPath
  return keyPath
}
