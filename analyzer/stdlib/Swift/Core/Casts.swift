// The runtime calls these for a cast that only the library can make. Each initializes `target` if it succeeds.

private func store<T>(_ value: T?, in target: UnsafeMutablePointer<T>) -> Bool {
  guard let value else { return false }
  target.initialize(to: value)
  return true
}

@_silgen_name("_swift_arrayDownCastConditionalIndirect")
public func castArray<Source, Target>(_ source: UnsafePointer<[Source]>, _ target: UnsafeMutablePointer<[Target]>)
  -> Bool
{
  store(_arrayConditionalCast(source.pointee), in: target)
}

@_silgen_name("_swift_setDownCastConditionalIndirect")
public func castSet<Source, Target>(_ source: UnsafePointer<Set<Source>>, _ target: UnsafeMutablePointer<Set<Target>>)
  -> Bool
{
  store(_setDownCastConditional(source.pointee), in: target)
}

@_silgen_name("_swift_dictionaryDownCastConditionalIndirect")
public func castDictionary<SourceKey, SourceValue, Key, Value>(
  _ source: UnsafePointer<[SourceKey: SourceValue]>, _ target: UnsafeMutablePointer<[Key: Value]>
) -> Bool { store(_dictionaryDownCastConditional(source.pointee), in: target) }

@_silgen_name("_swift_convertToAnyHashableIndirect")
public func castToAnyHashable<H: Hashable>(_ source: UnsafePointer<H>, _ target: UnsafeMutablePointer<AnyHashable>) {
  target.initialize(to: AnyHashable(source.pointee))
}

@_silgen_name("_swift_anyHashableDownCastConditionalIndirect")
public func castFromAnyHashable<T>(_ source: UnsafePointer<AnyHashable>, _ target: UnsafeMutablePointer<T>) -> Bool {
  store(source.pointee.base as? T, in: target)
}
