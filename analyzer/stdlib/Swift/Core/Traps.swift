// How a run ends early: a trap is the program's fault, and a stop is this library's.

/// Traps as Swift does when a precondition of the library fails.
@inline(never) @usableFromInline
func fail(_ message: StaticString) -> Never { fail(with: message.description) }

@inline(never)
func fail(with message: String) -> Never { _assertionFailure("Fatal error", message, flags: 0) }

@_transparent @usableFromInline
func require(_ condition: Bool, _ message: StaticString) {
  if !condition { fail(message) }
}

/// Stops the run, rather than give a result that the real library might not.
public func unsupported(_ feature: StaticString) -> Never { hostStop(feature.bytes) }

public func _assertionFailure(_ prefix: StaticString, _ message: String, flags: UInt32) -> Never {
  let reason = message.isEmpty ? prefix.description : prefix.description + ": " + message
  reason._guts.withBytes { hostTrap($0) }
  Builtin.unreachable()
}

public func _assertionFailure(
  _ prefix: StaticString, _ message: String, file: StaticString, line: UInt, flags: UInt32
) -> Never { _assertionFailure(prefix, message, flags: flags) }

public func _assertionFailure(
  _ prefix: StaticString, _ message: StaticString, file: StaticString, line: UInt, flags: UInt32
) -> Never { _assertionFailure(prefix, message.description, flags: flags) }

public func _fatalErrorMessage(
  _ prefix: StaticString, _ message: StaticString, file: StaticString, line: UInt, flags: UInt32
) -> Never { _assertionFailure(prefix, message.description, flags: flags) }

public func assertionFailure(_ message: @autoclosure () -> String, file: StaticString, line: UInt) {
  fail(with: message())
}

public func _diagnoseUnavailableCodeReached() -> Never { fail("Unavailable code reached") }

@_transparent
public func _diagnoseUnexpectedNilOptional(
  _filenameStart: Builtin.RawPointer, _filenameLength: Builtin.Word, _filenameIsASCII: Builtin.Int1,
  _line: Builtin.Word, _isImplicitUnwrap: Builtin.Int1
) { fail("Unexpectedly found nil while unwrapping an Optional value") }

public func _unimplementedInitializer(
  className: StaticString, initName: StaticString, file: StaticString, line: UInt, column: UInt
) -> Never { fail("Use of unimplemented initializer") }
