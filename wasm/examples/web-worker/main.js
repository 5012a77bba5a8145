const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const input = document.querySelector("textarea");
const output = document.querySelector("output");

worker.onmessage = ({ data: { ids, error } }) =>
  (output.textContent = error ? `${error}. Is gpt2.tok in the examples folder?` : ids.join(" "));
worker.onerror = (event) => (output.textContent = event.message ?? "The worker could not start.");
input.addEventListener("input", () => worker.postMessage(input.value));
worker.postMessage(input.value);
