public protocol Error: Sendable {
  var _domain: String { get }
  var _code: Int { get }
  var _userInfo: AnyObject? { get }
}

extension Error {
  public var _domain: String { _typeName(type(of: self)) }
  public var _code: Int { unsupported("an error's code") }
  public var _userInfo: AnyObject? { nil }
}

extension Error where Self: RawRepresentable, RawValue: FixedWidthInteger {
  public var _code: Int { Int(truncatingIfNeeded: rawValue) }
}

@_silgen_name("swift_unexpectedError")
public func _unexpectedError(
  _ error: __owned Error, filenameStart: Builtin.RawPointer, filenameLength: Builtin.Word,
  filenameIsASCII: Builtin.Int1, line: Builtin.Word
) {
  fail(with: "'try!' expression unexpectedly raised an error: " + debugDescribe(error))
}

@_silgen_name("swift_errorInMain")
public func _errorInMain(_ error: Error) { fail(with: "Error raised at top level: " + debugDescribe(error)) }

/// The compiler calls this at each typed throw, for a debugger to stop at.
@_alwaysEmitIntoClient public func _willThrowTyped<E: Error>(_ error: E) {}

@frozen public enum Result<Success, Failure: Error> {
  case success(Success)
  case failure(Failure)

  public func map<NewSuccess>(_ transform: (Success) -> NewSuccess) -> Result<NewSuccess, Failure> {
    flatMap { .success(transform($0)) }
  }

  public func flatMap<NewSuccess>(
    _ transform: (Success) -> Result<NewSuccess, Failure>
  ) -> Result<NewSuccess, Failure> {
    switch self {
    case .success(let value): transform(value)
    case .failure(let error): .failure(error)
    }
  }

  public func mapError<NewFailure>(_ transform: (Failure) -> NewFailure) -> Result<Success, NewFailure> {
    switch self {
    case .success(let value): .success(value)
    case .failure(let error): .failure(transform(error))
    }
  }

  public func get() throws -> Success {
    switch self {
    case .success(let value): return value
    case .failure(let error): throw error
    }
  }
}

extension Result where Failure == Error {
  public init(catching body: () throws -> Success) {
    do { self = .success(try body()) } catch { self = .failure(error) }
  }
}

extension Result: Equatable where Success: Equatable, Failure: Equatable {}
extension Result: Hashable where Success: Hashable, Failure: Hashable {}
