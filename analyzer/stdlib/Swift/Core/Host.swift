// What the library asks of the interpreter. The `swiftscope_` functions are in analyzer/src/run/library.

/// UTF-8, which a shim receives as an address and a length.
typealias Bytes = UnsafeBufferPointer<UInt8>
typealias Scratch = UnsafeMutableBufferPointer<UInt8>

@_silgen_name("swiftscope_print") func hostPrint(_ text: Bytes)
@_silgen_name("swiftscope_trap") func hostTrap(_ reason: Bytes)
@_silgen_name("swiftscope_stop") func hostStop(_ feature: Bytes) -> Never

// A function that takes a `Scratch` returns the length of its text, and writes the text only if it fits.

@_silgen_name("swiftscope_describe_double") func hostDescribe(_ into: Scratch, _ value: Double) -> Int
@_silgen_name("swiftscope_describe_float") func hostDescribe(_ into: Scratch, _ value: Float) -> Int
@_silgen_name("swiftscope_parse_double") func hostParse(_ text: Bytes, _ value: inout Double) -> Bool
@_silgen_name("swiftscope_parse_float") func hostParse(_ text: Bytes, _ value: inout Float) -> Bool

@_silgen_name("swiftscope_format") func hostFormat(_ into: Scratch, _ call: Bytes) -> Int

@_silgen_name("swiftscope_lowercase") func hostLowercase(_ into: Scratch, _ text: Bytes) -> Int
@_silgen_name("swiftscope_uppercase") func hostUppercase(_ into: Scratch, _ text: Bytes) -> Int
@_silgen_name("swiftscope_normalize") func hostNormalize(_ into: Scratch, _ text: Bytes) -> Int
@_silgen_name("swiftscope_repair") func hostRepair(_ into: Scratch, _ text: Bytes) -> Int
@_silgen_name("swiftscope_compare") func hostCompare(_ left: Bytes, _ right: Bytes) -> Int
@_silgen_name("swiftscope_first_character") func hostLengthOfFirstCharacter(_ text: Bytes) -> Int
@_silgen_name("swiftscope_last_character") func hostLengthOfLastCharacter(_ text: Bytes) -> Int
@_silgen_name("swiftscope_scalar_has") func hostScalar(_ scalar: UInt32, has property: ScalarProperty) -> Bool

@_silgen_name("swiftscope_type_name") func hostTypeName(_ into: Scratch, _ type: Any.Type, _ qualified: Bool) -> Int

// These take the address of an `Any`. Of an object, they see the class that is `ancestor` steps above its own.
@_silgen_name("swiftscope_reflect") func hostReflect(_ value: Any, _ type: Any.Type, _ ancestor: Int) -> Reflection
@_silgen_name("swiftscope_child")
func hostChild(_ label: Scratch, _ value: Any, _ type: Any.Type, _ ancestor: Int, _ index: Int, _ child: inout Child)
  -> Int

@_silgen_name("malloc_usable_size") func usableSize(of object: Builtin.RawPointer) -> Int
@_silgen_name("swift_stdlib_random") func fillRandomly(_ bytes: inout UInt64, _ count: Int)

/// Calls `body` with the text that a shim writes.
func withHostText<R>(_ write: (Scratch) -> Int, _ body: (Bytes) -> R) -> R {
  var room = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
  return withUnsafeMutablePointer(to: &room) { room in
    let stack = Scratch(start: UnsafeMutablePointer(room._rawValue), count: 128)
    let length = write(stack)
    if length <= stack.count { return body(Bytes(stack, count: length)) }
    let heap = Scratch.allocate(capacity: length)
    defer { heap.deallocate() }
    return body(Bytes(heap, count: write(heap)))
  }
}

extension String {
  @inline(never)
  init(fromHost write: (Scratch) -> Int) { self = withHostText(write) { String._uncheckedFromUTF8($0) } }
}

extension Bytes {
  init(_ scratch: Scratch, count: Int) { self.init(start: UnsafePointer(scratch.start._rawValue), count: count) }
}
