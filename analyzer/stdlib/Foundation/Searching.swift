// What Foundation adds to strings for finding and replacing text.

import Swift
import _StringProcessing

public var NSNotFound: Int { .max }

extension String {
  /// The pieces between the occurrences of a text. Foundation matches some characters by their parts and some as a
  /// whole, so only a result on which both ways agree is given.
  fileprivate func pieces(around needle: String) -> [String] {
    if needle.isEmpty { return [self] }
    let (bytes, wanted) = (Array(utf8), Array(needle.utf8))
    var (pieces, start, position) = ([String](), 0, 0)
    while position + wanted.count <= bytes.count {
      if bytes[position..<position + wanted.count].elementsEqual(wanted) {
        pieces.append(String(decoding: bytes[start..<position], as: Unicode.UTF8.self))
        position += wanted.count
        start = position
      } else {
        position += 1
      }
    }
    pieces.append(String(decoding: bytes[start..<bytes.count], as: Unicode.UTF8.self))
    if pieces.count - 1 != ranges(of: needle).count { unsupported("searching among combined characters") }
    return pieces
  }
}

extension StringProtocol {
  public func contains<T: StringProtocol>(_ other: T) -> Bool {
    _ephemeralString.pieces(around: other._ephemeralString).count > 1
  }

  public func components<T: StringProtocol>(separatedBy separator: T) -> [String] {
    _ephemeralString.pieces(around: separator._ephemeralString)
  }

  // The options are an `NSStringCompareOptions`, which is one word.
  @_silgen_name(
    "$sSy10FoundationE20replacingOccurrences2of4with7options5rangeSSqd___qd_0_So22NSStringCompareOptionsVSnySS5IndexVGSgtSyRd__SyRd_0_r0_lF"
  )
  public func replacingOccurrences<Target: StringProtocol, Replacement: StringProtocol>(
    of target: Target, with replacement: Replacement, options: UInt, range: Range<Index>?
  ) -> String {
    if options != 0 || range != nil { unsupported("replacing with options or within a range") }
    return components(separatedBy: target).joined(separator: replacement._ephemeralString)
  }

  public var capitalized: String {
    var (result, startsWord) = ("", true)
    for character in _ephemeralString {
      let isGap = character == " " || character == "-"
      if !isGap && !(character.isASCII && character.isLetter) { unsupported("capitalizing more than English words") }
      result += startsWord ? character.uppercased() : character.lowercased()
      startsWord = isGap
    }
    return result
  }
}
