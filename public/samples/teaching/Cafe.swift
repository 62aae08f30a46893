// One morning at the cafe. Random choices keep the
// optimizer from working it all out in advance.

@main struct Cafe {
  static func main() async {
    let choice = Int.random(in: 0...2)
    let drink = makeDrink(choice)
    let cents = takeaway(drink)
    let guest = Customer()
    print(isRegular(guest))
    let cookie = Cookie(name: "Oat", cents: 180)
    let bagel = Bagel(
      name: "Sesame", cents: 320, toasted: true)

    let tray: [any Priced] =
      [cookie, bagel, Tip(from: guest)]
    for item in tray { print(charge(item)) }
    print(total([cookie]), total([bagel, bagel]))
    print(wait(for: drink, and: Latte()))
    checkShelf(cookie)

    let order = Order(
      customer: guest, note: "No sugar",
      items: [cookie], ticket: Ticket(number: choice))
    serve(Table(again(order, plus: cookie)))
    issue(choice)

    let screens = [Screen(), SpecialsScreen()]
    print(animate(screens[choice % 2], frames: cents))

    let member = Member(
      id: choice, voucher: welcome, visits: 1)
    print(member, discount(cents), GoldCard())

    let till = Till()
    till.onSale = [
      receipt(for: guest, note: order.note),
      service(busy: .random()), thank(guest), bell(),
    ]
    let sales = tally(on: till)
    for notify in till.onSale { notify(cents) }
    print(sales(), round(of: choice, cents: cents))

    print(await prepare(drink.shots, cents: cents))
    print(growth(cents))
  }
}
