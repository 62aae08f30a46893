import Swift

public struct AsyncStream<Element>: AsyncSequence {
  public struct Continuation: Sendable {
    public enum Termination: Hashable { case finished, cancelled }
    public enum YieldResult { case enqueued(remaining: Int), dropped(Element), terminated }
    public enum BufferingPolicy { case unbounded, bufferingOldest(Int), bufferingNewest(Int) }

    let channel: Channel

    public func yield(_ value: __owned Element) -> YieldResult { channel.send(value) }
    public func finish() { channel.close(.finished) }

    public var onTermination: (@Sendable (Termination) -> Void)? {
      get { channel.onTermination }
      nonmutating set { channel.onTermination = newValue }
    }
  }

  /// What lies between the two ends. There is one thread, so it needs no lock.
  final class Channel: @unchecked Sendable {
    let policy: Continuation.BufferingPolicy
    var unread: [Element] = []
    var readers: [CheckedContinuation<Element?, Never>] = []
    var isClosed = false
    var onTermination: (@Sendable (Continuation.Termination) -> Void)?

    init(_ policy: Continuation.BufferingPolicy) { self.policy = policy }

    func send(_ value: Element) -> Continuation.YieldResult {
      if isClosed { return .terminated }
      var (room, keepsOldest) = (Int.max, true)
      switch policy {
      case .unbounded: break
      case .bufferingOldest(let limit): room = limit - unread.count
      case .bufferingNewest(let limit): (room, keepsOldest) = (limit - unread.count, false)
      }
      if !readers.isEmpty {
        readers.remove(at: 0).resume(returning: value)
        return .enqueued(remaining: room)
      }
      if room <= 0 && keepsOldest { return .dropped(value) }
      unread.append(value)
      return room <= 0 ? .dropped(unread.remove(at: 0)) : .enqueued(remaining: room == .max ? room : room - 1)
    }

    func receive() async -> Element? {
      await withTaskCancellationHandler(
        operation: {
          if !unread.isEmpty { return unread.remove(at: 0) }
          return isClosed ? nil : await withCheckedContinuation(isolation: nil, function: "") { readers.append($0) }
        }, onCancel: { close(.cancelled) }, isolation: nil)
    }

    func close(_ reason: Continuation.Termination) {
      let handler = onTermination
      (isClosed, onTermination) = (true, nil)
      handler?(reason)
      while !readers.isEmpty { readers.remove(at: 0).resume(returning: nil) }
    }
  }

  /// The reading end, which cancels the stream when the last reader lets go of it.
  final class Outlet {
    let channel: Channel

    init(_ channel: Channel) { self.channel = channel }
    deinit { channel.close(.cancelled) }
  }

  public struct Iterator: AsyncIteratorProtocol {
    public typealias Failure = Never
    let outlet: Outlet

    public mutating func next() async -> Element? { await outlet.channel.receive() }
    public mutating func next(isolation actor: isolated (any Actor)?) async -> Element? { await next() }
  }

  let outlet: Outlet

  public init(_ type: Element.Type, bufferingPolicy: Continuation.BufferingPolicy, _ build: (Continuation) -> Void) {
    outlet = Outlet(Channel(bufferingPolicy))
    build(Continuation(channel: outlet.channel))
  }

  public static func makeStream(
    of type: Element.Type, bufferingPolicy: Continuation.BufferingPolicy
  ) -> (stream: Self, continuation: Continuation) {
    let stream = Self(type, bufferingPolicy: bufferingPolicy) { _ in }
    return (stream, Continuation(channel: stream.outlet.channel))
  }

  public func makeAsyncIterator() -> Iterator { Iterator(outlet: outlet) }
}
