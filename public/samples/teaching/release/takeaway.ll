define hidden swiftcc i64 @"$s4Cafe8takeawayySiAA5DrinkCF"(ptr %0) local_unnamed_addr #1 {
entry:
  %1 = load ptr, ptr %0, align 8
  %2 = getelementptr inbounds ptr, ptr %1, i64 14
  %3 = load ptr, ptr %2, align 8
  %4 = tail call swiftcc i64 %3(ptr nonnull swiftself %0)
  %5 = tail call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %4, i64 20)
  %6 = extractvalue { i64, i1 } %5, 1
  br i1 %6, label %9, label %7

7:
  %8 = extractvalue { i64, i1 } %5, 0
  ret i64 %8

9:
  tail call void asm sideeffect "", "n"(i32 0) #10
  tail call void @llvm.trap()
  unreachable
}
