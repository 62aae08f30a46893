// Casts to a protocol look up a conformance.

protocol Seasonal {}

@inline(never)
func price(of thing: Any) -> Int? {
  (thing as? any Priced)?.cents
}

@inline(never)
func brewTime(of thing: Any) -> Int? {
  (thing as? any Brewable)?.seconds()
}

@inline(never)
func isSeasonal(_ thing: Any) -> Bool {
  thing is any Seasonal
}

func checkShelf(_ cookie: Cookie) {
  let pair = Combo(first: cookie, second: cookie)
  let numbers = Combo(first: 1, second: 2)
  print(price(of: cookie) ?? 0)      // hit
  print(isSeasonal(cookie))          // miss
  print(brewTime(of: Mocha()) ?? 0)  // inherited
  print(price(of: pair) ?? 0)        // condition met
  print(price(of: numbers) ?? 0)     // and not met
}
