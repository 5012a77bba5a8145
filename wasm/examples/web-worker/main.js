const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const input = document.querySelector("textarea");

worker.onmessage = ({ data: ids }) => (document.querySelector("output").textContent = ids.join(" "));
input.addEventListener("input", () => worker.postMessage(input.value));
worker.postMessage(input.value);
