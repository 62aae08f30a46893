// A depot with slow loops. Each has one line that pays for one of Swift's mechanisms.

protocol Vehicle {
    var load: Int { get }
}

protocol Refrigerated {
    var degrees: Int { get }
}

struct Bicycle: Vehicle {
    var load: Int
}

/// Four words: one more than an existential holds inline.
struct Truck: Vehicle {
    var load, axles, fuel, miles: Int
}

open class Driver {
    public final var hours = 0
}

final class Ticket {
    let number: Int

    init(number: Int) { self.number = number }
}

struct Crew {
    var first, second, third, fourth, fifth, sixth: Driver
}

struct Trailer<Cargo> {
    var cargo: Cargo
}

@inline(never)
func park(_ count: Int, in bays: inout [any Vehicle]) {
    for number in 0..<count {
        bays[number & 1] = Truck(load: number, axles: 3, fuel: 90, miles: 0) // planted: boxing
    }
}

/// The optimizer gives this box no line.
@inline(never)
func inspect(_ count: Int, gate: (any Vehicle) -> Void) {
    for number in 0..<count {
        let truck = Truck(load: number, axles: 3, fuel: 90, miles: 0)
        gate(truck) // planted: lineless
    }
}

@inline(never)
func weigh(_ fleet: [Any], rounds: Int) -> Int {
    var total = 0
    for _ in 0..<rounds {
        for index in fleet.indices {
            if let bicycle = fleet[index] as? Bicycle { total &+= bicycle.load } // planted: casts
        }
    }
    return total
}

@inline(never)
func countCold(_ types: [Any.Type], rounds: Int) -> Int {
    var cold = 0
    for _ in 0..<rounds {
        for type in types where type is any Refrigerated.Type { cold += 1 } // planted: conformances
    }
    return cold
}

@inline(never)
func rotate(_ drivers: [Driver], rounds: Int, onDuty: inout Driver) {
    for _ in 0..<rounds {
        for index in drivers.indices { onDuty = drivers[index] } // planted: counting
    }
}

@inline(never)
func clock(_ hours: inout Int) {
    hours &+= 1
}

@inline(never)
public func work(_ driver: Driver, shifts: Int, log: (inout Int) -> Void) {
    for _ in 0..<shifts {
        log(&driver.hours) // planted: exclusivity
    }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
func hitch<Cargo>(_: Cargo.Type, to tractor: inout Any.Type) {
    tractor = Trailer<Trailer<Cargo>>.self // planted: metadata
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
func assign<Staff>(_ staff: Staff, to shifts: UnsafeMutableBufferPointer<Staff>) {
    let first = shifts.baseAddress!
    for index in 0..<shifts.count {
        first[index] = staff // planted: copies
    }
}

@inline(never)
func issue(_ count: Int, last: inout Ticket) {
    for number in 0..<count {
        last = Ticket(number: number) // planted: allocation
    }
}

/// Arithmetic alone, which owes the runtime nothing.
@inline(never)
func plan(_ stops: Int) -> Int {
    var route = 1
    for stop in 0..<stops { route = route &* 31 &+ stop ^ route >> 7 }
    return route
}

/// No job calls this, and the binary alone would call it the worst.
@inline(never)
public func audit(_ depth: Int) -> Int {
    withUnsafeTemporaryAllocation(of: Int.self, capacity: 128) { ledger in
        ledger.initialize(repeating: depth)
        clock(&ledger[depth & 127])
        return depth == 0 ? 0 : audit(depth - 1) &+ ledger[depth & 63]
    }
}

@inline(never)
func run(_ job: String, scale: Int) -> Int {
    switch job {
    case "boxing":
        var bays: [any Vehicle] = [Bicycle(load: 1), Bicycle(load: 2)]
        park(2_500 * scale, in: &bays)
        return bays[0].load
    case "lineless":
        var load = 0
        inspect(2_500 * scale, gate: scale > 0 ? { load &+= $0.load } : { _ in })
        return load
    case "casts":
        return weigh([Bicycle(load: 2), 7, 1.5, true], rounds: 800 * scale)
    case "conformances":
        return countCold([Bicycle.self, Truck.self, Int.self, Driver.self], rounds: 1_800 * scale)
    case "counting":
        var onDuty = Driver()
        rotate((0..<8).map { _ in Driver() }, rounds: 8_000 * scale, onDuty: &onDuty)
        return onDuty.hours
    case "exclusivity":
        let driver = Driver()
        work(driver, shifts: 15_000 * scale, log: scale > 0 ? clock : { $0 = 0 })
        return driver.hours
    case "metadata":
        var tractor: Any.Type = Int.self
        for _ in 0..<5_000 * scale { hitch(Truck.self, to: &tractor) }
        return tractor == Int.self ? 0 : 1
    case "copies":
        let driver = Driver()
        let crew = Crew(first: driver, second: driver, third: driver, fourth: driver, fifth: driver, sixth: driver)
        var shifts = Array(repeating: crew, count: 100)
        for _ in 0..<24 * scale { shifts.withUnsafeMutableBufferPointer { assign(crew, to: $0) } }
        return shifts.count
    case "allocation":
        var last = Ticket(number: 0)
        issue(4_000 * scale, last: &last)
        return last.number
    case "audit":
        return audit(scale)
    default:
        return plan(60_000 * scale)
    }
}

@main
enum Depot {
    /// Takes pairs of a job and how long to do it, in tenths of a millisecond or so.
    static func main() {
        var arguments = CommandLine.arguments.dropFirst()
        while let job = arguments.popFirst(), let scale = arguments.popFirst().flatMap({ Int($0) }) {
            print(job, run(job, scale: scale))
        }
    }
}
