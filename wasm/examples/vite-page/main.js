import { load } from "dottok";

const tok = await load(new URL("../gpt2.tok", import.meta.url));
const input = document.querySelector("textarea");
const show = () => (document.querySelector("output").textContent = tok.encode(input.value).join(" "));

input.addEventListener("input", show);
show();
