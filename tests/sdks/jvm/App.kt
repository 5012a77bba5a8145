// What the docs' chat loop leaves to an app.

import dottok.Tokenizer
import java.io.File

val file = File(System.getProperty("history"))
val model = Model()

fun show(text: String) = if (text.endsWith(".")) println(text) else print(text)

/** Of the replies that it knows, it gives the first that the mask allows. */
class Model {
    private val tok = Tokenizer.bundled("qwen3")
    private var cache = listOf<Int>()

    fun generate(prompt: IntArray, keep: Int, mask: (FloatArray) -> Unit): Iterator<Int> {
        check(prompt.size <= 1000 && (keep > 0) == cache.isNotEmpty() && cache.take(keep) == prompt.take(keep))
        val call = "<tool_call>\n{\"name\": \"weather\", \"arguments\": {\"city\": \"Bern\"}}\n</tool_call>"
        val replies = if (cache.isEmpty()) listOf("Who knows?", call) else listOf("It stays dry.")
        cache = prompt.toList()
        return generateSequence {
            val logits = FloatArray(tok.vocabSize + 64).also(mask)
            val said = cache.drop(prompt.size)
            val fitting = replies.map { tok.encode("$it<|im_end|>") }.filter { it.take(said.size) == said }
            fitting.map { it[said.size] }.first { logits[it] == 0f }.also { cache += it }
        }.iterator()
    }
}
