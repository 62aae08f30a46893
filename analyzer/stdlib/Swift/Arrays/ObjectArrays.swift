// An optimized program shares one copy of these among all arrays of objects. Array and ContiguousArray are alike in
// memory, so Support.s gives each function the other's name too.

extension ContiguousArray where Element == AnyObject {
  @_silgen_name("$ss15ContiguousArrayV034_makeUniqueAndReserveCapacityIfNotD0yyFyXl_Ts5")
  public mutating func makeUniqueForAppend() { _makeUniqueAndReserveCapacityIfNotUnique() }

  @_silgen_name("$ss15ContiguousArrayV12_endMutationyyFyXl_Ts5")
  public mutating func endMutation() {}

  @_silgen_name("$ss15ContiguousArrayV15reserveCapacityyySiFyXl_Ts5")
  public mutating func reserve(_ capacity: Int) { reserveCapacity(capacity) }

  @_silgen_name("$ss15ContiguousArrayV20_reserveCapacityImpl07minimumD013growForAppendySi_SbtFyXl_Ts5")
  public mutating func reserve(_ capacity: Int, growForAppend: Bool) {
    _buffer.makeUnique(minimumCapacity: capacity, growForAppend: growForAppend)
  }

  @_silgen_name("$ss15ContiguousArrayV36_reserveCapacityAssumingUniqueBuffer8oldCountySi_tFyXl_Ts5")
  public mutating func reserveOneMore(oldCount: Int) { reserveCapacityForAppend(newElementsCount: 1) }

  @_silgen_name("$ss15ContiguousArrayV37_appendElementAssumeUniqueAndCapacity_03newD0ySi_xntFyXl_Ts5")
  public mutating func place(oldCount: Int, _ element: __owned AnyObject) {
    _appendElementAssumeUniqueAndCapacity(oldCount, newElement: element)
  }

  @_silgen_name(
    "$ss15ContiguousArrayV16_createNewBuffer14bufferIsUnique15minimumCapacity13growForAppendySb_SiSbtFyXl_Ts5")
  public mutating func reallocate(isUnique: Bool, minimumCapacity: Int, growForAppend: Bool) {
    _buffer = _buffer.reallocated(isUnique: isUnique, minimumCapacity: minimumCapacity, growForAppend: growForAppend)
  }

  @_silgen_name(
    "$ss22_ContiguousArrayBufferV20_consumeAndCreateNew14bufferIsUnique15minimumCapacity13growForAppendAByxGSb_SiSbtFyXl_Ts5"
  )
  public __consuming func reallocated(isUnique: Bool, minimumCapacity: Int, growForAppend: Bool) -> Self {
    Self(
      _buffer: _buffer.reallocated(isUnique: isUnique, minimumCapacity: minimumCapacity, growForAppend: growForAppend))
  }
}
