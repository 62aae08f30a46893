// Closures.

final class Till {
  var onSale: [(Int) -> Void] = []
}

@inline(never)
func repeating(_ times: Int, _ body: () -> Void) {
  for _ in 0..<times { body() }
}

// Not escaping: `sum` is captured by its address.
func round(of cups: Int, cents: Int) -> Int {
  var sum = 0
  repeating(cups) { sum += cents }
  return sum
}

// Escaping: the context is on the heap.
@inline(never)
func receipt(for who: Customer, note: String)
  -> (Int) -> Void {
  { cents in print(who.name, note, cents) }
}

// Never changed after the capture: copied, no box.
@inline(never)
func service(busy: Bool) -> (Int) -> Void {
  var percent = 10
  if busy { percent += 5 }
  return { cents in print(cents * percent / 100) }
}

// Both closures share `count`, in a box, and each
// access is checked for exclusivity.
@inline(never)
func tally(on till: Till) -> () -> Int {
  var count = 0
  till.onSale.append { _ in count += 1 }
  return { count }
}

// One reference is its own context.
@inline(never)
func thank(_ who: Customer) -> (Int) -> Void {
  { _ in print(who.name) }
}

// No captures, no context.
func bell() -> (Int) -> Void {
  { _ in print("Ding") }
}
