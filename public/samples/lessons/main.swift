protocol Vehicle { func toll() -> Int }
struct Bike: Vehicle {
  var rider: String
  func toll() -> Int { 1 }
}
struct Truck: Vehicle {
  var wheels, tons: Int, cargo: String
  func toll() -> Int { wheels * tons }
}
func makeTill() -> (Int) -> Int {
  var total = 0
  return { total += $0; return total }
}
func morning() {
  let pay = makeTill()
  var next: any Vehicle = Bike(rider: "Ada")
  var takings = pay(next.toll())
  next = Truck(wheels: 6, tons: 3, cargo: "Figs")
  takings = pay(next.toll())
  print(takings)
}
morning()
