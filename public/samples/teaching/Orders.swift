// Layout, copies and ownership.

// 33 bytes, 14 of them padding. Reordered: 19.
struct Ticket {
  var isPaid = false
  var number: Int
  var isTakeaway = false
  var placedAt = 0.0
  var isReady = false
}

enum Payment {
  case cash(cents: Int)
  case card(number: String)
  case gift(cents: Int, from: Customer)
  case onTheHouse
}

final class Customer {
  var name = "Guest"
  var visits = 0
}

// A copy retains three references.
struct Order {
  var customer: Customer
  var note: String
  var items: [Cookie]
  var ticket: Ticket
}

// Only 8 bytes, but boxed: a weak reference cannot
// be moved by copying its bits.
struct Tip: Priced {
  weak var from: Customer?
  var cents: Int { 100 }
}

final class Table {
  var order: Order
  var payment = Payment.onTheHouse

  init(_ order: consuming Order) { self.order = order }
}

// Copy-on-write: append copies the shared array.
@inline(never)
func again(_ order: Order, plus: Cookie) -> Order {
  var copy = order
  copy.items.append(plus)
  return copy
}

@inline(never)
func announce(_ order: borrowing Order) {
  print(order.customer.name, order.note)
}

// Takes ownership but only reads, so -O borrows.
@inline(never)
func isRegular(_ guest: consuming Customer) -> Bool {
  guest.visits > 5
}

// The call might change table.order, so Swift
// passes it a copy.
@inline(never)
func serve(_ table: Table) {
  announce(table.order)
  table.order.ticket.isReady = true
}
