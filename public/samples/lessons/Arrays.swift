func queue() {
  let first = [180, 320]
  var second = first
  second.append(250)
  second[0] = 90
  print(first, second)
}
