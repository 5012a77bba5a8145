if (location.search == "?absent") delete globalThis.WebAssembly;

// As Chromium before 114 does for every module over 4 KB. other_hosts.py has the real thing.
if (location.search == "?asynchronous") {
  const construct = () => {
    throw new RangeError("disallowed on the main thread, if the buffer size is larger than 4KB");
  };
  for (const name of ["Module", "Instance"]) WebAssembly[name] = new Proxy(WebAssembly[name], { construct });
}
