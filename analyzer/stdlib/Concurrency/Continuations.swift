import Swift

@frozen public struct UnsafeContinuation<T, E: Error>: Sendable {
  @usableFromInline var context: Builtin.RawUnsafeContinuation
}

public struct CheckedContinuation<T, E: Error>: Sendable {
  /// What the copies of one continuation share.
  final class Ticket: @unchecked Sendable {
    var unused: UnsafeContinuation<T, E>?
    let function: String

    init(_ continuation: UnsafeContinuation<T, E>, _ function: String) {
      unused = continuation
      self.function = function
    }

    func redeem() -> Builtin.RawUnsafeContinuation {
      guard let continuation = unused else {
        let misuse = "SWIFT TASK CONTINUATION MISUSE: " + function + " tried to resume its continuation more than once"
        _assertionFailure("Fatal error", misuse, flags: 0)
      }
      unused = nil
      return continuation.context
    }
  }

  let ticket: Ticket

  public init(continuation: UnsafeContinuation<T, E>, function: String) { ticket = Ticket(continuation, function) }

  public func resume(returning value: __owned T) { Builtin.resumeThrowingContinuationReturning(ticket.redeem(), value) }

  public func resume(throwing error: __owned E) { Builtin.resumeThrowingContinuationThrowing(ticket.redeem(), error) }
}

public func withCheckedContinuation<T>(
  isolation: isolated (any Actor)?, function: String, _ body: (CheckedContinuation<T, Never>) -> Void
) async -> T {
  await Builtin.withUnsafeContinuation { body(.init(continuation: .init(context: $0), function: function)) }
}

public func withCheckedThrowingContinuation<T>(
  isolation: isolated (any Actor)?, function: String, _ body: (CheckedContinuation<T, any Error>) -> Void
) async throws -> T {
  try await Builtin.withUnsafeThrowingContinuation { body(.init(continuation: .init(context: $0), function: function)) }
}
