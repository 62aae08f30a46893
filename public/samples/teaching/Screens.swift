// Objective-C messages.
import ObjectiveC

@objc protocol TapDelegate {
  func didTap(_ row: Int)
}

class Screen: NSObject {
  var width = 390
  var redraws = 0

  // Swift sends a message too.
  @objc dynamic func draw() { redraws += 1 }
  // Has a selector, but Swift uses the vtable.
  @objc func rows() -> Int { 0 }
  // Has no selector.
  @nonobjc func margin() -> Int { 16 }
  // Swift's own replaceable function, not a message.
  dynamic func spacing() -> Int { 8 }
}

extension Screen {
  @objc func close() { redraws = 0 }
}

class MenuScreen: Screen, TapDelegate {
  var selected = 0

  override func rows() -> Int { 12 }
  func didTap(_ row: Int) { selected = row }
}

// Finds draw() two classes up.
final class SpecialsScreen: MenuScreen {
  var day = 0
}

extension MenuScreen {
  // Only a message can be overridden here.
  override func close() { selected = 0 }
}

// One send, in a loop.
@inline(never)
func animate(_ screen: Screen, frames: Int) -> Int {
  for _ in 0..<frames { screen.draw() }
  screen.close()
  return screen.rows() * screen.spacing()
    + screen.margin()
}
