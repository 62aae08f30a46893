// Strings from bytes, and back.

public protocol _UnicodeEncoding {
  associatedtype CodeUnit: FixedWidthInteger, UnsignedInteger
}

extension Unicode {
  @frozen public enum UTF8: _UnicodeEncoding {
    public typealias CodeUnit = UInt8
  }
}

extension String {
  public static func _uncheckedFromUTF8(_ input: UnsafeBufferPointer<UInt8>) -> String {
    String(_StringGuts(copying: input))
  }

  public static func _uncheckedFromUTF8(_ input: UnsafeBufferPointer<UInt8>, isASCII: Bool) -> String {
    _uncheckedFromUTF8(input)
  }

  public static func _fromASCII(_ input: UnsafeBufferPointer<UInt8>) -> String { _uncheckedFromUTF8(input) }

  public static func _fromUTF8Repairing(_ input: UnsafeBufferPointer<UInt8>) -> (result: String, repairsMade: Bool) {
    let result = String(fromHost: { hostRepair($0, input) })
    return (result, !result.utf8.elementsEqual(input))
  }

  public init<C: Collection, Encoding: _UnicodeEncoding>(decoding codeUnits: C, as sourceEncoding: Encoding.Type)
  where C.Element == Encoding.CodeUnit {
    let bytes = codeUnits.map { UInt8(truncatingIfNeeded: $0) }
    self = bytes.withUnsafeBufferPointer { Self._fromUTF8Repairing($0).result }
  }

  public init(
    unsafeUninitializedCapacity capacity: Int,
    initializingUTF8With initializer: (_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int
  ) rethrows {
    let buffer = Scratch.allocate(capacity: capacity)
    defer { buffer.deallocate() }
    self = Self._fromUTF8Repairing(Bytes(buffer, count: try initializer(buffer))).result
  }

  public init(cString: UnsafePointer<CChar>) { self.init(cString: UnsafePointer<UInt8>(cString._rawValue)) }

  public init(cString: UnsafePointer<UInt8>) {
    var length = 0
    while cString[length] != 0 { length += 1 }
    self = Self._fromUTF8Repairing(Bytes(start: cString, count: length)).result
  }

  public func withCString<Result>(_ body: (UnsafePointer<Int8>) throws -> Result) rethrows -> Result {
    try _guts._slowWithCString(body)
  }

  public var utf8CString: ContiguousArray<CChar> {
    _guts.withBytes {
      ContiguousArray(UnsafeBufferPointer<CChar>(start: UnsafePointer($0.start._rawValue), count: $0.count + 1))
    }
  }
}
