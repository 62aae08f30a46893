_$s4Cafe5LatteCMf:
	.quad	0
	.quad	_$s4Cafe5LatteCfD
	.quad	_$sBoWV
	.quad	_$s4Cafe5LatteCMm
	.quad	_$s4Cafe5DrinkCMf+24
	.quad	__objc_empty_cache
	.quad	0
	.quad	__DATA__TtC4Cafe5Latte+2
	.long	2
	.long	0
	.long	24
	.short	7
	.short	0
	.long	168
	.long	24
	.quad	_$s4Cafe5LatteCMn
	.quad	0
	.quad	16
	.quad	_$s4Cafe5DrinkC5shotsSivg
	.quad	_$s4Cafe5DrinkC5shotsSivs
	.quad	_$s4Cafe5DrinkC5shotsSivM
	.quad	_$s4Cafe5LatteC5centsSiyF
	.quad	_$s4Cafe5DrinkC7secondsSiyF
	.quad	_$s4Cafe5LatteCACycfC
	.quad	_$s4Cafe5LatteC4foamSiyF

