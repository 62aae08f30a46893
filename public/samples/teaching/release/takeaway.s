_$s4Cafe8takeawayySiAA5DrinkCF:
	stp	x20, x19, [sp, #-32]!
	stp	x29, x30, [sp, #16]
	add	x29, sp, #16
	ldr	x8, [x0]
	ldr	x8, [x8, #112]
	mov	x20, x0
	blr	x8
	adds	x0, x0, #20
	b.vs	LBB1_2
	ldp	x29, x30, [sp, #16]
	ldp	x20, x19, [sp], #32
	ret
LBB1_2:
	; InlineAsm Start
	; InlineAsm End
	brk	#0x1
