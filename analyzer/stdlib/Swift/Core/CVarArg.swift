// The arguments of variadic C functions, as far as `String(format:)` needs them.

public protocol CVarArg {
  var _cVarArgEncoding: [Int] { get }
}

extension CVarArg where Self: BinaryInteger {
  public var _cVarArgEncoding: [Int] { [Int(truncatingIfNeeded: self)] }
}

extension Int: CVarArg {}
extension Int8: CVarArg {}
extension Int16: CVarArg {}
extension Int32: CVarArg {}
extension Int64: CVarArg {}
extension UInt: CVarArg {}
extension UInt8: CVarArg {}
extension UInt16: CVarArg {}
extension UInt32: CVarArg {}
extension UInt64: CVarArg {}

extension Double: CVarArg {
  public var _cVarArgEncoding: [Int] { bitPattern._cVarArgEncoding }
}

extension Float: CVarArg {
  public var _cVarArgEncoding: [Int] { Double(self)._cVarArgEncoding }
}

extension String {
  public var _formattedByHost: String { _guts.withBytes { call in String(fromHost: { hostFormat($0, call) }) } }
}
