import Swift

public protocol AsyncIteratorProtocol<Element, Failure> {
  associatedtype Element
  associatedtype Failure: Error = any Error

  mutating func next() async throws -> Element?
  mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element?
}

extension AsyncIteratorProtocol {
  public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element? {
    try await narrowing(to: Failure.self) { try await next() }
  }
}

/// Runs code that throws only one type of error, though it does not say so.
func narrowing<T, E: Error>(to: E.Type, _ body: () async throws -> T) async throws(E) -> T {
  do { return try await body() } catch { throw error as! E }
}

public protocol AsyncSequence<Element, Failure> {
  associatedtype AsyncIterator: AsyncIteratorProtocol
  associatedtype Element where AsyncIterator.Element == Element
  associatedtype Failure = any Error where AsyncIterator.Failure == Failure

  __consuming func makeAsyncIterator() -> AsyncIterator
}

extension AsyncSequence {
  public func reduce<Result>(
    _ initial: Result, _ combine: (Result, Element) async throws -> Result
  ) async throws -> Result {
    var result = initial
    for try await element in self { result = try await combine(result, element) }
    return result
  }

  public func reduce<Result>(
    into initial: __owned Result, _ update: (inout Result, Element) async throws -> Void
  ) async throws -> Result {
    var result = initial
    for try await element in self { try await update(&result, element) }
    return result
  }
}
