// In any host, with what `dottok package` wrote.

import * as main from "my-tokenizer";
import * as chat from "my-tokenizer/chat";
import * as constraints from "my-tokenizer/constraints";
import { conform } from "./run.js";
import suite from "./suite.js";

export const report = () => conform(suite, main.bundled, { ...main, ...chat, ...constraints });
