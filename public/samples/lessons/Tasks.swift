func grind(_ shots: Int) async -> Int {
  let grams = 18 * shots
  await Task.yield()
  return grams
}

func brew(shots: Int) async -> Int {
  let water = 30 * shots
  let grams = await grind(shots)
  return water + grams
}
