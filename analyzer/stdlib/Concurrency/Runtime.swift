// The runtime's entry points, which are in analyzer/src/run/shims. The compiler knows the async ones by name.

import Swift

@_silgen_name("swift_task_getCurrent") func currentTask() -> UnsafeRawPointer?
@_silgen_name("swift_task_isCancelled") func hasBeenCancelled(_ task: UnsafeRawPointer) -> Bool
@_silgen_name("swift_task_currentPriority") func priority(of task: UnsafeRawPointer) -> UInt8
@_silgen_name("swift_task_cancel") func cancelTask(_ task: Builtin.NativeObject)
@_silgen_name("swift_task_future_wait_throwing") func outcome<T>(of task: Builtin.NativeObject) async throws -> T
@_silgen_name("swift_task_addCancellationHandler") func pushCancellationHandler(_ handler: () -> Void)
@_silgen_name("swift_task_removeCancellationHandler") func popCancellationHandler()

@_silgen_name("swift_taskGroup_wait_next_throwing") func nextOutcome<T>(in group: Builtin.RawPointer) async throws -> T?
@_silgen_name("swift_taskGroup_isEmpty") func hasNoChildren(_ group: Builtin.RawPointer) -> Bool
@_silgen_name("swift_taskGroup_isCancelled") func hasBeenCancelled(group: Builtin.RawPointer) -> Bool
@_silgen_name("swift_taskGroup_cancelAll") func cancelChildren(_ group: Builtin.RawPointer)

@_silgen_name("swiftscope_resume_after") func resume(
  _ continuation: Builtin.RawUnsafeContinuation, after nanoseconds: UInt64)
@_silgen_name("swiftscope_now") func nanosecondsSinceStart() -> UInt64

/// Where this is declared, the compiler awaits a continuation through the runtime.
@_alwaysEmitIntoClient public func _abiEnableAwaitContinuation() {}
