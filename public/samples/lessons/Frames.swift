func price(shots: Int) -> Int {
  let base = 200
  let extra = 50 * shots
  return base + extra
}

func bill(cups: Int) -> Int {
  let each = price(shots: 2)
  let sum = each * cups
  return sum
}

final class Guest {
  var name: String
  init(_ name: String) { self.name = name }
  deinit { print("Bye, " + name) }
}

var seats = 12

func visit() {
  let table = 4
  let guest = Guest("Ada")
  seats -= table
  print(guest.name)
}
