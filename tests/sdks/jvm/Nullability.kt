@file:JvmName("Nullability")

import dottok.Tokenizer
import kotlin.reflect.typeOf

/** A type of which Kotlin can't tell whether it is nullable ends in "!". */
private inline fun <reified T> show(value: () -> T) {
    value()
    println(typeOf<T>().toString().substringBefore(" ").substringAfterLast("."))
}

fun main() = Tokenizer.bundled("bert-uncased").use { tok ->
    show { tok.decode(intArrayOf()) }
    show { tok.idToToken(0) }
    show { tok.eosTokenId }
    show { tok.encodeWithOffsets("a").offsets[0] }
    show { tok.modelInputs("a") }
}
