// Chromium and Firefox. The page reports to its server, since nothing drives Firefox.

import { load } from "dottok";
import { digests } from "./digest.js";

digests((name) => load(`/${name}.tok`))
  .catch(String)
  .then(async (report) => {
    await fetch("/report", { method: "POST", body: report });
    document.querySelector("output").textContent = report;
  });
