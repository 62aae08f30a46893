_$s4Cafe8takeawayySiAA5DrinkCF:
	sub	sp, sp, #48
	stp	x20, x19, [sp, #16]
	stp	x29, x30, [sp, #32]
	add	x29, sp, #32
	mov	x20, x0
	str	xzr, [sp, #8]
	mov	x0, x20
	str	x0, [sp, #8]
	ldr	x8, [x20]
	ldr	x8, [x8, #112]
	blr	x8
	adds	x8, x0, #20
	str	x8, [sp]
	cset	w8, vs
	tbnz	w8, #0, LBB8_2
	b	LBB8_1
LBB8_1:
	ldr	x0, [sp]
	ldp	x29, x30, [sp, #32]
	ldp	x20, x19, [sp, #16]
	add	sp, sp, #48
	ret
LBB8_2:
	brk	#0x1
