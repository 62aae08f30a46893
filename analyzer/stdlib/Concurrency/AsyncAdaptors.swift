// Async sequences made of others. An optimized program inlines `next`, and reads these properties by their names.

import Swift

extension AsyncSequence {
  public __consuming func map<Transformed>(
    _ transform: @escaping (Element) async -> Transformed
  ) -> AsyncMapSequence<Self, Transformed> { AsyncMapSequence(self, transform: transform) }

  public __consuming func filter(_ isIncluded: @escaping (Element) async -> Bool) -> AsyncFilterSequence<Self> {
    AsyncFilterSequence(self, isIncluded: isIncluded)
  }

  public __consuming func prefix(_ count: Int) -> AsyncPrefixSequence<Self> { AsyncPrefixSequence(self, count: count) }

  public func first(where predicate: (Element) async throws -> Bool) async throws -> Element? {
    for try await element in self where try await predicate(element) { return element }
    return nil
  }

  public func contains(where predicate: (Element) async throws -> Bool) async throws -> Bool {
    try await first(where: predicate) != nil
  }
}

extension AsyncSequence where Element: Equatable {
  public func contains(_ search: Element) async throws -> Bool { try await contains { $0 == search } }
}

public struct AsyncMapSequence<Base: AsyncSequence, Transformed>: AsyncSequence {
  public let base: Base
  public let transform: (Base.Element) async -> Transformed

  public init(_ base: Base, transform: @escaping (Base.Element) async -> Transformed) {
    self.base = base
    self.transform = transform
  }

  public struct Iterator: AsyncIteratorProtocol {
    public typealias Failure = Base.Failure

    public var baseIterator: Base.AsyncIterator
    public let transform: (Base.Element) async -> Transformed

    public init(_ baseIterator: Base.AsyncIterator, transform: @escaping (Base.Element) async -> Transformed) {
      self.baseIterator = baseIterator
      self.transform = transform
    }

    public mutating func next() async throws -> Transformed? { try await next(isolation: nil) }

    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Base.Failure) -> Transformed? {
      guard let element = try await baseIterator.next(isolation: actor) else { return nil }
      return await transform(element)
    }
  }

  public __consuming func makeAsyncIterator() -> Iterator { Iterator(base.makeAsyncIterator(), transform: transform) }
}

public struct AsyncFilterSequence<Base: AsyncSequence>: AsyncSequence {
  public let base: Base
  public let isIncluded: (Base.Element) async -> Bool

  public init(_ base: Base, isIncluded: @escaping (Base.Element) async -> Bool) {
    self.base = base
    self.isIncluded = isIncluded
  }

  public struct Iterator: AsyncIteratorProtocol {
    public typealias Failure = Base.Failure

    public var baseIterator: Base.AsyncIterator
    public let isIncluded: (Base.Element) async -> Bool

    public init(_ baseIterator: Base.AsyncIterator, isIncluded: @escaping (Base.Element) async -> Bool) {
      self.baseIterator = baseIterator
      self.isIncluded = isIncluded
    }

    public mutating func next() async throws -> Base.Element? { try await next(isolation: nil) }

    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Base.Failure) -> Base.Element? {
      while let element = try await baseIterator.next(isolation: actor) {
        if await isIncluded(element) { return element }
      }
      return nil
    }
  }

  public __consuming func makeAsyncIterator() -> Iterator { Iterator(base.makeAsyncIterator(), isIncluded: isIncluded) }
}

public struct AsyncPrefixSequence<Base: AsyncSequence>: AsyncSequence {
  public let base: Base
  public let count: Int

  public init(_ base: Base, count: Int) {
    self.base = base
    self.count = count
  }

  public struct Iterator: AsyncIteratorProtocol {
    public typealias Failure = Base.Failure

    public var baseIterator: Base.AsyncIterator
    public var remaining: Int

    public init(_ baseIterator: Base.AsyncIterator, count: Int) {
      self.baseIterator = baseIterator
      remaining = count
    }

    public mutating func next() async throws -> Base.Element? { try await next(isolation: nil) }

    public mutating func next(isolation actor: isolated (any Actor)?) async throws(Base.Failure) -> Base.Element? {
      if remaining == 0 { return nil }
      remaining -= 1
      return try await baseIterator.next(isolation: actor)
    }
  }

  public __consuming func makeAsyncIterator() -> Iterator { Iterator(base.makeAsyncIterator(), count: count) }
}
