import Swift

@rethrows public protocol AsyncIteratorProtocol<Element, Failure> {
  associatedtype Element
  associatedtype Failure: Error = any Error

  mutating func next() async throws -> Element?
  mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element?
}

extension AsyncIteratorProtocol {
  public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element? {
    do { return try await next() } catch { throw error as! Failure }
  }
}

@rethrows public protocol AsyncSequence<Element, Failure> {
  associatedtype AsyncIterator: AsyncIteratorProtocol
  associatedtype Element where AsyncIterator.Element == Element
  associatedtype Failure = any Error where AsyncIterator.Failure == Failure

  __consuming func makeAsyncIterator() -> AsyncIterator
}

extension AsyncSequence {
  public func reduce<Result>(
    _ initial: Result, _ combine: (Result, Element) async throws -> Result
  ) async rethrows -> Result {
    try await reduce(into: initial) { $0 = try await combine($0, $1) }
  }

  public func reduce<Result>(
    into initial: __owned Result, _ update: (inout Result, Element) async throws -> Void
  ) async rethrows -> Result {
    var (result, iterator) = (initial, makeAsyncIterator())
    while let element = try await iterator.next() { try await update(&result, element) }
    return result
  }
}
