import { load } from "dottok";

const input = document.querySelector("textarea");
const output = document.querySelector("output");

try {
  const tok = await load(new URL("../gpt2.tok", import.meta.url));
  const show = () => (output.textContent = tok.encode(input.value).join(" "));
  input.addEventListener("input", show);
  show();
} catch (error) {
  output.textContent = `${error.message}. Is gpt2.tok in the examples folder?`;
}
