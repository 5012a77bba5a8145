import { report } from "../../report.js";

export default async function Page() {
  return <output>{await report("public/smollm2.tok")}</output>;
}
