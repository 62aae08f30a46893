class Drink {
  func cents() -> Int { 250 }
  func seconds() -> Int { 25 }
}

class Latte: Drink {
  override func cents() -> Int { 380 }
}

func takeaway(_ drink: Drink) -> Int {
  drink.cents() + 20
}

func twoDrinks() {
  let plain = Drink()
  let milky = Latte()
  print(takeaway(plain))
  print(takeaway(milky))
}
