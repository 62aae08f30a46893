define hidden swiftcc i64 @"$s4Cafe8takeawayySiAA5DrinkCF"(ptr %0) #9 {
entry:
  %drink.debug = alloca ptr, align 8
  call void @llvm.memset.p0.i64(ptr align 8 %drink.debug, i8 0, i64 8, i1 false)
  store ptr %0, ptr %drink.debug, align 8
  %1 = load ptr, ptr %0, align 8
  %2 = getelementptr inbounds ptr, ptr %1, i64 14
  %3 = load ptr, ptr %2, align 8
  %4 = call swiftcc i64 %3(ptr swiftself %0)
  %5 = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %4, i64 20)
  %6 = extractvalue { i64, i1 } %5, 0
  %7 = extractvalue { i64, i1 } %5, 1
  %8 = call i1 @llvm.expect.i1(i1 %7, i1 false)
  br i1 %8, label %10, label %9

9:
  ret i64 %6

10:
  call void @llvm.trap()
  unreachable
}
