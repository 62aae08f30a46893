// The table that Dictionary and Set share: open addressing with linear probing, and a bit for each bucket.
// An optimized program inlines its own copy of these operations, so the two must agree bit for bit.

@frozen public struct _HashTable {
  /// In a table of fewer than 64 buckets, the bits past the last are set.
  var words: UnsafeMutablePointer<UInt>
  let bucketMask: Int

  @frozen public struct Bucket {
    var offset: Int
  }

  @frozen public struct Index: Comparable {
    let bucket: Bucket
    let age: Int32

    public static func == (lhs: Index, rhs: Index) -> Bool { lhs.bucket.offset == rhs.bucket.offset }
    public static func < (lhs: Index, rhs: Index) -> Bool { lhs.bucket.offset < rhs.bucket.offset }
  }

  @frozen public struct Iterator {
    let hashTable: _HashTable
    var wordIndex: Int
    /// The buckets of the current word that are still to come.
    var word: UInt

    init(_ table: _HashTable) {
      (hashTable, wordIndex) = (table, 0)
      word = table.words[0] & table.usedBits
    }

    public mutating func next() -> Bucket? {
      while word == 0 {
        if wordIndex + 1 >= hashTable.wordCount { return nil }
        wordIndex += 1
        word = hashTable.words[wordIndex]
      }
      defer { word &= word &- 1 }
      return Bucket(offset: wordIndex * 64 + word.trailingZeroBitCount)
    }
  }

  var bucketCount: Int { bucketMask &+ 1 }
  var wordCount: Int { Self.wordCount(buckets: bucketCount) }
  private var usedBits: UInt { bucketCount < 64 ? 1 &<< bucketCount._lowWord &- 1 : .max }

  static func wordCount(buckets: Int) -> Int { (buckets + 63) &>> 6 }

  /// A table is at most three quarters full.
  static func capacity(scale: Int8) -> Int { (3 &<< Int(truncatingIfNeeded: scale)) &>> 2 }

  static func scale(capacity wanted: Int) -> Int8 {
    var scale: Int8 = 1
    while capacity(scale: scale) < wanted { scale += 1 }
    return scale
  }

  private func bit(_ offset: Int) -> UInt { 1 &<< offset._lowWord }
  func isOccupied(_ offset: Int) -> Bool { words[offset &>> 6] & bit(offset) != 0 }
  func occupy(_ offset: Int) { words[offset &>> 6] |= bit(offset) }

  func clear() {
    words.initialize(repeating: 0, count: wordCount)
    words[0] = ~usedBits
  }

  func forEach(_ body: (Int) -> Void) {
    var buckets = Iterator(self)
    while let bucket = buckets.next() { body(bucket.offset) }
  }

  /// The bucket that `matches`, or else the hole where such an entry belongs.
  @inline(__always)
  func probe(hash: Int, _ matches: (Int) -> Bool) -> (bucket: Int, found: Bool) {
    var offset = hash & bucketMask
    while isOccupied(offset) {
      if matches(offset) { return (offset, true) }
      offset = (offset &+ 1) & bucketMask
    }
    return (offset, false)
  }

  /// Empties a bucket, and moves back each later entry of its run that would no longer be found.
  func delete(_ bucket: Int, hashAt: (Int) -> Int, move: (_ from: Int, _ to: Int) -> Void) {
    var (hole, next) = (bucket, (bucket + 1) & bucketMask)
    while isOccupied(next) {
      if (next &- hashAt(next)) & bucketMask >= (next &- hole) & bucketMask {
        move(next, hole)
        hole = next
      }
      next = (next + 1) & bucketMask
    }
    words[hole &>> 6] &= ~bit(hole)
  }

  private func firstOccupied(from start: Int) -> Bucket {
    var offset = start
    while offset < bucketCount && !isOccupied(offset) { offset += 1 }
    return Bucket(offset: offset)
  }

  private func firstHole(from start: Int, step: Int) -> Bucket {
    var offset = start & bucketMask
    while isOccupied(offset) { offset = (offset + step) & bucketMask }
    return Bucket(offset: offset)
  }

  public var startBucket: Bucket { firstOccupied(from: 0) }
  public func occupiedBucket(after bucket: Bucket) -> Bucket { firstOccupied(from: bucket.offset + 1) }
  public func previousHole(before bucket: Bucket) -> Bucket { firstHole(from: bucket.offset - 1, step: -1) }
  public func nextHole(atOrAfter bucket: Bucket) -> Bucket { firstHole(from: bucket.offset, step: 1) }
  public func copyContents(of other: _HashTable) { words.initialize(from: other.words.immutable, count: wordCount) }
}

/// What the storage of a set and of a dictionary both begin with. The table's bits follow the subclass's fields.
@_fixed_layout public class HashedStorage {
  final var _count = 0
  final var _capacity = 0
  /// There are 2^scale buckets.
  final var _scale: Int8 = 0
  final var _reservedScale: Int8 = 0
  final var _extra: Int16 = 0
  /// Changes when the entries move, so that a stale index is caught.
  final var _age: Int32 = 0
  final var _seed = 0
  final var keys = UnsafeMutableRawPointer(Builtin.inttoptr_Word(1._builtinWordValue))

  final func start(scale: Int8, like original: HashedStorage?) {
    (_count, _capacity, _scale, _reservedScale, _extra) = (0, _HashTable.capacity(scale: scale), scale, 0, 0)
    _age = original?._age ?? Int32(truncatingIfNeeded: ObjectIdentifier(self).address)
    _seed = original?._seed ?? Int(truncatingIfNeeded: scale)
  }

  final var bucketCount: Int { 1 &<< Int(truncatingIfNeeded: _scale) }
}

/// The operations of Set and Dictionary that concern only their keys. A set has no values to move.
protocol HashedCollection {
  associatedtype Key: Hashable
  associatedtype Storage: HashedStorage
  var storage: Storage { get set }
  var table: _HashTable { get }
  static func allocate(scale: Int8, like original: Storage?) -> Self
  func transferValue(from source: Self, at: Int, to: Int, moving: Bool)
}

extension HashedCollection {
  var keyAt: UnsafeMutablePointer<Key> { UnsafeMutablePointer(storage.keys._rawValue) }

  @inline(never)
  func find(_ key: Key) -> (bucket: Int, found: Bool) {
    table.probe(hash: key._rawHashValue(seed: storage._seed)) { keyAt[$0] == key }
  }

  func bucket(of key: Key) -> Int? {
    if storage._count == 0 { return nil }
    let (bucket, found) = find(key)
    return found ? bucket : nil
  }

  /// Makes the storage unique, with room for `capacity` entries. Says whether they moved to other buckets.
  @inline(never) @discardableResult
  mutating func ensure(isUnique: Bool, capacity: Int) -> Bool {
    let grows = capacity > storage._capacity
    if isUnique && !grows { return false }
    let old = self
    self =
      grows
      ? .allocate(scale: _HashTable.scale(capacity: capacity), like: nil)
      : .allocate(scale: old.storage._scale, like: old.storage)
    old.table.forEach { source in
      let target =
        grows ? table.probe(hash: old.keyAt[source]._rawHashValue(seed: storage._seed)) { _ in false }.bucket : source
      table.occupy(target)
      (keyAt + target).initialize(to: isUnique ? (old.keyAt + source).move() : old.keyAt[source])
      transferValue(from: old, at: source, to: target, moving: isUnique)
    }
    storage._count = old.storage._count
    if isUnique { old.forgetEntries() }
    return grows
  }

  /// Finds the key in storage that is unique, and that has room for it.
  mutating func findForInsertion(_ key: Key, isUnique: Bool) -> (bucket: Int, found: Bool) {
    let place = find(key)
    return ensure(isUnique: isUnique, capacity: storage._count + (place.found ? 0 : 1)) ? find(key) : place
  }

  func insert(_ key: __owned Key, at bucket: Int) {
    table.occupy(bucket)
    (keyAt + bucket).initialize(to: key)
    storage._count += 1
  }

  /// Takes the key out of a bucket whose value is already gone.
  func removeKey(at bucket: Int) -> Key {
    let key = (keyAt + bucket).move()
    table.delete(bucket, hashAt: { keyAt[$0]._rawHashValue(seed: storage._seed) }) { from, to in
      (keyAt + to).initialize(to: (keyAt + from).move())
      transferValue(from: self, at: from, to: to, moving: true)
    }
    storage._count -= 1
    storage._age = storage._age &+ 1
    return key
  }

  func forgetEntries() {
    table.clear()
    storage._count = 0
  }

  func index(at bucket: _HashTable.Bucket) -> _HashTable.Index { _HashTable.Index(bucket: bucket, age: storage._age) }
  var firstPosition: _HashTable.Index { index(at: table.startBucket) }
  var endPosition: _HashTable.Index { index(at: _HashTable.Bucket(offset: table.bucketCount)) }
  func position(after i: _HashTable.Index) -> _HashTable.Index { index(at: table.occupiedBucket(after: i.bucket)) }

  func bucket(at index: _HashTable.Index, else message: StaticString) -> Int {
    let bucket = index.bucket.offset
    require(index.age == storage._age && bucket < table.bucketCount && table.isOccupied(bucket), message)
    return bucket
  }
}
