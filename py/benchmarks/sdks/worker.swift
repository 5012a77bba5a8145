import Dottok
import Foundation

let files = try CommandLine.arguments.dropFirst().map { try Data(contentsOf: URL(fileURLWithPath: $0)) }
let texts = files.dropFirst().map { [UInt8]($0).split(separator: 0).map { String(decoding: $0, as: UTF8.self) } }

while let task = readLine()?.split(separator: " ") {
    var start = DispatchTime.now().uptimeNanoseconds
    let tok = try Tokenizer(data: files[0])
    var idCount = 0
    if task[0] == "encode", let number = Int(task[1]) {
        start = DispatchTime.now().uptimeNanoseconds
        for document in texts[number] { idCount += try tok.encode(document).count }
    }
    let time = DispatchTime.now().uptimeNanoseconds - start
    tok.close()
    FileHandle.standardOutput.write(Data("\(time) \(idCount)\n".utf8))
}
