import Dottok
import Foundation

let arguments = CommandLine.arguments
switch arguments[1] {
case "conformance": try runConformance(path: arguments[2])
case "threads": try await checkThreads()
case "leaks": try checkLeaks(path: arguments[2])
case "errors": try checkErrors()
case "memory": try checkOutOfMemory()
case "values": try checkValues()
case "objects": try checkObjects()
case "replies": try await checkReplies()
case "mlx": try checkMLX()
case "unbundled": expectError(.badFile, "Dottok_Dottok") { try Tokenizer.bundled() }
case "overflow": try checkOverflowingPair(path: arguments[2])
case "docs": try await runSnippets()
default: fatalError("no check named \(arguments[1])")
}
print("done")
