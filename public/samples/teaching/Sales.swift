// Call frames.

// 2 KiB of counters, all stored inline.
struct Day {
  var morning = SIMD64<Int>(), noon = SIMD64<Int>()
  var evening = SIMD64<Int>(), night = SIMD64<Int>()
}

struct Week {
  var mon = Day(), tue = Day(), wed = Day()
  var thu = Day(), fri = Day()
  var sat = Day(), sun = Day()
}

@inline(never)
func record(_ cents: Int, in day: inout Day) {
  day.noon[cents & 63] += cents
}

// A large frame: two whole weeks on the stack.
@inline(never)
func growth(_ cents: Int) -> Int {
  var last = Week(), this = Week()
  record(cents, in: &last.mon)
  record(cents * 2, in: &this.mon)
  return this.mon.noon[0] - last.mon.noon[0]
}

@inline(never)
func punch(_ ticket: inout Ticket) {
  ticket.isPaid = true
  print(ticket.number)
}

// `inside` and `toGo` never live at the same time,
// so -O gives them the same slot.
@inline(never)
func issue(_ number: Int) {
  do {
    var inside = Ticket(number: number)
    punch(&inside)
  }
  do {
    var toGo = Ticket(number: number + 1)
    punch(&toGo)
  }
}
