// Async frames.

actor Grinder {
  var grams = 1000

  func grind(_ shots: Int) -> Int {
    grams -= 18 * shots
    return 18 * shots
  }
}

let grinder = Grinder()

@inline(never)
func brew(_ shots: Int) async -> Int {
  let grams = await grinder.grind(shots)
  await Task.yield()
  return grams * 2
}

// `day` lives across an await, so it is in the
// context, which is too large for one slab.
@inline(never)
func bookSale(_ cents: Int) async -> Int {
  var day = Day()
  record(cents, in: &day)
  await Task.yield()
  record(cents, in: &day)
  return day.noon[0]
}

@inline(never)
func prepare(_ shots: Int, cents: Int) async -> Int {
  let millilitres = await brew(shots)
  let booked = await bookSale(cents)
  return millilitres + booked
}
