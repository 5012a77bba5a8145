"use client";

import { useEffect, useState } from "react";
import { report } from "../../report.js";

export default function Page() {
  const [text, setText] = useState("");
  useEffect(() => void report("/smollm2.tok.gz").catch(String).then(setText), []);
  return <output>{text}</output>;
}
