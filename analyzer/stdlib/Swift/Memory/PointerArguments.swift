// The compiler calls these when an argument is passed as a pointer. The object keeps the memory alive.

@_transparent
public func _convertPointerToPointerArgument<From: _Pointer, To: _Pointer>(_ from: From) -> To { To(from._rawValue) }

@_transparent
public func _convertInOutToPointerArgument<To: _Pointer>(_ from: Builtin.RawPointer) -> To { To(from) }

public func _convertConstArrayToPointerArgument<Element, To: _Pointer>(_ array: [Element]) -> (AnyObject?, To) {
  (array._buffer.owner, To(array._buffer.firstElementAddress._rawValue))
}

public func _convertMutableArrayToPointerArgument<Element, To: _Pointer>(_ array: inout [Element]) -> (AnyObject?, To) {
  array._makeMutableAndUnique()
  return _convertConstArrayToPointerArgument(array)
}

public func _convertConstStringToUTF8PointerArgument<To: _Pointer>(_ string: String) -> (AnyObject?, To) {
  _convertConstArrayToPointerArgument(Array(string.utf8CString))
}
