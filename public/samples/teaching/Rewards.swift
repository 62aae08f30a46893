// Types whose size is known only at run time.
import Loyalty

// As a global.
var welcome = Voucher(cents: 150)

// As a field: the offset of `visits` is not fixed.
struct Member: Rewarding {
  var id: Int
  var voucher: Voucher
  var visits: Int

  var bonus: Int { visits / 10 }
}

// As a local: the frame grows a second time.
@inline(never)
func discount(_ cents: Int) -> Int {
  let voucher = Voucher(cents: stamps(for: cents))
  return cents - voucher.cents
}

// Its superclass may gain fields and methods.
final class GoldCard: Card {
  var since = 2020

  override func stamp() { stamps += 2 }
}
