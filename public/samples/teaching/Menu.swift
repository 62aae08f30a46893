// Protocols, generics and existentials.

protocol Priced {
  var cents: Int { get }
  // A requirement: found in the witness table.
  func label() -> String
}

extension Priced {
  func label() -> String { "Item" }
  // No requirement: always this very function.
  func tax() -> Int { cents / 10 }
}

// 24 bytes: fits the inline buffer exactly.
struct Cookie: Priced {
  var name: String
  var cents: Int

  func label() -> String { name }
  // Never called through `any Priced`.
  func tax() -> Int { 0 }
}

// 25 bytes: one Bool too many, so it is boxed.
struct Bagel: Priced {
  var name: String
  var cents: Int
  var toasted: Bool
}

struct Combo<Item> {
  var first, second: Item
}

// Conditional.
extension Combo: Priced where Item: Priced {
  var cents: Int { first.cents + second.cents }
}

@inline(never)
func charge(_ item: any Priced) -> Int {
  print(item.label())
  return item.cents + item.tax()
}

// One copy for every T, until -O specializes it.
@inline(never)
func total<T: Priced>(_ items: [T]) -> Int {
  var sum = 0
  for item in items { sum += item.cents }
  return sum
}

protocol Brewable: AnyObject {
  func seconds() -> Int
}

// Latte and Mocha inherit this conformance.
extension Drink: Brewable {}

// Class-bound: every T is one pointer.
@inline(never)
func wait<T: Brewable>(for a: T, and b: T) -> Int {
  max(a.seconds(), b.seconds())
}
