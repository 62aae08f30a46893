// String(format:). The interpreter reads the format, as `printf` would.

import Swift

extension String: CVarArg {
  public var _cVarArgEncoding: [Int] { unsupported("a string as an argument of a C function") }
}

extension String {
  public init(format: __shared String, _ arguments: CVarArg...) { self.init(format: format, arguments: arguments) }

  public init(format: __shared String, arguments: __shared [CVarArg]) {
    // Each argument follows as its kind, its value and a NUL.
    var call = format + "\0"
    for argument in arguments {
      if let text = argument as? String {
        call += "@" + text + "\0"
      } else {
        call += (argument is Double || argument is Float ? "f" : "d") + String(argument._cVarArgEncoding[0]) + "\0"
      }
    }
    self = call._formattedByHost
  }
}
