// What Swift cannot say: objects in static memory, and two calling conventions.

// immortal NAME, CLASS, ACCESSOR: begins an object whose count never changes, and makes a function that returns it.
.macro immortal name, class, accessor
  .text
  .globl \accessor
\accessor:
  adrp x0, \name
  add x0, x0, :lo12:\name
  ret
  .data
  .p2align 4
  .globl \name
\name:
  .quad "\class", 0x80000004FFFFFFFF
.endm

immortal _swiftEmptyArrayStorage, $ss19__EmptyArrayStorageCN, empty_array
  .quad 0, 1                    // count, capacity and flags

immortal _swiftEmptyDictionarySingleton, $ss26__EmptyDictionarySingletonCN, empty_dictionary
  .quad 0, 0, 0, 0              // count, capacity, scale and age, seed
  .quad 1, 1, ~1                // keys, values, a table of one empty bucket

immortal _swiftEmptySetSingleton, $ss19__EmptySetSingletonCN, empty_set
  .quad 0, 0, 0, 0
  .quad 1, ~1

.text

// A key path's accessor is the last argument, after those that it takes.
.globl call_getter, call_setter
call_getter:
  br x3
call_setter:
  br x4

// coroutine NAME, BEGIN: takes a buffer, a root and a key path, and returns the function that ends the access and the
// value's address. BEGIN returns a KeyPathLoan, which waits in the buffer, and that address.
.macro coroutine name, begin
  .globl \name
\name:
  stp x29, x30, [sp, #-32]!
  mov x29, sp
  str x0, [sp, #16]
  mov x0, x1
  mov x1, x2
  bl \begin
  ldr x2, [sp, #16]
  str x0, [x2]
  adr x0, resume
  ldp x29, x30, [sp], #32
  ret
.endm

coroutine swift_readAtKeyPath, begin_read
coroutine swift_modifyAtWritableKeyPath, begin_modify
coroutine swift_modifyAtReferenceWritableKeyPath, begin_modify

resume:
  ldr x0, [x0]
  b end_loan

// alias NAME, TARGET: a second name for a function.
.macro alias name, target
  .globl "\name"
"\name":
  b "\target"
.endm

// Array's names for what ObjectArrays.swift has.
alias $sSa034_makeUniqueAndReserveCapacityIfNotB0yyFyXl_Ts5, $ss15ContiguousArrayV034_makeUniqueAndReserveCapacityIfNotD0yyFyXl_Ts5
alias $sSa12_endMutationyyFyXl_Ts5, $ss15ContiguousArrayV12_endMutationyyFyXl_Ts5
alias $sSa37_appendElementAssumeUniqueAndCapacity_03newB0ySi_xntFyXl_Ts5, $ss15ContiguousArrayV37_appendElementAssumeUniqueAndCapacity_03newD0ySi_xntFyXl_Ts5
alias $sSa16_createNewBuffer14bufferIsUnique15minimumCapacity13growForAppendySb_SiSbtFyXl_Ts5, $ss15ContiguousArrayV16_createNewBuffer14bufferIsUnique15minimumCapacity13growForAppendySb_SiSbtFyXl_Ts5

// On Darwin an Array holds an _ArrayBuffer, which is the same pointer unless the array is an NSArray.
alias $sSa28_allocateBufferUninitialized15minimumCapacitys06_ArrayB0VyxGSi_tFZ, $sSa28_allocateBufferUninitialized15minimumCapacitys016_ContiguousArrayB0VyxGSi_tFZ
alias $ss12_ArrayBufferV20_consumeAndCreateNew14bufferIsUnique15minimumCapacity13growForAppendAByxGSb_SiSbtFyXl_Ts5, $ss22_ContiguousArrayBufferV20_consumeAndCreateNew14bufferIsUnique15minimumCapacity13growForAppendAByxGSb_SiSbtFyXl_Ts5

// Linux has these in another module.
alias $sSy20FoundationEssentialsE10components11separatedBySaySSGqd___tSyRd__lF, $sSy10FoundationE10components11separatedBySaySSGqd___tSyRd__lF
alias $sSy20FoundationEssentialsE11capitalizedSSvg, $sSy10FoundationE11capitalizedSSvg
