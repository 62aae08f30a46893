// Static calls and vtable calls.

class Drink {
  var shots = 1

  func cents() -> Int { 200 + 50 * shots }
  func seconds() -> Int { 25 * shots }
  // Final: no slot in the vtable.
  final func addShot() { shots += 1 }
}

class Latte: Drink {
  override func cents() -> Int { 380 }
  func foam() -> Int { 2 }
}

final class Mocha: Latte {
  override func seconds() -> Int { 90 }
  override func foam() -> Int { 1 }
}

extension Drink {
  // In an extension: no slot either.
  func isStrong() -> Bool { shots > 2 }
}

// The receiver's class picks the code.
@inline(never)
func takeaway(_ drink: Drink) -> Int {
  drink.cents() + 20
}

func makeDrink(_ choice: Int) -> Drink {
  let drink = [Drink(), Latte(), Mocha()][choice]
  if !drink.isStrong() { drink.addShot() }
  return drink
}
