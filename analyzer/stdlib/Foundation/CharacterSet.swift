import Swift

/// Darwin's is passed by address, as this is. Linux's is not, so it is bound only for Mach-O.
public struct CharacterSet {
  private let has: (Unicode.Scalar) -> Bool

  private init(_ has: @escaping (Unicode.Scalar) -> Bool) { self.has = has }

  public init(charactersIn string: __shared String) {
    let scalars = Array(string.unicodeScalars)
    has = { scalars.contains($0) }
  }

  public static var whitespaces: Self { Self { $0 == "\u{200B}" || $0.has(.whitespace) && !newlines.has($0) } }
  public static var newlines: Self { Self(charactersIn: "\n\u{B}\u{C}\r\u{85}\u{2028}\u{2029}") }
  public static var whitespacesAndNewlines: Self { whitespaces.union(newlines) }
  public static var decimalDigits: Self { Self { $0.has(.decimalDigit) } }
  public static var letters: Self { Self { $0.has(.letterOrMark) } }
  public static var alphanumerics: Self { Self { $0.has(.letterOrMark) || $0.has(.numeric) } }
  public static var punctuationCharacters: Self { Self { $0.has(.punctuation) } }

  public var inverted: Self { Self { !has($0) } }
  public func union(_ other: Self) -> Self { Self { has($0) || other.has($0) } }
  public func contains(_ member: Unicode.Scalar) -> Bool { has(member) }
  public mutating func insert(charactersIn string: String) { self = union(Self(charactersIn: string)) }
}

extension String {
  fileprivate init(scalars: ArraySlice<Unicode.Scalar>) {
    self = ""
    for scalar in scalars { self += String(scalar) }
  }
}

extension StringProtocol {
  public func trimmingCharacters(in set: CharacterSet) -> String {
    var scalars = ArraySlice(_ephemeralString.unicodeScalars)
    while let first = scalars.first, set.contains(first) { scalars.removeFirst() }
    while let last = scalars.last, set.contains(last) { scalars.removeLast() }
    return String(scalars: scalars)
  }

  public func components(separatedBy separator: CharacterSet) -> [String] {
    Array(_ephemeralString.unicodeScalars)
      .split(maxSplits: .max, omittingEmptySubsequences: false, whereSeparator: separator.contains)
      .map(String.init(scalars:))
  }
}
