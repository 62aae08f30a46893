extension WideInteger {
  @inline(never)
  func text(radix: Int, uppercase: Bool) -> String {
    require(radix >= 2 && radix <= 36, "Radix must be between 2 and 36")
    return String(fromHost: { buffer in
      var (length, rest) = (isNegative ? 2 : 1, magnitude / radix._lowWord)
      while rest != 0 { (length, rest) = (length + 1, rest / radix._lowWord) }
      buffer[0] = UInt8(ascii: "-")
      rest = magnitude
      for place in 0..<(isNegative ? length - 1 : length) {
        let digit = UInt8(_truncatingBits: rest % radix._lowWord)
        buffer[length - 1 - place] = digit < 10 ? digit + 48 : digit + (uppercase ? 55 : 87)
        rest /= radix._lowWord
      }
      return length
    })
  }

  @inline(never)
  init?(parsing text: Bytes, radix: Int) {
    require(radix >= 2 && radix <= 36, "Radix not in range 2...36")
    let hasMinus = text.count > 0 && text[0] == UInt8(ascii: "-")
    let start = hasMinus || text.count > 0 && text[0] == UInt8(ascii: "+") ? 1 : 0
    if start == text.count { return nil }
    var magnitude: UInt = 0
    for offset in start..<text.count {
      guard let digit = digitValue(ofASCII: Int(text[offset])), digit < radix else { return nil }
      let shifted = magnitude.multipliedReportingOverflow(by: radix._lowWord)
      let sum = shifted.partialValue.addingReportingOverflow(digit._lowWord)
      if shifted.overflow || sum.overflow { return nil }
      magnitude = sum.partialValue
    }
    if hasMinus && magnitude > Int.min.magnitude { return nil }
    let positive = WideInteger(bits: magnitude, isNegative: false)
    self = hasMinus ? positive.negated : positive
  }
}

/// 0 to 9 for a digit, and 10 to 35 for a letter.
func digitValue(ofASCII code: Int) -> Int? {
  if code >= 48 && code <= 57 { return code - 48 }
  return code | 32 >= 97 && code | 32 <= 122 ? (code | 32) - 87 : nil
}

extension BinaryInteger {
  public var description: String { WideInteger(self).text(radix: 10, uppercase: false) }
}

extension String {
  public init<T: BinaryInteger>(_ value: T, radix: Int, uppercase: Bool) {
    self = WideInteger(value).text(radix: radix, uppercase: uppercase)
  }
}

extension FixedWidthInteger {
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  public init?<S: StringProtocol>(_ text: S, radix: Int) {
    guard let wide = text.withBytes({ WideInteger(parsing: $0, radix: radix) }) else { return nil }
    self.init(wide)
  }

  public init?(_ description: String) { self.init(description, radix: 10) }
}
