import Swift

@frozen public struct UnownedSerialExecutor: Sendable {
  @usableFromInline var executor: Builtin.Executor

  public init(_ executor: Builtin.Executor) { self.executor = executor }
}

public protocol Actor: AnyObject, Sendable {
  nonisolated var unownedExecutor: UnownedSerialExecutor { get }
}

public protocol GlobalActor {
  associatedtype ActorType: Actor
  static var shared: ActorType { get }
  static var sharedUnownedExecutor: UnownedSerialExecutor { get }
}

extension GlobalActor {
  public static var sharedUnownedExecutor: UnownedSerialExecutor { shared.unownedExecutor }
}

@globalActor public final actor MainActor: GlobalActor {
  public static let shared = MainActor()

  public static var sharedUnownedExecutor: UnownedSerialExecutor {
    UnownedSerialExecutor(Builtin.buildMainActorExecutorRef())
  }

  public nonisolated var unownedExecutor: UnownedSerialExecutor { Self.sharedUnownedExecutor }
}
