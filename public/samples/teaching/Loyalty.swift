// A framework built for library evolution: it may
// change without the app being compiled again.

// Not frozen: the app learns its size at run time.
public struct Voucher {
  public var cents: Int
  var code = "WELCOME"
  var daysLeft = 30

  public init(cents: Int) { self.cents = cents }
}

// The app calls this directly, but cannot inline it.
public func stamps(for cents: Int) -> Int {
  cents / 250
}

public protocol Rewarding {
  var bonus: Int { get }
}

open class Card {
  public var stamps = 0

  public init() {}
  open func stamp() { stamps += 1 }
}
