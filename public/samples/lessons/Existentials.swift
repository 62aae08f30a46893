protocol Priced {
  func label() -> String
  func price() -> Int
}

struct Cookie: Priced {
  var name: String, cents: Int
  func label() -> String { name }
  func price() -> Int { cents }
}

func snack() {
  let cookie = Cookie(name: "Oat", cents: 180)
  let item: any Priced = cookie
  let cents = item.price()
  print(cents)
}

struct Bagel: Priced {
  var name: String, cents: Int, toasted: Bool
  func label() -> String { name }
  func price() -> Int { toasted ? cents + 20 : cents }
}

func breakfast() {
  let bagel = Bagel(name: "Rye", cents: 320, toasted: true)
  let item: any Priced = bagel
  let cents = item.price()
  print(cents)
}

func double<T: Priced>(_ item: T) -> Int {
  let cents = item.price()
  return 2 * cents
}

func pair() {
  let cookie = Cookie(name: "Oat", cents: 180)
  print(double(cookie))
}
