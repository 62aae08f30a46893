func twice(_ body: () -> Void) {
  body()
  body()
}

func round(cents: Int) -> Int {
  var sum = 0
  twice { sum += cents }
  return sum
}

func offer(_ name: String, off: Int) -> (Int) -> Int {
  return { cents in
    print(name)
    return cents - off
  }
}

func lunch() {
  let deal = offer("Monday", off: 50)
  let cents = deal(400)
  print(cents)
}

func service(busy: Bool) -> (Int) -> Int {
  var percent = 10
  if busy { percent += 5 }
  return { cents in cents * percent / 100 }
}

func evening() {
  let tip = service(busy: true)
  print(tip(400))
}

func tally() -> (() -> Void, () -> Int) {
  var count = 0
  let sell = { count += 1 }
  let read = { count }
  return (sell, read)
}

func day() {
  let (sell, read) = tally()
  sell()
  sell()
  print(read())
}

func bell() -> () -> Void {
  return { print("Ding") }
}

func thank(_ guest: Guest) -> () -> Void {
  return { print(guest.name) }
}

func thanks() {
  let ring = bell()
  let ada = Guest("Ada")
  let wave = thank(ada)
  ring()
  wave()
}
