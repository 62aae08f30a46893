// A program has its own copies of `addTask`, which call the runtime.

import Swift

@frozen public struct TaskGroup<ChildTaskResult: Sendable>: AsyncSequence {
  @usableFromInline let _group: Builtin.RawPointer

  public struct Iterator: AsyncIteratorProtocol {
    public typealias Failure = Never
    var group: TaskGroup

    public mutating func next() async -> ChildTaskResult? { await group.next(isolation: nil) }

    public mutating func next(isolation actor: isolated (any Actor)?) async -> ChildTaskResult? {
      await group.next(isolation: actor)
    }
  }

  public func makeAsyncIterator() -> Iterator { Iterator(group: self) }

  public var isEmpty: Bool { hasNoChildren(_group) }
  public var isCancelled: Bool { hasBeenCancelled(group: _group) }
  public func cancelAll() { cancelChildren(_group) }

  public mutating func next() async -> ChildTaskResult? { await next(isolation: nil) }

  public mutating func next(isolation: isolated (any Actor)?) async -> ChildTaskResult? {
    try! await nextOutcome(in: _group)
  }

  public mutating func awaitAllRemainingTasks() async { await awaitAllRemainingTasks(isolation: nil) }

  public mutating func awaitAllRemainingTasks(isolation: isolated (any Actor)?) async {
    while !isEmpty { _ = await next(isolation: isolation) }
  }
}

@frozen public struct ThrowingTaskGroup<ChildTaskResult: Sendable, Failure: Error>: AsyncSequence {
  @usableFromInline let _group: Builtin.RawPointer

  /// It ends after the first error.
  public struct Iterator: AsyncIteratorProtocol {
    var group: ThrowingTaskGroup?

    public mutating func next() async throws -> ChildTaskResult? { try await next(isolation: nil) }

    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> ChildTaskResult? {
      do { return try await group?.next(isolation: actor) } catch {
        group = nil
        throw error as! Failure
      }
    }
  }

  public func makeAsyncIterator() -> Iterator { Iterator(group: self) }

  public var isEmpty: Bool { hasNoChildren(_group) }
  public var isCancelled: Bool { hasBeenCancelled(group: _group) }
  public func cancelAll() { cancelChildren(_group) }

  public mutating func next() async throws -> ChildTaskResult? { try await next(isolation: nil) }

  public mutating func next(isolation: isolated (any Actor)?) async throws -> ChildTaskResult? {
    try await nextOutcome(in: _group)
  }

  @_silgen_name("$sScg10nextResults0B0Oyxq_GSgyYaKF")
  public mutating func nextResult() async throws -> Result<ChildTaskResult, Failure>? {
    do { return try await next(isolation: nil).map { .success($0) } } catch { return .failure(error as! Failure) }
  }

  public mutating func awaitAllRemainingTasks() async { await awaitAllRemainingTasks(isolation: nil) }

  public mutating func awaitAllRemainingTasks(isolation: isolated (any Actor)?) async {
    while !isEmpty { _ = try? await next(isolation: isolation) }
  }
}

public func withTaskGroup<ChildTaskResult: Sendable, GroupResult>(
  of: ChildTaskResult.Type, returning: GroupResult.Type, isolation: isolated (any Actor)?,
  body: (inout TaskGroup<ChildTaskResult>) async -> GroupResult
) async -> GroupResult {
  try! await withThrowingTaskGroup(of: of, returning: returning, isolation: isolation) {
    var group = TaskGroup<ChildTaskResult>(_group: $0._group)
    return await body(&group)
  }
}

public func withThrowingTaskGroup<ChildTaskResult: Sendable, GroupResult>(
  of: ChildTaskResult.Type, returning: GroupResult.Type, isolation: isolated (any Actor)?,
  body: (inout ThrowingTaskGroup<ChildTaskResult, any Error>) async throws -> GroupResult
) async rethrows -> GroupResult {
  var group = ThrowingTaskGroup<ChildTaskResult, any Error>(_group: Builtin.createTaskGroup(ChildTaskResult.self))
  defer { Builtin.destroyTaskGroup(group._group) }
  do {
    let result = try await body(&group)
    await group.awaitAllRemainingTasks(isolation: isolation)
    return result
  } catch {
    group.cancelAll()
    await group.awaitAllRemainingTasks(isolation: isolation)
    throw error
  }
}
