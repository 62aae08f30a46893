// A program has its own copies of the initializers, which call the runtime.

import Swift

@frozen public struct Task<Success: Sendable, Failure: Error>: Sendable {
  @usableFromInline let _task: Builtin.NativeObject

  public var value: Success {
    get async throws { try await outcome(of: _task) }
  }

  public var result: Result<Success, Failure> {
    get async {
      do { return .success(try await outcome(of: _task)) } catch { return .failure(error as! Failure) }
    }
  }

  public func cancel() { cancelTask(_task) }

  public var isCancelled: Bool { hasBeenCancelled(address) }

  var address: UnsafeRawPointer { unsafeBitCast(_task, to: UnsafeRawPointer.self) }
}

extension Task where Failure == Never {
  public var value: Success {
    get async { try! await outcome(of: _task) }
  }
}

extension Task: Hashable {
  public static func == (one: Self, other: Self) -> Bool { one.address == other.address }

  public func hash(into hasher: inout Hasher) { hasher.combine(unsafeBitCast(_task, to: Int.self)) }
}

extension Task where Success == Never, Failure == Never {
  public static var isCancelled: Bool { currentTask().map(hasBeenCancelled) ?? false }

  public static var currentPriority: TaskPriority {
    TaskPriority(rawValue: currentTask().map(priority) ?? TaskPriority.default.rawValue)
  }

  public static func checkCancellation() throws {
    if isCancelled { throw CancellationError() }
  }

  public static func yield() async { await sleep(0) }

  public static func sleep(_ nanoseconds: UInt64) async {
    let _: Void = await Builtin.withUnsafeContinuation { resume($0, after: nanoseconds) }
  }

  public static func sleep(nanoseconds: UInt64) async throws {
    await sleep(nanoseconds)
    try checkCancellation()
  }
}

public struct CancellationError: Error {
  public init() {}
}

public func withTaskCancellationHandler<T>(
  operation: () async throws -> T, onCancel handler: @Sendable () -> Void, isolation: isolated (any Actor)?
) async rethrows -> T {
  pushCancellationHandler(handler)
  defer { popCancellationHandler() }
  return try await operation()
}

public struct TaskPriority: RawRepresentable, Sendable, Comparable {
  public var rawValue: UInt8

  public init(rawValue: UInt8) { self.rawValue = rawValue }

  public static var high: Self { Self(rawValue: 0x19) }
  public static var userInitiated: Self { high }
  public static var `default`: Self { Self(rawValue: 0x15) }
  public static var low: Self { Self(rawValue: 0x11) }
  public static var utility: Self { low }
  public static var background: Self { Self(rawValue: 0x09) }

  public static func == (one: Self, other: Self) -> Bool { one.rawValue == other.rawValue }
  public static func < (one: Self, other: Self) -> Bool { one.rawValue < other.rawValue }
}
